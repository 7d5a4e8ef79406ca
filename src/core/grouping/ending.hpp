// How incidents end.
#pragma once

#include <string>

#include "core/grouping/search.hpp"
#include "core/grouping/state.hpp"

namespace epicenter::grouping {

// Clears the failures whose latest alert has expired.
void expire_failures(State& state, Time as_of);

// Hands over the members of recovering incidents, and resolves those that are over. The state must have
// no doubts. Returns how many it resolved.
int end_incidents(State& state, Search& search, Time as_of);

// Closes an incident and its failures, and remembers that for each check.
void resolve(State& state, IncidentRef incident, Time at, const std::string& resolution);

}  // namespace epicenter::grouping
