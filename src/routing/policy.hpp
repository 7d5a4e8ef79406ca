#pragma once

#include <optional>

#include "core/graph/graph.hpp"
#include "core/routing/policy.hpp"

namespace epicenter::routing {

// The routes, settings and suppression rules in force at `now`.
Policy load_policy(const graph::Graph& graph, Time now);

// How Policy::windows knows an asset: by its full name if lineage has it, and else whatever its case.
std::string asset_key(const graph::Graph& graph, std::string_view name);

}  // namespace epicenter::routing
