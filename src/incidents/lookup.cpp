#include "incidents/lookup.hpp"

#include <algorithm>
#include <limits>

#include "core/base/error.hpp"
#include "core/names/names.hpp"
#include "incidents/live.hpp"
#include "pg/call.hpp"
#include "pg/table.hpp"

namespace epicenter::incidents {

namespace {

// A provisional id is minus that of the failure which had no incident.
std::int64_t lasting_id(const grouping::State* live, std::int64_t id) {
  if (id >= 0 || id == std::numeric_limits<std::int64_t>::min()) return id;
  const grouping::FailureRef failure = live != nullptr ? live->find_failure(-id) : grouping::none;
  if (failure != grouping::none) return live->incidents[live->failures[failure].incident].id;
  pg::Table{"failure"}.lookup("failure_pkey", -id,
                              [&](const pg::Row& row) { id = row.get<std::int64_t>(1); });
  return id;
}

}  // namespace

std::int64_t surviving_id(const grouping::State* live, std::int64_t id) {
  id = lasting_id(live, id);
  while (true) {
    const grouping::IncidentRef known = live != nullptr ? live->find_incident(id) : grouping::none;
    const auto incident = known != grouping::none ? live->incidents[known] : stored_incident(id);
    if (!incident) {
      throw Error(sqlstate::undefined, "incident " + std::to_string(id) + " does not exist", {},
                  "epicenter.open_incidents lists the open ones.");
    }
    if (!incident->merged_into) return id;
    id = *incident->merged_into;
  }
}

EPICENTER_FUNCTION(require_incident)(pg::Call& call) {
  const auto id = call.arg<std::int64_t>(0);
  if (!drafts_waiting()) return call.returns(surviving_id(nullptr, id));
  with_live([&](Live& live) { call.returns(surviving_id(&live.state, id)); });
}

EPICENTER_FUNCTION(impact_of)(pg::Call& call) {
  const auto incident_id = call.arg<std::int64_t>(0);
  pg::Rows rows{call};
  with_live([&](Live& live) {
    const grouping::State& state = live.state;
    const graph::Graph& graph = state.graph();
    const auto root = graph.find(call.text(1));
    if (!root) return;
    live.search.catch_up();
    const grouping::IncidentRef incident = state.find_incident(incident_id);
    for (const auto [asset, hops] : graph.walk(*root, graph::Direction::downstream)) {
      bool failing = false;
      bool member = false;
      for (const grouping::FailureRef ref : live.search.failures_on(asset)) {
        const grouping::Failure& failure = state.failures[ref];
        if (failure.inferred) continue;
        failing = failing || failure.firing;
        member = member || failure.incident == incident;
      }
      rows.add(graph.name(asset), hops, pg::or_null(graph.owner(asset)), failing, member, graph.type(asset));
    }
  });
}

// The name under which alerts know something that lineage does not.
EPICENTER_FUNCTION(alerted_name)(pg::Call& call) {
  const std::string key = names::key(call.text(0));
  with_live([&](Live& live) {
    const grouping::State& state = live.state;
    const auto failure = std::ranges::find_if(state.failures, [&](const grouping::Failure& candidate) {
      return !state.in_graph(candidate.site) && state.site_name(candidate.site) == key;
    });
    if (failure != state.failures.end()) return call.returns(failure->asset);
    const bool checked =
        !live.history.checks_on(key).empty() ||
        std::ranges::any_of(state.checks, [&](const auto& entry) { return entry.second.asset == key; });
    if (checked) call.returns(names::display(call.text(0)));
  });
}

}  // namespace epicenter::incidents
