// Each connection's copy of the graph.
#pragma once

#include <memory>

#include "core/graph/graph.hpp"
#include "settings/stamps.hpp"

namespace epicenter::lineage {

// The graph as the current snapshot sees it. It is the same object for as long as lineage is unchanged.
std::shared_ptr<const graph::Graph> current_graph();

// The same, for a caller that has just read the stamp inside the same pg::with_snapshot().
std::shared_ptr<const graph::Graph> current_graph(const settings::Stamp& stamp);

}  // namespace epicenter::lineage
