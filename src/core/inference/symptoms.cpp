#include "core/inference/symptoms.hpp"

#include <algorithm>

namespace epicenter::inference {
namespace {

using grouping::Failure;
using grouping::FailureRef;
using grouping::KindId;
using grouping::Link;
using grouping::none;

void add_to(Symptom& symptom, const Failure& failure, KindId freshness) {
  symptom.last_fired = std::max(symptom.last_fired, failure.last_fired);
  symptom.cleared_at =
      failure.firing || !symptom.cleared_at ? std::nullopt : std::max(symptom.cleared_at, failure.cleared_at);
  symptom.refused = symptom.refused || failure.inference_refused;
  symptom.stale = symptom.stale || failure.kind_id == freshness;
}

}  // namespace

std::vector<Symptom> find_symptoms(const grouping::State& state, grouping::Search& search) {
  const grouping::Rules& rules = state.policy().rules;
  const KindId freshness = rules.id_of(cause_kind);
  const KindId volume = rules.id_of("volume");
  const auto is_staleness = [&](const Failure& failure) {
    return (failure.kind_id == freshness || failure.kind_id == volume) &&
           rules.link(freshness, failure.kind_id, false) != Link::none;
  };

  std::vector<std::pair<std::uint32_t, FailureRef>> by_component;
  for (FailureRef ref = 0; ref < state.failures.size(); ++ref) {
    const Failure& failure = state.failures[ref];
    if (!failure.open || failure.inferred || failure.pinned || !failure.placed || !is_staleness(failure))
      continue;
    const grouping::Incident& incident = state.incidents[failure.incident];
    // What a person split off stays out, even once a failure above has become its root.
    if (state.failures[incident.root].inferred || (failure.is_root && !incident.split_from)) {
      by_component.emplace_back(state.component(failure.site), ref);
    }
  }
  std::ranges::sort(by_component, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first
                              : earlier(state.failures[a.second], state.failures[b.second]);
  });

  search.catch_up();
  std::vector<Symptom> symptoms;
  for (auto next = by_component.begin(); next != by_component.end();) {
    const std::uint32_t component = next->first;
    const Failure& first = state.failures[next->second];
    Symptom symptom{next->second, first.site, first.first_seen, first.last_fired, first.first_seen,
                    false,        false};
    const auto from_outside = [&](const Failure& cause) {
      return !cause.inferred && (state.component(cause.site) != component || !is_staleness(cause));
    };
    bool explained = false;
    for (; next != by_component.end() && next->first == component; ++next) {
      explained = explained || search.nearest_explainer(next->second, from_outside) != none;
      add_to(symptom, state.failures[next->second], freshness);
    }
    if (!explained) symptoms.push_back(symptom);
  }
  return symptoms;
}

std::vector<graph::AssetId> failing_assets(const grouping::State& state, Time at) {
  const grouping::Policy& policy = state.policy();
  const KindId freshness = policy.rules.id_of(cause_kind);
  std::vector<graph::AssetId> assets;
  for (const Failure& failure : state.failures) {
    const bool forgotten = policy.recency_window && failure.last_fired.at + *policy.recency_window < at;
    if (failure.open && failure.placed && !failure.inferred && !forgotten &&
        policy.rules.link(failure.kind_id, freshness, false) != Link::none) {
      assets.push_back(failure.site);
    }
  }
  return assets;
}

Stretch busiest_stretch(std::vector<Time>& times, std::optional<Duration> window) {
  const auto [earliest, latest] = std::ranges::minmax(times);
  Stretch best{earliest, latest};
  if (!window || latest - earliest <= *window) return best;
  std::ranges::sort(times);
  for (std::size_t first = 0, last = 0, most = 0; last < times.size(); ++last) {
    while (times[last] - times[first] > *window) ++first;
    if (last - first + 1 > most) {
      most = last - first + 1;
      best = {times[first], times[last]};
    }
  }
  return best;
}

}  // namespace epicenter::inference
