// Turning a rule's new measurements into reports on its checks.
#pragma once

#include "observers/checks.hpp"

namespace epicenter::observers {

// Freshness, volume and data drift. `profiled_at` is the time of this run's profile, if it made one.
void judge_metrics(const Target& target, const StoredRule& rule, std::optional<Time> profiled_at,
                   Checks& checks);

void judge_schema(const Target& target, const StoredRule& rule, Checks& checks);

}  // namespace epicenter::observers
