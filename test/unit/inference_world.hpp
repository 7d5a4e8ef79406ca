// A warehouse whose settler infers causes, over the in-memory database of the grouping tests.
#pragma once

#include <algorithm>
#include <string>

#include "core/inference/causes.hpp"
#include "grouping_simulation.hpp"

namespace simulation {

using namespace std::chrono_literals;
using Edges = std::vector<graph::NamedEdge>;
using Names = std::vector<std::string>;

inline const Time midnight = std::chrono::sys_days{std::chrono::days{20'000}};

inline Names numbered(const std::string& prefix, int count) {
  Names names;
  for (int n = 0; n < count; ++n) names.push_back(prefix + std::to_string(n));
  return names;
}

inline Edges fan(const std::string& from, const Names& to) {
  Edges edges;
  for (const std::string& name : to) edges.push_back({from, name});
  return edges;
}

inline Edges operator+(Edges a, const Edges& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

class World {
 public:
  explicit World(const Edges& edges) {
    db.policy = {.rules = Rules{},
                 .promotion_window = 24h,
                 .recency_window = 7 * 24h,
                 .recovery_grace = 24h,
                 .flap_window = 1h};
    set_lineage(edges);
  }

  void set_lineage(const Edges& edges) {
    db.graph = std::make_shared<const graph::Graph>(graph::from_edges(edges));
    db.connections.clear();
  }

  void report(const Names& assets, bool firing, Duration at, const std::string& kind = "freshness") {
    std::vector<alerts::Alert> batch;
    for (const std::string& asset : assets) {
      batch.push_back({.moment = {midnight + at, ++last_alert_},
                       .asset = *texts_.insert(asset).first,
                       .monitor = *texts_.insert(kind).first,
                       .kind = *texts_.insert(kind).first,
                       .firing = firing});
    }
    db.insert(0, batch, true);
  }
  void fail(const Names& assets, Duration at = 0h, const std::string& kind = "freshness") {
    report(assets, true, at, kind);
  }
  void pass(const Names& assets, Duration at, const std::string& kind = "freshness") {
    report(assets, false, at, kind);
  }

  // As the extension's settler does it. Returns the activity on suspected causes.
  Names settle(FunctionRef<void(Connection&)> act) {
    Connection& settler = db.connect(0);
    inference::withdraw_stranded_causes(settler.state);
    doubt_everything(settler.state);
    infer(settler);
    act(settler);
    infer(settler);
    Names activity;
    for (const Note& note : settler.state.notes) {
      if (note.action == "inferred" || note.action == "withdrawn") activity.push_back(note.detail);
    }
    db.tables.store(settler.state);
    for (const auto& [id, heir] : settler.state.removed_failures) db.tables.failures.erase(id);
    db.drafts.clear();
    db.connections.clear();
    return activity;
  }
  Names settle() {
    return settle([](Connection& /*settler*/) {});
  }

  // Of the open incidents after settling, sorted. A suspected one ends in "?".
  Names roots() {
    settle();
    Names names;
    for (const auto& [id, incident] : db.tables.incidents) {
      if (!incident.resolved_at)
        names.push_back(incident.figures.root_asset + (incident.figures.root_inferred ? "?" : ""));
    }
    std::ranges::sort(names);
    return names;
  }

  Database db;
  bool enabled = true;

 private:
  void infer(Connection& settler) {
    static const Tables* tables = nullptr;
    static std::int64_t last_cause = 0;
    tables = &db.tables;
    const auto stored_passes = [](inference::PassVisitor visit) {
      for (const auto& [id, check] : tables->checks) {
        if (check.passed) visit(check.asset, check.kind, check.passed->at);
      }
    };
    regroup(settler.state, settler.search);
    inference::update_causes(settler.state, settler.search,
                             {enabled, 6h, stored_passes, [] { return --last_cause; }});
    db.regroup_and_commit(settler);
  }

  std::set<std::string> texts_;  // alerts borrow theirs
  std::int64_t last_alert_ = 0;
};

}  // namespace simulation
