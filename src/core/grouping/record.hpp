// What an alert does to its check. It decides nothing about incidents.
#pragma once

#include "core/alerts/alert.hpp"
#include "core/grouping/state.hpp"

namespace epicenter::grouping {

// Returns the failure that the alert is linked to, or none.
FailureRef record(State& state, const alerts::Alert& alert);

// The same, when repeating another writer's draft or when the caller will ask where the alert went. A writer
// that could not see all alerts may know a failure by another of them, so this makes the alert's id find it.
void record_findably(State& state, const alerts::Alert& alert);

// The lasting record of a failure's check, made if there is none.
Check& check_of(State& state, const Failure& failure);

// After lineage has changed what names mean: folds failures that are now one check, and applies passes
// that were reported under another name.
void reconcile_names(State& state);

}  // namespace epicenter::grouping
