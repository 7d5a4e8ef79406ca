// Suspected causes: failures that no alert reported, which grouping then treats like any other.
#pragma once

#include <cstdint>
#include <optional>

#include "core/grouping/search.hpp"
#include "core/grouping/state.hpp"
#include "core/inference/passes.hpp"

namespace epicenter::inference {

struct Options {
  bool enabled = true;
  std::optional<Duration> window;
  PassScan stored_passes = nullptr;
  std::int64_t (*next_id)() = nullptr;  // negative, and never the same twice
};

// Adds, replaces and withdraws suspected causes, keeps them in step with their symptoms, and regroups. The
// state must have no doubts.
void update_causes(grouping::State& state, grouping::Search& search, const Options& options);

// Withdraws the causes that lineage no longer puts above their members. Call it before regrouping, which
// would leave such a cause alone in the incident that people know.
void withdraw_stranded_causes(grouping::State& state);

// A person's withdrawal of an incident's suspected root, which lasts as long as its failures. Regroup
// afterwards.
void refuse_cause(grouping::State& state, grouping::IncidentRef incident);

}  // namespace epicenter::inference
