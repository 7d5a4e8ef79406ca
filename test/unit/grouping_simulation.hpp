// The database's part in correlation, in memory: settled rows, drafts, and writers that may not see them all.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "core/grouping/decisions.hpp"
#include "core/grouping/figures.hpp"
#include "core/grouping/overrides.hpp"
#include "core/grouping/record.hpp"
#include "core/grouping/regroup.hpp"

namespace simulation {

using namespace epicenter;
using namespace epicenter::grouping;

struct Draft {
  std::vector<alerts::Alert> alerts;
  Decisions decisions;
};

struct Tables : History {
  std::map<std::int64_t, Incident> incidents;
  std::map<std::int64_t, std::pair<Failure, std::int64_t>> failures;  // with the incident's id
  std::map<std::int64_t, Check> checks;

  std::vector<Check> checks_on(std::string_view site_name) override {
    std::vector<Check> found;
    for (const auto& [id, check] : checks) {
      if (check.asset == site_name) found.push_back(check);
    }
    return found;
  }
  std::optional<std::pair<Failure, Incident>> closed_failure(std::int64_t id) override {
    const auto& [failure, incident] = failures.at(id);
    return std::pair{failure, incidents.at(incident)};
  }
  bool has_alerts(const Failure& /*failure*/) override { return true; }

  void store(State& state) {
    follow_merges(state);
    refresh_figures(state);
    for (Failure failure : state.failures) {
      if (!failure.storage.changed || failure.incident == none) continue;
      const std::int64_t incident = state.incidents[std::exchange(failure.incident, none)].id;
      failure.new_alerts.clear();
      failure.storage = {.stored = true};
      failures[failure.id] = {failure, incident};
    }
    for (Incident incident : state.incidents) {
      if (!incident.storage.changed || incident.id == 0) continue;
      incident.members.clear();
      incident.root = incident.survivor = none;
      incident.settled_figures.reset();
      incident.storage = {.stored = true};
      incidents[incident.id] = incident;
    }
    for (const auto& [key, check] : state.checks) checks[check.id] = check;
  }
};

// A backend's cache.
struct Connection {
  Connection(std::shared_ptr<const graph::Graph> graph, const Policy& policy, Tables& tables)
      : state(std::move(graph), policy, tables), search(state) {
    state.stored_passes_until = Time::min();
    for (const auto& [id, check] : tables.checks) {
      if (check.passed) state.stored_passes_until = std::max(state.stored_passes_until, check.passed->at);
    }
    for (const auto& [id, incident] : tables.incidents) {
      if (!incident.resolved_at) state.add_incident(incident);
    }
    for (const auto& [id, row] : tables.failures) {
      if (!row.first.open) continue;
      const FailureRef failure = state.add_failure(row.first);
      const IncidentRef incident = state.find_incident(row.second);
      state.attach(failure, incident);
      if (state.incidents[incident].figures.root_failure_id == id) state.incidents[incident].root = failure;
    }
  }

  State state;
  Search search;
  std::set<std::int64_t> seen;
};

struct Database {
  std::shared_ptr<const graph::Graph> graph;
  Policy policy;
  Tables tables;
  std::map<std::int64_t, Draft> drafts;
  std::map<std::int64_t, Draft> uncommitted;
  std::map<int, std::unique_ptr<Connection>> connections;
  std::int64_t last_incident = 0;
  std::int64_t last_draft = 0;

  Connection& connect(int number) {
    auto& connection = connections[number];
    if (!connection) connection = std::make_unique<Connection>(graph, policy, tables);
    for (const auto& [id, draft] : drafts) {
      if (!connection->seen.insert(id).second) continue;
      for (const alerts::Alert& alert : draft.alerts) record_findably(connection->state, alert);
      replay(connection->state, draft.decisions);
    }
    return *connection;
  }

  Decisions regroup_and_commit(Connection& connection) {
    regroup(connection.state, connection.search);
    return commit(connection.state, [&] { return ++last_incident; });
  }

  void insert(int number, const std::vector<alerts::Alert>& alerts, bool commit_now) {
    Connection& connection = connect(number);
    for (const alerts::Alert& alert : alerts) record(connection.state, alert);
    (commit_now ? drafts : uncommitted)[++last_draft] = {alerts, regroup_and_commit(connection)};
    connection.seen.insert(last_draft);
    if (!commit_now) connections.erase(number);
  }

  void commit_open_transactions() { drafts.merge(uncommitted); }

  void settle(int number, FunctionRef<void(Connection&)> act) {
    Connection& settler = connect(number);
    doubt_everything(settler.state);
    regroup_and_commit(settler);
    act(settler);
    regroup_and_commit(settler);
    tables.store(settler.state);
    drafts.clear();
    connections.clear();
  }
};

}  // namespace simulation
