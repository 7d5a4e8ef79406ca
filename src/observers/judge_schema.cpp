#include "core/base/text.hpp"
#include "core/detectors/schema.hpp"
#include "observers/judge.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"

namespace epicenter::observers {
namespace {

using detectors::Schema;
using detectors::SchemaChange;
using detectors::SchemaEvent;

// A change is an event, but what it breaks downstream fails later. It stays firing this long, to explain
// that.
constexpr Duration change_lasts = std::chrono::days{1};
constexpr int most_sightings = 1000;

struct Sighting {
  Time at;
  std::int64_t id = 0;
  std::optional<Schema> schema;  // none if the table was gone
};

// The sightings after the last one judged, preceded by the latest before them in which the table existed.
// With none judged yet, they are the last day's, and at least the last one.
std::vector<Sighting> read_sightings(const Target& target, const StoredRule& rule) {
  std::vector<Sighting> sightings;
  for (const pg::Row& row : pg::query(R"(
           WITH start AS (
               SELECT measured_at, measurement_id AS id FROM epicenter_internal.observer_series
               WHERE target_id = $1 AND rule_id = $2
               UNION ALL
               SELECT least(max(s.measured_at), $5), 0 FROM unnest($3) key, LATERAL (
                   SELECT measured_at FROM epicenter_internal.measurements_of($1, key, $4)
                   WHERE metric = 'schema' AND column_name = '' ORDER BY measured_at DESC LIMIT 1) s
               ORDER BY id DESC LIMIT 1),
           chosen AS (
               (SELECT s.* FROM start, unnest($3) key, LATERAL (
                    SELECT * FROM epicenter_internal.measurements_of($1, key, $4)
                    WHERE metric = 'schema' AND column_name = '' AND details <> 'null'
                      AND (measured_at, id) <= (start.measured_at, start.id)
                    ORDER BY measured_at DESC, id DESC LIMIT 1) s
                ORDER BY s.measured_at DESC, s.id DESC LIMIT 1)
               UNION ALL
               SELECT s.* FROM start, unnest($3) key, LATERAL (
                   SELECT * FROM epicenter_internal.measurements_of($1, key, $4)
                   WHERE metric = 'schema' AND column_name = '' AND (measured_at, id) > (start.measured_at, start.id)
                   ORDER BY measured_at DESC, id DESC LIMIT $6) s)
           SELECT measured_at, id, details <> 'null', c.names, c.types
           FROM chosen, LATERAL (SELECT coalesce(array_agg(key), '{}') AS names,
                                        coalesce(array_agg(value), '{}') AS types
                                 FROM jsonb_each_text(nullif(details, 'null'))) c
           ORDER BY measured_at, id)",
                                      {target.id, rule.id, target.keys, target.profiled(),
                                       pg::clock_time() - change_lasts, most_sightings})) {
    Sighting& sighting = sightings.emplace_back();
    row.into(sighting.at, sighting.id);
    if (!row.get<bool>(2)) continue;
    const auto names = row.get<std::vector<std::string>>(3);
    const auto types = row.get<std::vector<std::string>>(4);
    Schema& schema = sighting.schema.emplace();
    for (std::size_t i = 0; i < names.size(); ++i) schema[names[i]] = types[i];
  }
  return sightings;
}

class SchemaJudge {
 public:
  SchemaJudge(const StoredRule& rule, Checks& checks) : rule_(rule), checks_(checks) {}

  void see(const Sighting& sighting) {
    if (!sighting.schema) {
      if (!firing("")) fire({SchemaEvent::table_dropped, "", "", ""}, sighting.at);
      return;
    }
    if (known_ || firing(""))
      checks_.report(&rule_, "", {.message = "the table exists", .measured_at = sighting.at});
    for (const SchemaChange& change :
         detectors::compare(known_.value_or(*sighting.schema), *sighting.schema)) {
      if (!rule_.rule.covers(change.column)) continue;
      if (firing(change.column) && checks_.find(&rule_, change.column)->former_type == change.after) {
        checks_.report(&rule_, change.column,
                       {.message = "column " + in_quotes(change.column) + " is as it was"});
      } else {
        fire(change, sighting.at);
      }
    }
    known_ = sighting.schema;
  }

  void start_from(const Sighting& sighting) { known_ = sighting.schema; }

  void accept_old_changes() {
    for (const std::string& column : checks_.firing_columns(rule_)) {
      if (column.empty() || checks_.find(&rule_, column)->reported_at > pg::clock_time() - change_lasts)
        continue;
      checks_.report(&rule_, column, {.message = "the change has stood for a day, and is taken as intended"});
    }
  }

 private:
  bool firing(const std::string& column) const {
    const Checks::State* state = checks_.find(&rule_, column);
    return state != nullptr && state->firing;
  }

  void fire(const SchemaChange& change, Time at) {
    const auto severity = rule_.rule.schema_severities.find(change.event);
    if (severity == rule_.rule.schema_severities.end()) return;
    const auto former_type =
        firing(change.column) ? checks_.find(&rule_, change.column)->former_type : change.before;
    checks_.report(&rule_, change.column,
                   {.severity = severity->second,
                    .message = describe(change),
                    .measured_at = at,
                    .metric = "schema",
                    .former_type = former_type});
  }

  const StoredRule& rule_;
  Checks& checks_;
  std::optional<Schema> known_;
};

}  // namespace

void judge_schema(const Target& target, const StoredRule& rule, Checks& checks) {
  const std::vector<Sighting> sightings = read_sightings(target, rule);
  SchemaJudge judge{rule, checks};
  for (const Sighting& sighting : sightings) {
    if (&sighting == &sightings.front() && sighting.schema) {
      judge.start_from(sighting);
    } else {
      judge.see(sighting);
    }
  }
  judge.accept_old_changes();
  if (sightings.empty()) return;
  const Sighting& last = sightings.back();
  pg::query(
      R"(
      INSERT INTO epicenter_internal.observer_series AS s
          (target_id, rule_id, metric, column_name, asset_keys, seen_id, measured_at, measurement_id, learning,
           message, state_lessons)
      VALUES ($1, $2, 'schema', '', $3, $5, $4, $5, false, $6, '')
      ON CONFLICT (target_id, rule_id, metric, column_name) DO UPDATE
      SET (asset_keys, measured_at, measurement_id, message) = ($3, $4, $5, $6)
      WHERE (s.measured_at, s.measurement_id) < ($4, $5))",
      {target.id, rule.id, target.keys, last.at, last.id,
       last.schema ? count_of(std::ssize(*last.schema), "column") : std::string{"the table does not exist"}});
}

}  // namespace epicenter::observers
