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

void Exposure::add_firing(graph::AssetId asset, Trouble trouble) {
  Trouble& worst = firing_[graph_->component(asset)];
  worst = std::max(worst, trouble);
}

Trouble Exposure::worst_at_or_above(graph::AssetId asset) {
  if (firing_.empty()) return {};
  const auto component = [&](graph::AssetId of) { return graph_->component(of); };
  if (const auto found = known_.find(component(asset)); found != known_.end()) return found->second;

  std::vector<graph::AssetId> unknown{asset};
  std::unordered_set<graph::AssetId> seen{asset};
  for (std::size_t done = 0; done < unknown.size();) {
    for (const graph::AssetId parent : graph_->parents(unknown[done++])) {
      poll();
      if (!known_.contains(component(parent)) && seen.insert(parent).second) unknown.push_back(parent);
    }
  }
  // In this order every component is complete before one below it is read.
  std::ranges::sort(unknown, {}, component);
  for (const graph::AssetId next : unknown) {
    Trouble& worst = known_[component(next)];
    if (const auto own = firing_.find(component(next)); own != firing_.end())
      worst = std::max(worst, own->second);
    for (const graph::AssetId parent : graph_->parents(next))
      worst = std::max(worst, known_.at(component(parent)));
  }
  return known_.at(component(asset));
}

}  // namespace epicenter::reports
