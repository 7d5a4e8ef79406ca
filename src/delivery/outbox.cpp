#include "delivery/outbox.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"
#include "routing/plans.hpp"

namespace epicenter::delivery::outbox {
namespace {

using namespace std::chrono_literals;
using messages::Verdict;
using routing::Service;
using routing::stored;

constexpr Duration lease_beyond_timeout = 20s;
constexpr Duration longest_backoff = 5min;
constexpr Duration longest_retry_after = 6h;
constexpr Duration give_up_after = 24h;
constexpr int paced_burst = 3;

// 1, 2, 4 ... seconds.
Duration backoff(int attempt) {
  return std::min<Duration>(1s * (1 << std::clamp(attempt - 1, 0, 20)), longest_backoff);
}

// A pager alert is acknowledged and closed with the URL and key that opened it, whatever has become
// of its destination since.
Parcel read_parcel(const pg::Row& row) {
  Parcel parcel;
  messages::Outgoing& m = parcel.message;
  row.into(parcel.id, parcel.attempt, parcel.key, parcel.destination, parcel.revision, m.created_at,
           m.payload, m.title, m.text, m.severity, m.root_asset, m.root_kind, parcel.alert_key,
           parcel.slack_place.channel, parcel.slack_place.ts);
  m.purpose = stored<routing::Purpose>(row["purpose"].text());
  m.event = stored<routing::Event>(row["event"].text());
  const bool follows = !starts_thread(m.event);
  const bool planned_for_pager = stored<Service>(row["planned_for"].text()) == Service::pagerduty;

  if (follows && !row["follows_something_sent"].as<bool>()) {
    parcel.obstacle = "the message that it follows was never delivered";
  } else if (follows && planned_for_pager && !row["opened_with"].null()) {
    parcel.service = Service::pagerduty;
    parcel.options = Options{row["opened_with"].text()};
  } else if (row["service"].null() ||
             planned_for_pager != (stored<Service>(row["service"].text()) == Service::pagerduty)) {
    parcel.obstacle = "the destination was removed";
  } else if (row["gone"].as<bool>()) {
    parcel.obstacle = "the destination is disabled, since it answered HTTP 410";
  } else {
    parcel.service = stored<Service>(row["service"].text());
    parcel.options = Options{row["options"].text()};
  }
  return parcel;
}

// A bot's message is edited where it was posted. A further page replies to it, unless the destination has
// changed.
std::vector<Parcel> load(const std::vector<std::int64_t>& ids) {
  const pg::Result rows = pg::query(R"(
      SELECT m.id, m.attempts + 1, m.key, m.destination, coalesce(d.revision::text, ''),
             to_char(m.created_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
             m.payload, m.payload ->> 'title', m.payload ->> 'text', m.severity,
             coalesce(m.payload ->> 'root_asset', ''), coalesce(m.payload ->> 'root_kind', ''),
             concat_ws('-', 'epicenter', coalesce(first.incident_id, m.incident_id), coalesce(first.key, m.key)),
             coalesce(posted.posted_channel, d.options ->> 'channel', ''), coalesce(posted.posted_ts, ''),
             m.purpose, m.event, m.service AS planned_for, d.service, d.options, first.opened_with,
             coalesce(s.gone, false) AS gone,
             EXISTS (SELECT FROM epicenter_internal.message told WHERE told.id = ANY (m.about) AND told.status = 'sent')
                 AS follows_something_sent
      FROM epicenter_internal.message m
      LEFT JOIN epicenter_internal.destination d ON d.name = m.destination
      LEFT JOIN epicenter_internal.destination_state s ON s.name = d.name AND s.revision = d.revision
      LEFT JOIN LATERAL (SELECT * FROM epicenter_internal.message
                         WHERE id = m.about[1] AND m.purpose IN ('update', 'resolved') LIMIT 1) first ON true
      LEFT JOIN LATERAL (
          SELECT p.posted_channel, p.posted_ts FROM epicenter_internal.message p
          WHERE d.service = 'slack_bot' AND NOT m.post_anew AND p.posted_ts IS NOT NULL
            AND p.destination = m.destination
            AND (p.id = first.id OR p.incident_id = coalesce(first.incident_id, m.incident_id))
            AND (first.id IS NOT NULL OR p.revision = d.revision)
          ORDER BY -p.id LIMIT 1) posted ON true
      WHERE m.id = ANY ($1) ORDER BY m.purpose <> 'page', m.id)",
                                    {ids});
  std::vector<Parcel> parcels;
  parcels.reserve(rows.size());
  for (const pg::Row& row : rows) parcels.push_back(read_parcel(row));
  return parcels;
}

bool opens_alert(const Parcel& parcel) {
  return parcel.service == Service::pagerduty && starts_thread(parcel.message.event);
}

void record_sent(const Parcel& parcel, const Verdict& verdict) {
  const bool new_post = parcel.slack_place.ts.empty() && !verdict.posted.ts.empty();
  pg::query(R"(UPDATE epicenter_internal.message
               SET status = 'sent', reason = NULL, claimed_by = NULL, finished_at = clock_timestamp(),
                   posted_channel = $2, posted_ts = $3
               WHERE id = $1)",
            {parcel.id, pg::or_null(new_post ? std::string_view{verdict.posted.channel} : ""),
             pg::or_null(new_post ? std::string_view{verdict.posted.ts} : "")});
  const bool closes_alert = parcel.service == Service::pagerduty && !opens_alert(parcel) &&
                            parcel.message.event != routing::Event::acknowledged;
  if (closes_alert) {
    pg::query(R"(UPDATE epicenter_internal.message SET opened_with = NULL
                 WHERE id = (SELECT about[1] FROM epicenter_internal.message WHERE id = $1))",
              {parcel.id});
  }
}

}  // namespace

std::optional<Time> next_due() {
  routing::prefer_indexes();
  const auto due = pg::query(R"(
      SELECT CASE WHEN held_because IS NOT NULL THEN CASE WHEN NOT noticed THEN now() END
                  WHEN EXISTS (SELECT FROM epicenter_internal.destination d
                               LEFT JOIN epicenter_internal.destination_state s USING (name, revision)
                               WHERE s.name IS NULL) THEN now()
                  ELSE (SELECT min(greatest(m.due_at, s.paused_until)) FROM epicenter_internal.next_message m
                        LEFT JOIN epicenter_internal.destination_state s ON s.name = m.destination) END
      FROM epicenter_internal.sending)")
                       .value<std::optional<Time>>();
  return due ? std::optional{std::max(*due, pg::transaction_start())} : std::nullopt;
}

// What failed is tried again if it still matters: a first message while its incident is open, and a
// follow-up while nothing later has overtaken it.
void take_up_revisions() {
  const auto revised = pg::query(R"(
      INSERT INTO epicenter_internal.destination_state (name, revision)
      SELECT name, revision FROM epicenter_internal.destination
      EXCEPT SELECT name, revision FROM epicenter_internal.destination_state ORDER BY 1
      ON CONFLICT (name) DO UPDATE SET revision = excluded.revision, paused_until = NULL, paced_until = NULL, gone = false
      RETURNING name)")
                           .column<std::string>();
  if (revised.empty()) return;
  pg::query(R"(UPDATE epicenter_internal.message SET next_attempt_at = DEFAULT
               WHERE destination = ANY ($1) AND status = 'pending' AND claimed_by IS NULL)",
            {revised});
  const pg::Result revived = pg::query(R"(
      UPDATE epicenter_internal.message m
      SET status = 'pending', next_attempt_at = DEFAULT, first_tried_at = NULL, finished_at = NULL
      WHERE destination = ANY ($1) AND status = 'failed' AND event <> 'test'
        AND CASE WHEN purpose IN ('update', 'resolved') THEN
                     EXISTS (SELECT FROM epicenter_internal.message told
                             WHERE told.id = ANY (m.about)
                               AND (told.status = 'sent' OR epicenter_internal.is_open(told.incident_id)))
                     AND (service = 'pagerduty' OR NOT EXISTS (
                         SELECT FROM epicenter_internal.message later
                         WHERE later.incident_id = m.incident_id AND later.destination = m.destination
                           AND later.id > m.id AND later.status = 'sent'))
                 ELSE awaited IS NOT NULL OR epicenter_internal.is_open(incident_id) END)",
                                       {revised});
  if (revived.processed() > 0) {
    pg::query(
        "WITH asked AS (INSERT INTO epicenter_internal.replan_request DEFAULT VALUES) "
        "SELECT epicenter_internal.wake_workers()");
  }
}

std::vector<Queue> queues() {
  std::vector<Queue> all;
  for (const pg::Row& row : pg::query(R"(
      WITH RECURSIVE queue (destination) AS (
          SELECT min(destination) FROM epicenter_internal.message WHERE status = 'pending'
          UNION ALL
          SELECT (SELECT min(destination) FROM epicenter_internal.message
                  WHERE status = 'pending' AND destination > queue.destination)
          FROM queue WHERE destination IS NOT NULL)
      SELECT q.destination, coalesce(d.service, 'pagerduty'), (s.paced_until > clock_timestamp()) IS TRUE
      FROM queue q
      LEFT JOIN epicenter_internal.destination d ON d.name = q.destination
      LEFT JOIN epicenter_internal.destination_state s ON s.name = q.destination
      WHERE q.destination IS NOT NULL AND (s.paused_until > clock_timestamp()) IS NOT TRUE)")) {
    all.push_back({row.get<std::string>(0), stored<Service>(row[1].text()), row.get<bool>(2)});
  }
  return all;
}

std::vector<Parcel> claim(const std::string& destination, int at_most) {
  // Locking rereads a row that another process has just claimed or sent, and its attempts then differ.
  const auto ids = pg::query(R"(
      SELECT m.id
      FROM (SELECT id, attempts FROM epicenter_internal.next_message
            WHERE destination = $1 AND due_at <= $3 ORDER BY purpose <> 'page', id LIMIT $2) AS due,
           LATERAL (SELECT id FROM epicenter_internal.message
                    WHERE id = due.id AND attempts = due.attempts AND status || '' = 'pending'
                    FOR UPDATE SKIP LOCKED) AS m)",
                             {destination, at_most, pg::clock_time()})
                       .column<std::int64_t>();
  if (ids.empty()) return {};
  std::vector<Parcel> parcels = load(ids);
  for (const Parcel& parcel : parcels) {
    pg::query(R"(UPDATE epicenter_internal.message
                 SET attempts = $2, claimed_by = pg_backend_pid(), next_attempt_at = clock_timestamp() + $3,
                     first_tried_at = coalesce(first_tried_at, clock_timestamp()), revision = $4::uuid,
                     opened_with = $5::jsonb
                 WHERE id = $1)",
              {parcel.id, parcel.attempt, parcel.options.timeout() + lease_beyond_timeout,
               pg::or_null(parcel.revision),
               opens_alert(parcel) ? std::optional{parcel.options.json()} : std::nullopt});
  }
  return parcels;
}

// Whoever has the row locked is pacing or pausing it.
void pace(const std::string& destination) {
  pg::query(R"(UPDATE epicenter_internal.destination_state
               SET paced_until = greatest(paced_until + interval '1 second', clock_timestamp() - $2)
               WHERE name = (SELECT name FROM epicenter_internal.destination_state WHERE name = $1
                             FOR UPDATE SKIP LOCKED))",
            {destination, Duration{(paced_burst - 2) * 1s}});
}

void record(const Parcel& parcel, const Verdict& verdict, std::optional<Duration> retry_after) {
  using Result = Verdict::Result;
  if (verdict.result == Result::sent) return record_sent(parcel, verdict);

  const bool post_anew = verdict.result == Result::post_again && !parcel.slack_place.ts.empty();
  const bool passing = verdict.result == Result::retry || verdict.result == Result::throttled || post_anew;
  const Duration wait =
      post_anew ? 0s : std::min(retry_after.value_or(backoff(parcel.attempt)), longest_retry_after);
  // A refusal of options that have been changed meanwhile is not the last word.
  const pg::Result outcome =
      pg::query(R"(
      UPDATE epicenter_internal.message m
      SET (status, finished_at, opened_with) = (
              SELECT CASE WHEN again THEN 'pending' ELSE 'failed' END, CASE WHEN NOT again THEN clock_timestamp() END,
                     CASE WHEN again THEN m.opened_with END
              FROM (SELECT $4 AND m.first_tried_at + $6 > clock_timestamp()
                           OR EXISTS (SELECT FROM epicenter_internal.destination d
                                      WHERE d.name = m.destination AND d.revision <> m.revision)) AS verdict (again)),
          reason = $3, claimed_by = NULL, next_attempt_at = clock_timestamp() + $5, post_anew = post_anew OR $7
      WHERE id = $1 AND attempts = $2 AND status = 'pending' RETURNING status)",
                {parcel.id, parcel.attempt, verdict.error, passing, wait, give_up_after, post_anew});
  if (!outcome.empty() && outcome[0][0].text() == "failed" && parcel.obstacle.empty()) {
    pg::log("pg_epicenter: message " + std::to_string(parcel.id) + " to destination " +
            in_quotes(parcel.destination) + " failed: " + verdict.error);
  }
  if (verdict.result == Result::throttled || (passing && retry_after) || verdict.result == Result::gone) {
    pg::query(R"(UPDATE epicenter_internal.destination_state
                 SET gone = gone OR NOT $3,
                     paused_until = CASE WHEN $3 THEN greatest(paused_until, clock_timestamp() + $4) END
                 WHERE name = $1 AND revision::text = $2)",
              {parcel.destination, parcel.revision, passing, wait});
  }
}

}  // namespace epicenter::delivery::outbox
