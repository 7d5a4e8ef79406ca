// The assets whose names are most like one that lineage does not know.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph/graph.hpp"

namespace epicenter::inference {

// Names are compared by the runs of three characters in their last part, so a typing error, a prefix or a
// suffix leaves them alike. It is built once for many questions.
class NearestNames {
 public:
  explicit NearestNames(const graph::Graph& graph);

  // Most alike first. None if no name is close.
  std::vector<graph::AssetId> to(std::string_view name, std::size_t at_most) const;

 private:
  const graph::Graph& graph_;
  std::unordered_map<std::uint32_t, std::vector<graph::AssetId>> assets_with_;  // by trigram
};

}  // namespace epicenter::inference
