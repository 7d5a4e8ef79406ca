// The staleness that no alert explains, which is what a suspected cause is inferred from.
#pragma once

#include <string_view>
#include <vector>

#include "core/grouping/search.hpp"
#include "core/grouping/state.hpp"

namespace epicenter::inference {

// The kind of a suspected cause.
inline constexpr std::string_view cause_kind = "freshness";

// Freshness and volume failures on one asset, or one cycle, that would be a root if nothing were inferred.
struct Symptom {
  grouping::FailureRef failure;  // the earliest
  graph::AssetId asset;
  Time began;
  alerts::Moment last_fired;
  std::optional<Time> cleared_at;  // when all of its failures had
  bool refused;                    // a person withdrew a suspected cause above it
  bool stale;                      // not only an unusual row count
};

// In the order of their components. The state must have no doubts.
std::vector<Symptom> find_symptoms(const grouping::State& state, grouping::Search& search);

// The assets whose own open failures would account for staleness that began at `at`.
std::vector<graph::AssetId> failing_assets(const grouping::State& state, Time at);

struct Stretch {
  Time first;
  Time last;

  bool holds(Time time) const { return first <= time && time <= last; }
};

// The stretch, no longer than `window`, that holds most of the times, and of such the earliest. There must be
// a time. It may reorder them.
Stretch busiest_stretch(std::vector<Time>& times, std::optional<Duration> window);

}  // namespace epicenter::inference
