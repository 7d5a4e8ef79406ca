// Picks from an incident what the language model should be asked about. Messages are not in a State, so
// each failure names the alert that has its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_set>
#include <vector>

#include "core/advisor/prompt.hpp"
#include "core/grouping/search.hpp"

namespace epicenter::advisor {

Incident outline(const grouping::State& state, grouping::IncidentRef incident);

// The firing members that could be split off and are not yet `judged`, most doubtful first.
std::vector<Member> doubtful_members(const grouping::State& state, grouping::Search& search,
                                     grouping::IncidentRef incident,
                                     const std::unordered_set<std::int64_t>& judged, std::size_t at_most);

// The failures besides the root that say most about it: firing, severe and near.
std::vector<Failure> telling_failures(const grouping::State& state, grouping::IncidentRef incident,
                                      std::size_t at_most);

}  // namespace epicenter::advisor
