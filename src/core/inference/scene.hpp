// What suspects are chosen from.
#pragma once

#include <optional>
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

}  // namespace epicenter::inference
