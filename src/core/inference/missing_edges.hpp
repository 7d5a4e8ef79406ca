// Edges that lineage seems to lack, judged from which assets keep failing together.
#pragma once

#include <string>
#include <vector>

#include "core/base/time.hpp"
#include "core/graph/graph.hpp"
#include "core/grouping/rules.hpp"

namespace epicenter::inference {

// The start of a failure.
struct Onset {
  graph::AssetId asset;
  grouping::KindId kind;
  Time at;
  bool unexplained;    // it was a root, or a person had to place it
  std::uint32_t hops;  // from its incident's root
};

struct MissingEdge {
  graph::AssetId upstream;
  graph::AssetId downstream;
  std::uint32_t together;
  std::string evidence;
};

// The best supported first.
std::vector<MissingEdge> find_missing_edges(const graph::Graph& graph, const grouping::Rules& rules,
                                            std::vector<Onset> onsets);

}  // namespace epicenter::inference
