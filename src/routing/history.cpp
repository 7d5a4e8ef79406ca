#include "routing/history.hpp"

#include "pg/job.hpp"
#include "pg/sql.hpp"

namespace epicenter::routing {
namespace {

std::optional<std::int64_t> id_or_null(std::int64_t id) { return id == 0 ? std::nullopt : std::optional{id}; }

Address read_address(const pg::Row& row) {
  return {stored<Purpose>(row["purpose"].text()), stored<Event>(row["event"].text()),
          std::string{row["owner"].text()}, row["destination"].as<std::string>()};
}

Progress read_progress(const pg::Row& row) {
  const std::string_view status = row["status"].text();
  if (status == "pending") return row["reason"].null() ? Progress::waiting : Progress::retrying;
  return status == "sent" ? Progress::sent : Progress::failed;
}

}  // namespace

// `id + 0` keeps the planner from walking the whole primary key to save a sort.
History load_history(std::int64_t incident) {
  const auto family =
      pg::query("SELECT $1 UNION ALL SELECT id FROM epicenter_internal.incident WHERE merged_into = $1",
                {incident})
          .column<std::int64_t>();
  History history;
  for (const pg::Row& row : pg::query(R"(
      SELECT id, incident_id, owners, about, created_at, coalesce(lead, ''), activity, fingerprint,
             purpose, event, owner, destination, service, status, reason
      FROM epicenter_internal.message WHERE incident_id = ANY ($1) ORDER BY id + 0)",
                                      {family})) {
    Message& m = history.messages.emplace_back(Message{read_address(row)});
    row.into(m.id, m.incident, m.owners, m.about, m.created_at, m.lead, m.activity, m.fingerprint);
    m.service = stored<Service>(row["service"].text());
    m.progress = read_progress(row);
  }
  for (const pg::Row& row : pg::query(R"(
      SELECT id, held_at, coalesce(source_id, 0), held_until, coalesce(detail, ''),
             purpose, event, owner, destination, reason, outcome
      FROM epicenter_internal.hold WHERE incident_id = ANY ($1) AND outcome IN ('held', 'digest') ORDER BY id + 0)",
                                      {family})) {
    Hold& h = history.holds.emplace_back(Hold{read_address(row)});
    row.into(h.id, h.held_at, h.silence.source, h.silence.until, h.silence.detail);
    h.silence.reason = stored<Reason>(row["reason"].text());
    h.outcome = stored<Outcome>(row["outcome"].text());
  }
  return history;
}

std::int64_t enqueue(const Message& m, std::string_view payload) {
  pg::wake_workers();
  return pg::query(R"(
      INSERT INTO epicenter_internal.message (incident_id, purpose, event, owner, destination, service, owners,
                                              about, lead, activity, fingerprint, severity, payload, created_at)
      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) RETURNING id)",
                   {id_or_null(m.incident), spell(m.purpose), spell(m.event), pg::or_null(m.owner),
                    m.destination, spell(m.service), m.owners, m.about, pg::or_null(m.lead), m.activity,
                    m.fingerprint, spell(m.severity), pg::Jsonb{payload}, m.created_at})
      .value<std::int64_t>();
}

void store(std::int64_t incident, const Hold& h) {
  if (h.id != 0) {
    pg::query("UPDATE epicenter_internal.hold SET held_until = $2, detail = $3, outcome = $4 WHERE id = $1",
              {h.id, h.silence.until, pg::or_null(h.silence.detail), spell(h.outcome)});
    return;
  }
  pg::query(R"(INSERT INTO epicenter_internal.hold (incident_id, purpose, event, owner, destination, reason,
                                                    source_id, detail, held_at, held_until)
               VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10))",
            {incident, spell(h.purpose), spell(h.event), pg::or_null(h.owner), h.destination,
             spell(h.silence.reason), id_or_null(h.silence.source), pg::or_null(h.silence.detail), h.held_at,
             h.silence.until});
}

}  // namespace epicenter::routing
