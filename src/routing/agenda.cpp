#include "routing/agenda.hpp"

#include <algorithm>
#include <string>

#include "pg/sql.hpp"
#include "pg/transaction.hpp"
#include "routing/plans.hpp"
#include "settings/stamps.hpp"

namespace epicenter::routing::agenda {
namespace {

struct Stamps {
  std::string incidents;
  std::string rules;  // settings, and lineage with its owners
};

Stamps current_stamps() {
  const auto text = [](const settings::Stamp& stamp) { return std::string{stamp.data(), stamp.size()}; };
  settings::Stamps stamps;
  pg::with_snapshot([&] { stamps = settings::read_stamps(); });
  return {text(stamps.incidents), text(stamps.settings) + text(stamps.lineage)};
}

void note_changed_incidents() {
  pg::query(R"(
      WITH fresh AS (
          SELECT incident_id, max(id) AS id FROM epicenter_internal.activity
          WHERE id > (SELECT activity_id FROM epicenter_internal.agenda_progress) GROUP BY incident_id),
      progress AS (
          UPDATE epicenter_internal.agenda_progress
          SET activity_id = greatest(activity_id, (SELECT max(id) FROM fresh)))
      UPDATE epicenter_internal.agenda SET due_at = '-infinity' WHERE incident_id IN (SELECT incident_id FROM fresh))");
  pg::query(R"(
      INSERT INTO epicenter_internal.agenda AS a (incident_id, due_at, row_version)
      SELECT i.id, '-infinity', i.xmin::text
      FROM epicenter_internal.incident i LEFT JOIN epicenter_internal.agenda seen ON seen.incident_id = i.id
      WHERE i.resolved_at IS NULL AND seen.row_version IS DISTINCT FROM i.xmin::text
      ON CONFLICT (incident_id) DO UPDATE
      SET due_at = least(a.due_at, a.rest_until), row_version = excluded.row_version)");
}

}  // namespace

bool is_active() {
  return pg::query("SELECT noticed AND held_because IS NULL FROM epicenter_internal.sending").value<bool>();
}

std::optional<Time> next_due() {
  prefer_indexes();
  if (!is_active()) return std::nullopt;
  const Stamps stamps = current_stamps();
  const auto due = pg::query(R"(
      SELECT CASE WHEN (incident_stamp, rule_stamp) IS DISTINCT FROM ($1, $2)
                    OR EXISTS (SELECT FROM epicenter_internal.replan_request) THEN now()
                  ELSE least((SELECT min(due_at) FROM epicenter_internal.agenda),
                             (SELECT min(held_until) FROM epicenter_internal.hold
                              WHERE reason = 'daily_limit' AND outcome = 'held')) END
      FROM epicenter_internal.agenda_progress)",
                             {stamps.incidents, stamps.rules})
                       .value<std::optional<Time>>();
  if (!due || *due == Time::max()) return std::nullopt;
  return std::max(*due, pg::transaction_start());
}

void lock() { pg::query("SELECT FROM epicenter_internal.agenda_progress FOR UPDATE"); }

// The stamps are read before what they cover, so a change in between is seen twice rather than never.
void catch_up() {
  lock();
  const pg::Result progress =
      pg::query("SELECT incident_stamp, rule_stamp FROM epicenter_internal.agenda_progress");
  const Stamps stamps = current_stamps();
  const bool incidents_changed = progress[0][0].text() != stamps.incidents;
  const bool rules_changed = progress[0][1].text() != stamps.rules;
  if (incidents_changed) note_changed_incidents();
  if (pg::query("DELETE FROM epicenter_internal.replan_request").processed() > 0 || rules_changed) {
    pg::query("UPDATE epicenter_internal.agenda SET due_at = '-infinity'");
  }
  if (incidents_changed || rules_changed) {
    pg::query("UPDATE epicenter_internal.agenda_progress SET incident_stamp = $1, rule_stamp = $2",
              {stamps.incidents, stamps.rules});
  }
}

std::vector<std::int64_t> due(Time now) {
  return pg::query(R"(
      SELECT a.incident_id FROM epicenter_internal.agenda a
      LEFT JOIN epicenter_internal.incident i ON i.id = a.incident_id
      WHERE a.due_at <= $1
      ORDER BY EXISTS (SELECT FROM epicenter_internal.message m WHERE m.incident_id = a.incident_id),
               i.severity = 'critical' DESC, i.impact_score DESC, a.incident_id)",
                   {now})
      .column<std::int64_t>();
}

void plan_again_at(std::int64_t incident, Time at, Time rest_until, std::string_view error) {
  pg::query(
      "UPDATE epicenter_internal.agenda SET due_at = $2, rest_until = $3, error = $4 WHERE incident_id = $1",
      {incident, at, rest_until, pg::or_null(error)});
}

void remove(std::int64_t incident) {
  pg::query("DELETE FROM epicenter_internal.agenda WHERE incident_id = $1", {incident});
}

}  // namespace epicenter::routing::agenda
