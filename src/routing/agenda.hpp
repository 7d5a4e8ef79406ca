// Which incidents to plan, and when.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"

namespace epicenter::routing::agenda {

// False before the first destination, and while messages are held: a restore may still be loading them.
bool is_active();

std::optional<Time> next_due();

// One process plans at a time. The lock lasts for the transaction.
void lock();

// Takes the lock, and makes due whatever has changed since the last call.
void catch_up();

// Those that nobody has heard of come first, and the worst of them before the rest.
std::vector<std::int64_t> due(Time now);

// A change that leaves no line in the activity log, such as a repeated alert, waits for `rest_until`.
void plan_again_at(std::int64_t incident, Time at, Time rest_until, std::string_view error = {});

void remove(std::int64_t incident);

}  // namespace epicenter::routing::agenda
