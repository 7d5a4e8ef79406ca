// Chooses what a drawing of limited size shows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/reports/scene.hpp"

namespace epicenter::reports {

struct Shown {
  Scene::Position place = 0;
  std::size_t parent = 0;     // among the shown
  std::uint32_t skipped = 0;  // assets left out between the parent and this
  std::vector<std::size_t> children = {};
  // What is left out below it, and below no shown child.
  std::size_t folded = 0;
  std::size_t folded_failing = 0;
};

// A tree with the root first. It is whole if the scene has at most `max_assets`.
std::vector<Shown> fold(const Scene& scene, std::size_t max_assets);

}  // namespace epicenter::reports
