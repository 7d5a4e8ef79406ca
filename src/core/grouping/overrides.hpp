// Merges and splits that a person or the language model asks for. Both pin failures, which regroup()
// then leaves where they are. Regroup afterwards.
#pragma once

#include <span>

#include "core/grouping/state.hpp"

namespace epicenter::grouping {

void merge_by_hand(State& state, IncidentRef loser, IncidentRef survivor);

// Gives members, which are on one asset and do not include the root, an incident of their own. The members
// below them are placed again, so those that they explain most nearly follow them.
IncidentRef split_by_hand(State& state, std::span<const FailureRef> members, std::int64_t new_incident_id);

// Makes merged_into and split_from name the incident that lives on, not the next in a chain.
void follow_merges(State& state);

// Whoever was assigned a root keeps it when an older incident with no assignee takes that root over.
void carry_assignees(State& state);

}  // namespace epicenter::grouping
