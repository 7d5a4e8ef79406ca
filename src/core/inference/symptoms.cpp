#include "core/inference/symptoms.hpp"

#include <algorithm>

namespace epicenter::inference {
namespace {

using grouping::Failure;
using grouping::FailureRef;
using grouping::KindId;
using grouping::Link;
using grouping::none;

// What it finds must not depend on which causes are suspected at present, or they would come and go.
class SymptomFinder {
 public:
  SymptomFinder(const grouping::State& state, grouping::Search& search)
      : state_(state),
        search_(search),
        rules_(state.policy().rules),
        freshness_(rules_.id_of(cause_kind)),
        volume_(rules_.id_of("volume")) {}

  std::vector<Symptom> run() {
    std::vector<std::uint32_t> components;
    for (const Failure& failure : state_.failures) {
      if (is_staleness(failure) && may_be_root(failure)) components.push_back(state_.component(failure.site));
    }
    std::ranges::sort(components);
    components.erase(std::unique(components.begin(), components.end()), components.end());
    search_.catch_up();
    std::vector<Symptom> symptoms;
    for (const std::uint32_t component : components) {
      if (const auto failures = unexplained_in(component); !failures.empty())
        symptoms.push_back(sum_up(failures));
    }
    return symptoms;
  }

 private:
  const Failure& at(FailureRef failure) const { return state_.failures[failure]; }

  bool is_staleness(const Failure& failure) const {
    return failure.open && failure.placed && !failure.inferred && !failure.pinned &&
           (failure.kind_id == freshness_ || failure.kind_id == volume_) &&
           rules_.link(freshness_, failure.kind_id, false) != Link::none;
  }

  // What a person split off stays out, even once a failure above has become its root.
  bool may_be_root(const Failure& failure) const {
    const grouping::Incident& incident = state_.incidents[failure.incident];
    return at(incident.root).inferred || (failure.is_root && !incident.split_from);
  }

  // The stale failures there that no chain reaches from a real failure of another place or kind.
  std::vector<FailureRef> unexplained_in(std::uint32_t component) {
    std::vector<FailureRef> failures = search_.failures_in(component);
    std::vector<FailureRef> explained;
    const auto from_outside = [&](const Failure& cause) {
      return !cause.inferred && (state_.component(cause.site) != component || !is_staleness(cause));
    };
    const auto set_aside = [&](FunctionRef<bool(FailureRef)> is_explained) {
      std::erase_if(failures, [&](FailureRef failure) {
        const bool goes = is_explained(failure);
        if (goes) explained.push_back(failure);
        return goes;
      });
    };
    std::erase_if(failures, [&](FailureRef failure) { return !is_staleness(at(failure)); });
    set_aside([&](FailureRef failure) { return search_.nearest_explainer(failure, from_outside) != none; });
    for (std::size_t next = 0; next < explained.size() && !failures.empty(); ++next) {
      set_aside([&](FailureRef failure) { return search_.explains(explained[next], failure); });
    }
    return failures;
  }

  Symptom sum_up(const std::vector<FailureRef>& failures) const {
    const FailureRef first =
        std::ranges::min(failures, [&](FailureRef a, FailureRef b) { return earlier(at(a), at(b)); });
    Symptom symptom{.failure = first,
                    .asset = at(first).site,
                    .began = at(first).first_seen,
                    .last_fired = at(first).last_fired};
    bool firing = false;
    for (const FailureRef ref : failures) {
      const Failure& failure = at(ref);
      firing = firing || failure.firing;
      symptom.last_fired = std::max(symptom.last_fired, failure.last_fired);
      symptom.cleared_at = std::max(symptom.cleared_at, failure.cleared_at);
      symptom.refused = symptom.refused || failure.inference_refused;
      symptom.stale = symptom.stale || failure.kind_id == freshness_;
    }
    if (firing) symptom.cleared_at.reset();
    return symptom;
  }

  const grouping::State& state_;
  grouping::Search& search_;
  const grouping::Rules& rules_;
  KindId freshness_;
  KindId volume_;
};

}  // namespace

std::vector<Symptom> find_symptoms(const grouping::State& state, grouping::Search& search) {
  return SymptomFinder{state, search}.run();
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
