// What follows from an incident's members: counts, severity, impact, title and description.
#pragma once

#include <string_view>
#include <vector>

#include "core/grouping/state.hpp"

namespace epicenter::grouping {

// Brings stale figures, and their members' hops, up to date. Writers never need them.
void refresh_figures(State& state);
void refresh_figures(State& state, IncidentRef incident);

// When the last failure of the root group cleared, if all have.
std::optional<Time> root_cleared_at(const State& state, const Incident& incident);

std::string_view status_of(const Incident& incident);

// The activity that the figures imply, such as a new severity.
std::vector<Note> notes_on_figures(const State& state);

// What one asset adds to an impact score.
double impact_weight(const graph::Graph& graph, graph::AssetId asset);

// 0 to 100, for the summed weight of a root and its blast radius.
int impact_score(double weight);

}  // namespace epicenter::grouping
