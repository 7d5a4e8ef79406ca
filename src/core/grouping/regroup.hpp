// The one routine that decides which incident a failure is in.
#pragma once

#include "core/grouping/search.hpp"
#include "core/grouping/state.hpp"

namespace epicenter::grouping {

// Restores the invariants wherever the state has doubts. New incidents have no id until commit().
void regroup(State& state, Search& search);

// Doubts every open failure, as is needed after racing writers or a change of lineage, rules or settings.
void doubt_everything(State& state);

}  // namespace epicenter::grouping
