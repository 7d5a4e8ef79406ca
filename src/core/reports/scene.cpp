#include "core/reports/scene.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/grouping/figures.hpp"
#include "core/names/names.hpp"
#include "core/reports/phrases.hpp"

namespace epicenter::reports {
namespace {

// Those that give a place its condition.
std::string checks_of(const Scene::Place& place) {
  constexpr std::size_t at_most = 3;
  std::vector<std::string> checks;
  for (const grouping::Failure* failure : place.failures) {
    if (failure->firing != (place.condition == Condition::failing)) continue;
    if (std::string check = check_of(*failure); !check.empty()) checks.push_back(std::move(check));
  }
  std::ranges::sort(checks);
  checks.erase(std::unique(checks.begin(), checks.end()), checks.end());
  const std::size_t total = checks.size();
  checks.resize(std::min(total, at_most));
  return list_in_words(checks, total);
}

}  // namespace

std::string_view condition_name(Condition condition) {
  static constexpr std::array<std::string_view, 5> names{"failing", "failing elsewhere", "suspect", "cleared",
                                                         "downstream"};
  return names.at(static_cast<std::size_t>(condition));
}

Scene::Scene(const graph::Graph& graph, const grouping::Failure& root,
             std::span<const grouping::Failure> members, Elsewhere elsewhere)
    : graph_(graph), root_(root) {
  std::unordered_map<std::string, Position> unknown;
  const auto place_of = [&](const grouping::Failure& failure) {
    if (const auto asset = graph.find(failure.asset)) {
      const auto known = position(*asset);
      return known ? *known : add_with_descendants(graph.name(*asset), asset);
    }
    const auto entry = unknown.try_emplace(names::key(failure.asset), places_.size()).first;
    return entry->second == places_.size() ? add_with_descendants(failure.asset, {}) : entry->second;
  };
  place_of(root);

  // Upstream ones first, so that a detached member takes those below it along.
  std::vector<std::pair<std::uint32_t, const grouping::Failure*>> ordered;
  for (const grouping::Failure& member : members) {
    poll();
    const auto asset = graph.find(member.asset);
    ordered.emplace_back(asset && !position(*asset) ? graph.component(*asset) : 0, &member);
  }
  std::ranges::sort(ordered, [](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    return a.second->firing != b.second->firing ? a.second->firing : grouping::earlier(*a.second, *b.second);
  });
  for (const auto& [component, member] : ordered) {
    const Position place = place_of(*member);
    places_[place].failures.push_back(member);
  }
  judge_conditions(elsewhere);
}

std::optional<Scene::Position> Scene::position(graph::AssetId asset) const {
  const auto found = positions_.find(asset);
  return found == positions_.end() ? std::nullopt : std::optional{found->second};
}

// Breadth first. Of parents at one distance a place takes the first by name, whatever the order of rows.
Scene::Position Scene::add_with_descendants(std::string_view name, std::optional<graph::AssetId> asset) {
  const auto start = static_cast<Position>(places_.size());
  places_.push_back({.name = name, .asset = asset, .detached = start > 0});
  if (!asset) return start;
  positions_.emplace(*asset, start);
  for (Position parent = start; parent < places_.size(); ++parent) {
    const std::uint32_t hops = places_[parent].hops + 1;
    for (const graph::AssetId child : graph_.children(places_[parent].asset.value_or(0))) {
      poll();
      const auto [entry, added] = positions_.try_emplace(child, places_.size());
      if (added)
        places_.push_back({.name = graph_.name(child), .asset = child, .parent = parent, .hops = hops});
      Place& place = places_[entry->second];
      if (entry->second > start && place.hops == hops && places_[parent].name < places_[place.parent].name) {
        place.parent = parent;
      }
    }
  }
  return start;
}

void Scene::judge_conditions(Elsewhere elsewhere) {
  std::vector<graph::AssetId> firing;
  for (Place& place : places_) {
    poll();
    const bool failing = !place.failures.empty() && place.failures.front()->firing;
    const bool suspected = &place == places_.data() && root_.inferred && root_.firing;
    if (place.asset && !failing) place.other_incident = elsewhere(*place.asset);
    if (place.asset && (failing || suspected || place.other_incident != 0)) firing.push_back(*place.asset);
    place.condition = failing                     ? Condition::failing
                      : place.other_incident != 0 ? Condition::failing_elsewhere
                      : suspected                 ? Condition::suspect
                      : place.failures.empty()    ? Condition::downstream
                                                  : Condition::cleared;
  }
  for (const graph::Reached& reached : graph_.walk(firing, graph::Direction::downstream)) {
    Condition& condition = places_[positions_.at(reached.asset)].condition;
    condition = std::min(condition, Condition::suspect);
  }
}

double Scene::weight(const Place& place) const {
  return place.asset ? grouping::impact_weight(graph_, *place.asset) : 1;
}

std::vector<Scene::Position> Scene::by_importance() const {
  std::vector<std::tuple<double, Condition, std::uint32_t, std::string_view, Position>> ranked;
  ranked.reserve(places_.size());
  for (Position at = 1; at < places_.size(); ++at) {
    const Place& place = places_[at];
    ranked.emplace_back(-weight(place), place.condition, place.hops, place.name, at);
  }
  std::ranges::sort(ranked, [](const auto& a, const auto& b) { return poll(), a < b; });
  std::vector<Position> positions;
  positions.reserve(ranked.size());
  for (const auto& entry : ranked) positions.push_back(std::get<4>(entry));
  return positions;
}

std::vector<std::uint32_t> Scene::rebuild_steps() const {
  std::vector<std::pair<std::uint32_t, graph::AssetId>> ordered;
  ordered.reserve(positions_.size());
  for (const auto& [asset, at] : positions_) ordered.emplace_back(graph_.component(asset), asset);
  std::ranges::sort(ordered);
  std::unordered_map<std::uint32_t, std::uint32_t> steps_before;  // by component
  std::vector<std::uint32_t> steps(places_.size(), 1);
  for (const auto& [component, asset] : ordered) {
    const std::uint32_t step = steps[positions_.at(asset)] = steps_before[component] + 1;
    for (const graph::AssetId child : graph_.children(asset)) {
      poll();
      if (graph_.component(child) == component) continue;
      std::uint32_t& before = steps_before[graph_.component(child)];
      before = std::max(before, step);
    }
  }
  return steps;
}

std::string state_of(const Scene::Place& place) {
  if (place.condition == Condition::failing_elsewhere) {
    return "failing in incident " + std::to_string(place.other_incident);
  }
  const std::string checks = place.condition == Condition::suspect ? "" : checks_of(place);
  return std::string{condition_name(place.condition)} + (checks.empty() ? "" : ": " + checks);
}

}  // namespace epicenter::reports
