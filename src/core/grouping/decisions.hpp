// A writer's changes of membership, in a form that another connection can repeat without the graph.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/grouping/state.hpp"

namespace epicenter::grouping {

// Drafts store this, so the numbers never change. Four to a decision: a verb, then its arguments.
//   1 incident                opened
//   2 loser survivor          merged
//   3 failure from to         moved (from 0: new)
//   4 incident failure        has this root
//   5 failure 0|1             left or joined its root group
using Decisions = std::vector<std::int64_t>;

// Ends a batch of changes: numbers the new incidents, writes the activity, and empties the journal.
Decisions commit(State& state, FunctionRef<std::int64_t()> next_incident_id);

// Repeats another writer's decisions after its alerts have been recorded. Those that a race has overtaken
// are dropped, which can leave a failure with no incident until the next regroup().
void replay(State& state, std::span<const std::int64_t> decisions);

}  // namespace epicenter::grouping
