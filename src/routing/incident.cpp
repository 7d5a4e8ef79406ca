#include "routing/incident.hpp"

#include <unordered_set>

#include "core/base/cancel.hpp"
#include "pg/sql.hpp"
#include "routing/policy.hpp"

namespace epicenter::routing {
namespace {

std::optional<Incident> load_row(std::int64_t id) {
  const pg::Result rows = pg::query(R"(
      SELECT i.id, i.status, i.title, coalesce(model.body, ''), i.root_asset, coalesce(i.root_kind, ''),
             i.root_inferred, coalesce(epicenter_internal.owner_of(i.root_asset), ''), coalesce(i.assignee, ''),
             i.failing_assets, i.downstream_count, i.opened_at,
             CASE WHEN log.last_snooze > greatest(log.last_move, log.last_merge, 0) THEN i.snoozed_until END,
             i.recovering_since, i.resolved_at,
             coalesce(i.resolution, ''), coalesce(i.evidence, ''), coalesce(log.last, 0), coalesce(ack.id, 0),
             coalesce(ack.actor, ''), coalesce(greatest(log.last_move, log.last_severity) > ack.id, false), i.severity
      FROM epicenter_internal.incident i
      CROSS JOIN LATERAL (
          SELECT max(id) AS last, max(id) FILTER (WHERE action = 'acknowledged') AS last_ack,
                 max(id) FILTER (WHERE action = 'snoozed') AS last_snooze,
                 max(id) FILTER (WHERE action = 'absorbed') AS last_merge,
                 max(id) FILTER (WHERE action = 'severity') AS last_severity,
                 max(id) FILTER (WHERE action IN ('promoted', 'inferred', 'withdrawn', 'assigned')) AS last_move
          FROM epicenter_internal.activity WHERE incident_id = i.id) AS log
      LEFT JOIN epicenter_internal.model_description model
          ON model.incident_id = i.id AND model.root_asset = i.root_asset
      LEFT JOIN epicenter_internal.activity ack ON ack.id = log.last_ack AND i.acknowledged_at IS NOT NULL
      WHERE i.id = (SELECT coalesce(merged_into, id) FROM epicenter_internal.incident WHERE id = $1))",
                                    {id});
  if (rows.empty()) return std::nullopt;
  Incident i;
  std::string severity;
  rows[0].into(i.id, i.status, i.title, i.model_description, i.root_asset, i.root_kind, i.root_inferred,
               i.root_owner, i.assignee, i.failing_assets, i.downstream_count, i.opened_at, i.snoozed_until,
               i.recovering_since, i.resolved_at, i.resolution, i.evidence, i.last_activity,
               i.acknowledgement, i.acknowledged_by, i.changed_since_acknowledged, severity);
  i.severity = stored<Severity>(severity);
  return i;
}

// A check cools down from the last time that anyone was asked to act on an earlier incident of its own,
// unless it has since become worse, or was a mere symptom then and is the root now.
void load_failures(Incident& incident, const graph::Graph& graph, const Policy& policy, Time now) {
  const pg::Result rows =
      pg::query(R"(
      SELECT f.asset, coalesce(f.monitor, ''), coalesce(f.column_name, ''), coalesce(f.kind, ''),
             coalesce((SELECT left(a.message, 300) FROM epicenter.alerts a WHERE a.id = f.last_alert_id), ''),
             f.firing, f.is_root, f.inferred, f.joined_at, f.severity,
             CASE WHEN NOT f.placed THEN epicenter_internal.owner_of(f.asset) END,
             CASE WHEN $2 IS NOT NULL THEN (
                 SELECT max(m.created_at)
                 FROM epicenter_internal.failure earlier
                 JOIN epicenter_internal.message m ON m.incident_id = earlier.incident_id
                 WHERE earlier.asset = f.asset AND NOT earlier.open
                   AND (earlier.monitor, earlier.column_name) IS NOT DISTINCT FROM (f.monitor, f.column_name)
                   AND m.created_at - $2 > '0' AND m.status <> 'failed'
                   AND m.event IN ('root_cause', 'root_silenced', 'late_failure')
                   AND (earlier.is_root OR NOT f.is_root OR m.event <> 'root_cause'
                        OR m.payload ->> 'root_asset' = f.asset)
                   AND array_position('{info,warning,critical}', m.severity)
                       >= array_position('{info,warning,critical}', f.severity)) END
      FROM epicenter_internal.failure f WHERE f.incident_id = $1
      ORDER BY f.is_root DESC, f.hops, f.first_seen, f.id)",
                {incident.id, policy.cooldown ? std::optional{now - *policy.cooldown} : std::nullopt});
  incident.failures.reserve(rows.size());
  for (const pg::Row& row : rows) {
    poll();
    Failure& f = incident.failures.emplace_back();
    row.into(f.asset, f.monitor, f.column, f.kind, f.message, f.firing, f.is_root, f.inferred, f.joined_at);
    f.severity = stored<Severity>(row[9].text());
    f.asset_key = asset_key(graph, f.asset);
    const auto asset = graph.find(f.asset);
    f.owner = asset ? graph.owner(*asset) : row[10].text();
    if (policy.cooldown && !row[11].null()) f.cooldown_ends = row.get<Time>(11) + *policy.cooldown;
  }
}

// Members can lie outside the blast radius, after a merge by hand.
void find_affected(Incident& incident, const graph::Graph& graph) {
  std::unordered_set<std::string_view> seen;
  for (const bool firing : {true, false}) {
    for (const Failure& failure : incident.failures) {
      if (failure.firing != firing || failure.owner.empty() || failure.asset == incident.root_asset) continue;
      if (seen.insert(failure.asset_key).second) {
        incident.affected[failure.owner].push_back({failure.asset, failure.asset_key, firing});
      }
    }
  }
  const auto root = graph.find(incident.root_asset);
  if (!root) return;
  for (const graph::Reached& reached : graph.walk(*root, graph::Direction::downstream)) {
    const std::string_view owner = graph.owner(reached.asset);
    const std::string_view name = graph.name(reached.asset);
    if (!owner.empty() && !seen.contains(name)) incident.affected[owner].push_back({name, name, false});
  }
}

}  // namespace

std::optional<Incident> load_incident(std::int64_t id, const graph::Graph& graph, const Policy& policy,
                                      Time now) {
  std::optional<Incident> incident = load_row(id);
  if (incident) {
    load_failures(*incident, graph, policy, now);
    find_affected(*incident, graph);
  }
  return incident;
}

}  // namespace epicenter::routing
