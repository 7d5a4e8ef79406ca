// How far each asset reaches.
#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/graph.hpp"

namespace epicenter::inference {

// The size of each asset's blast radius, or `most` where it is that or more.
std::vector<std::uint32_t> reach_of_assets(const graph::Graph& graph, std::uint32_t most);

}  // namespace epicenter::inference
