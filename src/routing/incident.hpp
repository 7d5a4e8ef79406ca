#pragma once

#include <cstdint>
#include <optional>

#include "core/graph/graph.hpp"
#include "core/routing/incident.hpp"
#include "core/routing/policy.hpp"

namespace epicenter::routing {

// The settled state of an incident, or of the one that it was merged into. It borrows from `graph`.
std::optional<Incident> load_incident(std::int64_t id, const graph::Graph& graph, const Policy& policy,
                                      Time now);

}  // namespace epicenter::routing
