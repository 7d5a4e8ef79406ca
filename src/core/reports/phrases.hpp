// Wording that several reports share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/grouping/model.hpp"

namespace epicenter::reports {

// A user's text on one line, and short. A name loses its middle, since its end tells most.
std::string brief(std::string_view text, std::size_t max_bytes = 100);
std::string brief_name(std::string_view name);

// "1,200".
std::string number(std::size_t count);

// A check without its asset: "freshness", "nulls in id". Empty if the alert said nothing.
std::string check_of(const grouping::Failure& failure);

// "freshness can cause volume downstream": the rule by which one failure explains another.
std::string rule_between(const grouping::Policy& policy, const grouping::Failure& cause,
                         const grouping::Failure& effect);

// The kind under which the rules see a failure.
std::string kind_in_rules(const grouping::Policy& policy, const grouping::Failure& failure);

}  // namespace epicenter::reports
