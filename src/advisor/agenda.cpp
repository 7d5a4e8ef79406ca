// A storm takes these tables from empty to large, so the joins are planned afresh each time.
#include "advisor/agenda.hpp"

#include <algorithm>
#include <vector>

#include "advisor/model.hpp"
#include "pg/sql.hpp"

namespace epicenter::advisor {
namespace {

struct History {
  std::vector<PastCall> calls;
  Time paused_until = Time::min();
};

// Failures and pauses end when the admin sets the model anew. The calls still count.
History recent_calls() {
  History history;
  for (const pg::Row& row : pg::query(R"(
           SELECT c.incident_id, c.purpose, c.started_at,
                  c.revision = m.revision AND (c.problem IS NOT NULL OR c.finished_at IS NULL),
                  c.finished_at IS NOT NULL AND c.problem IS NULL,
                  CASE WHEN c.revision = m.revision OR c.finished_at IS NULL THEN c.pause_until END
           FROM epicenter_internal.model_call c, epicenter_internal.language_model m
           WHERE c.started_at > now() - interval '24 hours' ORDER BY c.started_at DESC)")) {
    history.calls.push_back({row.get<std::int64_t>(0), parse_purpose(row[1].text()), row.get<Time>(2),
                             row.get<bool>(3), row.get<bool>(4)});
    history.paused_until =
        std::max(history.paused_until, row.get<std::optional<Time>>(5).value_or(Time::min()));
  }
  return history;
}

// A description that will not be rewritten would understate the incident, so the template takes over.
void drop_stale_work() {
  pg::query_once(R"(
      WITH used AS (SELECT unnest(purposes) AS purpose FROM epicenter_internal.model_use),
      dropped AS (
          DELETE FROM epicenter_internal.model_work
          WHERE noticed_at <= now() - $1 OR purpose NOT IN (TABLE used)
          RETURNING incident_id, purpose)
      DELETE FROM epicenter_internal.model_description d USING epicenter_internal.incident i
      WHERE i.id = d.incident_id AND i.resolved_at IS NULL
        AND ((i.id, 'description') IN (SELECT * FROM dropped) OR 'description' NOT IN (TABLE used)))",
                 {longest_wait});
}

// A new model, or a use that was just switched on, is told of every open incident.
void notice_changes() {
  pg::query_once(R"(
      WITH changed AS (
          SELECT a.incident_id FROM epicenter_internal.activity a
          WHERE a.id > (SELECT p.seen_activity FROM epicenter_internal.advisor_progress p
                        JOIN epicenter_internal.model_use USING (revision))
            AND a.action IN ('opened', 'joined', 'left', 'promoted', 'absorbed', 'split', 'relapsed', 'inferred',
                             'withdrawn')),
      noticed AS (
          INSERT INTO epicenter_internal.model_work
          SELECT i.id, purpose, now()
          FROM epicenter_internal.model_use u, unnest(u.purposes) purpose, epicenter_internal.advisor_progress p,
               epicenter_internal.incident i
          WHERE i.resolved_at IS NULL
            AND (i.id IN (TABLE changed) OR u.revision IS DISTINCT FROM p.revision OR purpose <> ALL (p.purposes))
            AND (purpose = 'description' OR EXISTS (SELECT FROM epicenter_internal.failure f
                                                    WHERE f.incident_id = i.id AND NOT f.is_root))
          ON CONFLICT (incident_id, purpose) DO UPDATE SET noticed_at = excluded.noticed_at)
      UPDATE epicenter_internal.advisor_progress
      SET revision = (SELECT revision FROM epicenter_internal.model_use),
          purposes = coalesce((SELECT purposes FROM epicenter_internal.model_use), '{}'),
          seen_activity = (SELECT coalesce(max(id), 0) FROM epicenter_internal.activity))");
}

}  // namespace

std::optional<Time> agenda_stale_at() {
  return pg::query(R"(
      SELECT CASE WHEN (u.revision, coalesce(u.purposes, '{}')) IS DISTINCT FROM (p.revision, coalesce(p.purposes, '{}'))
                    OR (u.purposes <> '{}' AND p.seen_activity < (SELECT max(id) FROM epicenter_internal.activity))
                  THEN now()
                  ELSE (SELECT min(noticed_at) FROM epicenter_internal.model_work) + $1 END
      FROM epicenter_internal.model_use u FULL JOIN epicenter_internal.advisor_progress p ON true)",
                   {longest_wait})
      .value<std::optional<Time>>();
}

void lock_agenda() {
  pg::query(R"(INSERT INTO epicenter_internal.advisor_progress DEFAULT VALUES
               ON CONFLICT (only_row) DO UPDATE SET only_row = true)");
}

void update_agenda() {
  drop_stale_work();
  notice_changes();
}

std::optional<Work> next_work(Time now) {
  // Verdicts come first, since they can uncover a hidden problem. Then the worst incident does.
  const pg::Result waiting = pg::query_once(R"(
      SELECT w.incident_id, w.purpose
      FROM epicenter_internal.model_work w JOIN epicenter_internal.incident i ON i.id = w.incident_id
      WHERE i.resolved_at IS NULL AND (SELECT NOT held FROM epicenter_internal.model_use)
      ORDER BY w.purpose = 'description', array_position(ARRAY['critical', 'warning', 'info'], i.severity),
               i.impact_score DESC, i.id
      LIMIT 100)");
  if (waiting.empty()) return std::nullopt;
  const History history = recent_calls();
  const Time earliest = std::max({now, history.paused_until, next_call_at(history.calls, current_limits())});
  std::optional<Work> next;
  for (const pg::Row& row : waiting) {
    Work work{row.get<std::int64_t>(0), parse_purpose(row[1].text()), earliest};
    work.due = std::max(earliest, next_call_at(history.calls, work.incident_id, work.purpose));
    if (!next || work.due < next->due) next = work;
    if (next->due == earliest) break;
  }
  return next;
}

void cross_off(std::int64_t incident_id, Purpose purpose, Time as_of) {
  pg::query(R"(DELETE FROM epicenter_internal.model_work
               WHERE incident_id = $1 AND purpose = $2 AND noticed_at <= $3)",
            {incident_id, name_of(purpose), as_of});
}

}  // namespace epicenter::advisor
