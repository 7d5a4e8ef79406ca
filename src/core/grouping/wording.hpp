// How failures and incidents are put into words. None of it quotes an alert's message.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/grouping/state.hpp"

namespace epicenter::grouping {

// "orders.id (nulls)".
std::string name_of(const Failure& failure);

// "a (freshness), b (volume) and 3 more".
std::string list_of(const State& state, std::span<const FailureRef> failures, std::size_t at_most);

// "orders is stale", "orders.id has unexpected nulls".
std::string symptom_of(const Failure& failure);

}  // namespace epicenter::grouping
