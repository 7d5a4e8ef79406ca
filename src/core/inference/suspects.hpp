// Chooses the assets that best account for the symptoms. docs/reference/inference.md gives the rule.
#pragma once

#include <span>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/graph/graph.hpp"
#include "core/inference/passes.hpp"
#include "core/inference/symptoms.hpp"

namespace epicenter::inference {

struct Suspect {
  graph::AssetId asset;
  Time began;  // when the first of its symptoms did
};

struct Scene {
  const graph::Graph& graph;
  std::span<const Symptom> symptoms;
  // Whatever is below these is accounted for, so its silence says nothing.
  std::vector<graph::AssetId> failing;
  // Suspected already. They win a close call, so that an incident does not come and go.
  std::vector<graph::AssetId> standing;
  // Suspected already, and past judging. Only a wider suspect displaces one.
  std::vector<Suspect> fixed;
  std::optional<Duration> window;
  graph::Depth max_depth;
  FunctionRef<LastPass(graph::AssetId)> last_pass;
};

std::vector<Suspect> choose_suspects(const Scene& scene);

// The most times that lie within `window` of each other, and of such runs the earliest. `times` is sorted.
std::span<const Time> busiest_stretch(std::span<const Time> times, std::optional<Duration> window);

}  // namespace epicenter::inference
