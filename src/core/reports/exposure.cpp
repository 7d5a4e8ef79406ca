#include "core/reports/exposure.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_set>
#include <vector>

#include "core/base/cancel.hpp"

namespace epicenter::reports {

bool Trouble::operator<(const Trouble& other) const {
  return std::tuple{incident != 0, severity, -incident} <
         std::tuple{other.incident != 0, other.severity, -other.incident};
}

Trouble trouble_of(const grouping::State& state, const grouping::Failure& failure) {
  const grouping::Incident& incident = state.incidents[failure.incident];
  return {incident.id, failure.inferred ? incident.figures.severity : failure.severity};
}

Trouble worst_on(const grouping::State& state, const grouping::Search& search, grouping::Site site,
                 bool suspected) {
  Trouble worst;
  for (const grouping::FailureRef ref : search.failures_on(site)) {
    const grouping::Failure& failure = state.failures[ref];
    if (is_trouble(failure) && (suspected || !failure.inferred))
      worst = std::max(worst, trouble_of(state, failure));
  }
  return worst;
}

Trouble Exposure::worst_at_or_above(const grouping::State& state, const grouping::Search& search,
                                    graph::AssetId asset) {
  if (state.failures.empty()) return {};
  const graph::Graph& graph = state.graph();
  const auto component = [&](graph::AssetId of) { return graph.component(of); };
  if (const auto found = known_.find(component(asset)); found != known_.end()) return found->second;

  std::vector<graph::AssetId> unknown{asset};
  std::unordered_set<graph::AssetId> seen{asset};
  for (std::size_t done = 0; done < unknown.size();) {
    for (const graph::AssetId parent : graph.parents(unknown[done++])) {
      poll();
      if (!known_.contains(component(parent)) && seen.insert(parent).second) unknown.push_back(parent);
    }
  }
  // In this order every component is complete before one below it is read.
  std::ranges::sort(unknown, {}, component);
  for (const graph::AssetId next : unknown) {
    Trouble& worst = known_[component(next)];
    worst = std::max(worst, worst_on(state, search, next, true));
    for (const graph::AssetId parent : graph.parents(next))
      worst = std::max(worst, known_.at(component(parent)));
  }
  return known_.at(component(asset));
}

}  // namespace epicenter::reports
