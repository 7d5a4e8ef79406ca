#include "observers/history.hpp"

#include <algorithm>
#include <map>

#include "core/detectors/wording.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"

namespace epicenter::observers {
namespace {

using detectors::Finding;
using detectors::Lesson;
using detectors::Measurement;

// A series is relearned from at most this many measurements: 30 weeks of hourly ones.
constexpr int most_replayed = 5000;
// Replaying this many is cheaper than saving the detector after each.
constexpr std::size_t save_interval = 24;

// A measurement's place in its series.
using Place = std::pair<Time, std::int64_t>;
constexpr Place before_all{Time::min(), 0};

struct Spell {
  bool accepted = false;
  std::string column;
  Time first;
  Time last;
};

struct Known {
  Place judged = before_all;
  std::optional<Place> saved;
  std::string saved_lessons;
  std::int64_t seen_id = 0;
  std::optional<Report> finding;
  std::optional<Time> earliest_new;  // among the measurements that have arrived since
  std::optional<Time> latest_new;
};

Report to_report(const Finding& finding, const detectors::Rule& rule, const detectors::Metric& metric,
                 const std::string& column) {
  Report report{.severity = finding.severity,
                .message = describe(finding, rule, metric, column),
                .measured_at = finding.at,
                .metric = std::string{metric.name}};
  if (!finding.concealed) report.value = finding.value;
  if (finding.verdict.learning) return report;
  if (!rule.by_threshold()) report.confidence = finding.verdict.confidence;
  if (finding.concealed) return report;
  report.expected = finding.verdict.expected;
  report.low = finding.verdict.low;
  report.high = finding.verdict.high;
  return report;
}

class History {
 public:
  History(const Target& target, const StoredRule& rule) : target_(target), rule_(rule) {}

  std::vector<SeriesNews> advance(std::optional<Time> profiled_at) {
    load_known();
    find_arrivals();
    load_spells();
    std::vector<SeriesNews> all;
    for (const auto& [key, known] : known_) {
      const auto& [metric, column] = key;
      if (!rule_.rule.covers(column)) continue;
      SeriesNews news{.column = column, .before = known.finding, .learning = !known.finding};
      // Its column was dropped, or holds nothing to measure.
      if (std::max(known.latest_new, std::optional{known.judged.first}) < profiled_at) {
        retire(metric, column);
        continue;
      }
      if (known.earliest_new) catch_up(detectors::find_metric(metric), known, news);
      all.push_back(std::move(news));
    }
    return all;
  }

 private:
  void load_known() {
    // A row can commit after one with a greater id, so each series is also asked for rows past its last.
    for (const pg::Row& row : pg::query(R"(
             SELECT measured_at, measurement_id, state_lessons, seen_id,
                    (SELECT min(next.measured_at) FROM unnest($3) key, LATERAL (
                         SELECT m.measured_at FROM epicenter_internal.measurements_of($1, key, $4) m
                         WHERE m.metric = s.metric AND m.column_name = s.column_name
                           AND (m.measured_at, m.id) > (s.measured_at, s.measurement_id)
                           AND m.value > '-infinity' AND m.value < 'infinity'
                         ORDER BY m.measured_at LIMIT 1) next),
                    metric, column_name, state_at, state_id, asset_keys = $3 AS same_keys, learning,
                    severity, confidence, value, expected, low, high, message
             FROM epicenter_internal.observer_series s WHERE target_id = $1 AND rule_id = $2)",
                                        {target_.id, rule_.id, target_.keys, target_.profiled()})) {
      Known& known = known_[{row["metric"].as<std::string>(), row["column_name"].as<std::string>()}];
      row.into(known.judged.first, known.judged.second, known.saved_lessons, known.seen_id,
               known.earliest_new);
      if (!row["state_at"].null() && row["same_keys"].as<bool>()) {
        known.saved = {row["state_at"].as<Time>(), row["state_id"].as<std::int64_t>()};
      }
      if (row["learning"].as<bool>()) continue;
      const auto number = [&](std::string_view name) { return row[name].as<std::optional<double>>(); };
      known.finding = {.message = row["message"].as<std::string>(),
                       .measured_at = known.judged.first,
                       .metric = row["metric"].as<std::string>(),
                       .confidence = number("confidence"),
                       .value = number("value"),
                       .expected = number("expected"),
                       .low = number("low"),
                       .high = number("high")};
      if (!row["severity"].null()) known.finding->severity = alerts::parse_severity(row["severity"].text());
    }
  }

  // Finds new series, and rows that were filled in behind the last.
  void find_arrivals() {
    for (const auto& [key, known] : known_) seen_id_ = std::max(seen_id_, known.seen_id);
    // Its best plan depends on how few rows lie past the id.
    for (const pg::Row& row :
         pg::query_once(R"(
             SELECT m.metric, m.column_name, min(m.measured_at), max(m.id), max(m.measured_at)
             FROM unnest($2) key,
                  LATERAL (SELECT * FROM epicenter_internal.measurements_of($1, key, $3) WHERE id > $4 OFFSET 0) m
             WHERE m.metric = ANY ($5) AND m.value > '-infinity' AND m.value < 'infinity' GROUP BY 1, 2)",
                        {target_.id, target_.keys, target_.profiled(), seen_id_, rule_.rule.metrics})) {
      Known& known = known_[{row.get<std::string>(0), row.get<std::string>(1)}];
      known.earliest_new = std::min(known.earliest_new.value_or(Time::max()), row.get<Time>(2));
      known.latest_new = row.get<Time>(4);
      seen_id_ = std::max(seen_id_, row.get<std::int64_t>(3));
    }
  }

  void load_spells() {
    for (const pg::Row& row : pg::query("SELECT * FROM epicenter_internal.observer_lessons($1, $2, $3)",
                                        {target_.names, kind_name(rule_.rule.kind), rule_.monitor})) {
      Spell& spell = spells_.emplace_back();
      row.into(spell.accepted, spell.column, spell.first, spell.last);
    }
  }

  static bool concerns(const Spell& spell, const std::string& column) {
    return spell.column.empty() || spell.column == column;
  }

  Lesson lesson_at(Time at, const std::string& column) const {
    Lesson lesson = Lesson::judge;
    for (const Spell& spell : spells_) {
      if (at < spell.first || at > spell.last || !concerns(spell, column)) continue;
      if (spell.accepted) return Lesson::accept;
      lesson = Lesson::ignore;
    }
    return lesson;
  }

  // Stands for the lessons that a detector saved at `until` has had. If they change, it must start again.
  std::string lessons_up_to(Time until, const std::string& column) const {
    std::string text;
    for (const Spell& spell : spells_) {
      if (spell.first > until || !concerns(spell, column)) continue;
      text += (spell.accepted ? "+" : "-") + std::to_string(spell.first.time_since_epoch().count()) + " " +
              std::to_string(std::min(spell.last, until).time_since_epoch().count());
    }
    return std::to_string(std::hash<std::string>{}(text));
  }

  // Loads the saved detector if it still holds, and returns the place that it has reached.
  Place resume(detectors::Series& series, std::string_view metric, const std::string& column,
               const Known& known) const {
    if (!known.saved || known.earliest_new < known.saved->first) return before_all;
    if (known.saved_lessons != lessons_up_to(known.saved->first, column)) return before_all;
    const pg::Result saved = pg::query(R"(
        SELECT encode(state, 'hex') FROM epicenter_internal.observer_series
        WHERE target_id = $1 AND rule_id = $2 AND metric = $3 AND column_name = $4)",
                                       {target_.id, rule_.id, metric, column});
    return !saved.empty() && series.load(saved[0][0].text()) ? *known.saved : before_all;
  }

  std::vector<std::pair<Place, Measurement>> read_after(const Place& start, std::string_view metric,
                                                        const std::string& column) const {
    std::vector<std::pair<Place, Measurement>> found;
    for (const pg::Row& row : pg::query(R"(
             SELECT measured_at, value, (measured_at AT TIME ZONE $8) - (measured_at AT TIME ZONE 'UTC'),
                    sample_percent, visible_to IS NOT NULL, margin, id
             FROM (SELECT m.* FROM unnest($2) key, LATERAL (
                       SELECT * FROM epicenter_internal.measurements_of($1, key, $3)
                       WHERE metric = $4 AND column_name = $5 AND (measured_at, id) > ($6, $7)
                         AND value > '-infinity' AND value < 'infinity'
                       ORDER BY measured_at DESC, id DESC LIMIT $9) m
                   ORDER BY measured_at DESC, id DESC LIMIT $9) latest
             ORDER BY measured_at, id)",
                                        {target_.id, target_.keys, target_.profiled(), metric, column,
                                         start.first, start.second, target_.time_zone, most_replayed})) {
      Measurement next;
      detectors::Point& point = next.point;
      row.into(point.at, point.value, point.utc_offset, next.sample_percent, next.raw, next.margin);
      point.lesson = lesson_at(point.at, column);
      // A report that was sent twice is one measurement.
      if (!found.empty() && found.back().first.first == point.at &&
          found.back().second.point.value == point.value)
        found.pop_back();
      found.push_back({{point.at, row.get<std::int64_t>(6)}, next});
    }
    return found;
  }

  void catch_up(const detectors::Metric& metric, const Known& known, SeriesNews& news) {
    detectors::Series series{rule_.rule, metric};
    const Place start = resume(series, metric.name, news.column, known);
    const auto measurements = read_after(start, metric.name, news.column);
    if (measurements.empty()) return;
    const Place last = measurements.back().first;
    Report latest;
    std::optional<std::string> state;
    for (const auto& [place, measurement] : measurements) {
      pg::check_interrupts();
      // The detector is saved before its latest measurement, which may yet be sent again or taught.
      if (place == last && (start != known.saved || measurements.size() > save_interval))
        state = series.save();
      Finding finding = series.observe(measurement);
      const bool is_news = place > known.judged && known.judged != before_all;
      if (!is_news && place != last) continue;
      if (measurement.point.lesson == Lesson::accept) finding.severity.reset();
      latest = to_report(finding, rule_.rule, metric, news.column);
      news.learning = finding.verdict.learning;
      if (!news.learning) news.findings.push_back(latest);
    }
    store(metric.name, news, latest, last);
    if (state)
      save(metric.name, news.column, *state,
           measurements.size() > 1 ? measurements.rbegin()[1].first : before_all);
  }

  void store(std::string_view metric, const SeriesNews& news, const Report& latest,
             const Place& place) const {
    pg::query(R"(
        INSERT INTO epicenter_internal.observer_series
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, NULL, NULL, NULL, '')
        ON CONFLICT (target_id, rule_id, metric, column_name) DO UPDATE
        SET (asset_keys, seen_id, measured_at, measurement_id, learning, severity, confidence, value, expected,
             low, high, message) = ($5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16))",
              {target_.id, rule_.id, metric, news.column, target_.keys, seen_id_, place.first, place.second,
               news.learning, pg::or_null(latest.severity ? alerts::severity_name(*latest.severity) : ""),
               latest.confidence, latest.value, latest.expected, latest.low, latest.high, latest.message});
  }

  void save(std::string_view metric, const std::string& column, const std::string& state,
            const Place& place) const {
    pg::query(R"(
        UPDATE epicenter_internal.observer_series
        SET state = decode($5, 'hex'), state_at = $6, state_id = $7, state_lessons = $8
        WHERE target_id = $1 AND rule_id = $2 AND metric = $3 AND column_name = $4)",
              {target_.id, rule_.id, metric, column, state, place.first, place.second,
               lessons_up_to(place.first, column)});
  }

  void retire(const std::string& metric, const std::string& column) const {
    pg::query(R"(DELETE FROM epicenter_internal.observer_series
                 WHERE target_id = $1 AND rule_id = $2 AND metric = $3 AND column_name = $4)",
              {target_.id, rule_.id, metric, column});
  }

  const Target& target_;
  const StoredRule& rule_;
  std::map<std::pair<std::string, std::string>, Known> known_;
  std::vector<Spell> spells_;
  std::int64_t seen_id_ = 0;
};

}  // namespace

std::vector<SeriesNews> advance_series(const Target& target, const StoredRule& rule,
                                       std::optional<Time> profiled_at) {
  return History{target, rule}.advance(profiled_at);
}

}  // namespace epicenter::observers
