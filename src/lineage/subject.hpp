// The asset that a function's argument names.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/graph/graph.hpp"

namespace epicenter::lineage {

struct Subject {
  std::string name;                     // as failures have it
  std::optional<graph::AssetId> asset;  // empty if only alerts know the name
};

// For a query. An Error lists the candidates if the name is ambiguous, or unknown to lineage and alerts.
Subject subject_of_query(const graph::Graph& graph, std::string_view name);

// For an action, which must also reach the alerts that arrived under an ambiguous name.
Subject subject_of_action(const graph::Graph& graph, std::string_view name);

}  // namespace epicenter::lineage
