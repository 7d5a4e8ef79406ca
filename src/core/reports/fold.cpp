#include "core/reports/fold.hpp"

#include <algorithm>
#include <tuple>

#include "core/base/cancel.hpp"

namespace epicenter::reports {
namespace {

using Position = Scene::Position;

class Selection {
 public:
  explicit Selection(const Scene& scene)
      : scene_(scene), places_(scene.places()), children_(places_.size()), chosen_(places_.size()) {
    chosen_[0] = true;
  }

  // Takes places in order until `total` are chosen. A short gap above one is filled in.
  // Important ones may have twice as many siblings.
  void take(const std::vector<Position>& candidates, std::size_t total, std::size_t max_siblings) {
    constexpr std::size_t longest_filled = 3;
    for (const Position candidate : candidates) {
      poll();
      if (count_ >= total) return;
      if (chosen_[candidate]) continue;
      std::vector<Position> chain{candidate};
      while (chain.size() <= longest_filled && !chosen_[places_[chain.back()].parent]) {
        chain.push_back(places_[chain.back()].parent);
      }
      if (chain.size() > std::min(longest_filled, total - count_)) chain.resize(1);
      const std::size_t limit = scene_.weight(places_[candidate]) > 1 ? 2 * max_siblings : max_siblings;
      if (children_[places_[chain.back()].parent] >= limit) continue;
      for (const Position place : chain) choose(place);
    }
  }

  // Takes them all, and then what fits of the way up from each.
  void take_all(const std::vector<Position>& candidates, std::size_t total) {
    std::vector<Position> parents;
    for (const Position place : candidates) {
      choose(place);
      parents.push_back(places_[place].parent);
    }
    take(parents, total, total);
  }

  const std::vector<bool>& chosen() const { return chosen_; }

 private:
  void choose(Position place) {
    chosen_[place] = true;
    ++children_[places_[place].parent];
    ++count_;
  }

  const Scene& scene_;
  const std::vector<Scene::Place>& places_;
  std::vector<std::size_t> children_;
  std::vector<bool> chosen_;
  std::size_t count_ = 1;
};

std::vector<bool> choose(const Scene& scene, std::size_t max_assets) {
  std::vector<bool> all(scene.places().size(), true);
  if (all.size() <= max_assets) return all;
  // The rest of the room goes to the lines that count what is left out.
  const std::size_t room = std::max<std::size_t>(1, max_assets * 2 / 3);
  const std::size_t max_siblings = std::max<std::size_t>(2, room / 3);
  const std::vector<Position> important = scene.by_importance();
  std::vector<Position> failing;
  std::ranges::copy_if(important, std::back_inserter(failing),
                       [&](Position at) { return scene.places()[at].condition == Condition::failing; });
  Selection selection{scene};
  if (failing.size() < room) {
    selection.take_all(failing, room * 2 / 3);
  } else {
    selection.take(failing, room * 2 / 3, max_siblings);
  }
  selection.take(important, room, max_siblings);
  return selection.chosen();
}

}  // namespace

std::vector<Shown> fold(const Scene& scene, std::size_t max_assets) {
  const std::vector<Scene::Place>& places = scene.places();
  const std::vector<bool> chosen = choose(scene, max_assets);
  std::vector<Shown> shown{{}};
  // For each place, the nearest shown one at or above it, and how far that is.
  std::vector<std::pair<std::size_t, std::uint32_t>> above(places.size());
  for (Position at = 1; at < places.size(); ++at) {
    const auto [host, distance] = above[places[at].parent];
    if (chosen[at]) {
      above[at] = {shown.size(), 0};
      shown[host].children.push_back(shown.size());
      shown.push_back({.place = at, .parent = host, .skipped = distance});
    } else {
      above[at] = {host, distance + 1};
      ++shown[host].folded;
      if (places[at].condition == Condition::failing) ++shown[host].folded_failing;
    }
  }
  const auto order = [&](std::size_t child) {
    const Scene::Place& place = places[shown[child].place];
    return std::tuple{place.detached, place.condition, place.name};
  };
  for (Shown& parent : shown) std::ranges::sort(parent.children, {}, order);
  return shown;
}

}  // namespace epicenter::reports
