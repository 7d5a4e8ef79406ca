#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/base/text.hpp"
#include "core/names/names.hpp"
#include "observers/history.hpp"
#include "observers/judge.hpp"
#include "pg/transaction.hpp"

namespace epicenter::observers {
namespace {

// A column is one check, so it reports its worst metric and names the others that fire.
Report combine(std::vector<Report> findings) {
  std::ranges::stable_sort(findings, std::greater{}, [](const Report& finding) {
    return std::pair{finding.severity, std::round(finding.confidence.value_or(0))};
  });
  Report worst = findings.front();
  std::vector<std::string> others;
  for (const Report& finding : findings) {
    if (finding.severity && &finding != &findings.front()) others.push_back(finding.metric);
    worst.measured_at = std::max(worst.measured_at, finding.measured_at);
  }
  if (!others.empty()) worst.message += "; " + list_in_words(others) + " moved too";
  return worst;
}

// The check's state at each time that any of its series has news, or as it stands if none has.
std::vector<Report> course_of(const std::vector<const SeriesNews*>& series) {
  std::set<Time> times;
  for (const SeriesNews* one : series) {
    for (const Report& finding : one->findings) times.insert(finding.measured_at.value_or(Time{}));
  }
  if (times.empty()) times.insert(Time::max());
  std::vector<Report> course;
  for (const Time time : times) {
    std::vector<Report> findings;
    for (const SeriesNews* one : series) {
      const auto later =
          std::ranges::upper_bound(one->findings, std::optional{time}, {}, &Report::measured_at);
      if (later != one->findings.begin()) {
        findings.push_back(*std::prev(later));
      } else if (one->before && !one->learning) {
        findings.push_back(*one->before);
      }
    }
    if (!findings.empty()) course.push_back(combine(std::move(findings)));
  }
  return course;
}

void report_column(const Target& target, const StoredRule& rule, const std::vector<const SeriesNews*>& series,
                   Checks& checks) {
  const std::string& column = series.front()->column;
  const auto firing = [&] {
    const Checks::State* state = checks.find(&rule, column);
    return state != nullptr && state->firing;
  };
  const bool news = std::ranges::any_of(series, [](const SeriesNews* one) { return !one->findings.empty(); });
  const Time now = pg::clock_time();
  const std::vector<Report> course = course_of(series);
  if (course.empty() && firing()) checks.report(&rule, column, {.message = "learning afresh"});
  for (const Report& report : course) {
    const bool latest = &report == &course.back();
    const bool changed = report.severity.has_value() != firing();
    // A fault that came and went between runs is reported, but not one from a backfill of last month.
    const bool recent = report.measured_at > now - std::max<Duration>(2 * target.every, std::chrono::days{1});
    if (latest ? !(news || changed) : !(changed && recent)) continue;
    // A passing freshness check is evidence against its table being the cause of others' staleness.
    const bool evidence =
        rule.rule.kind == detectors::Kind::freshness && report.measured_at > now - target.every;
    checks.report(&rule, column, report, evidence);
  }
}

}  // namespace

void judge_metrics(const Target& target, const StoredRule& rule, std::optional<Time> profiled_at,
                   Checks& checks) {
  const std::vector<SeriesNews> all = advance_series(target, rule, profiled_at);
  // Columns that differ only in case are one check to an incident, so they are one here.
  std::map<std::string, std::vector<const SeriesNews*>> columns;
  for (const SeriesNews& series : all) columns[names::column_key(series.column)].push_back(&series);
  for (const std::string& column : checks.firing_columns(rule)) {
    const auto found = columns.find(names::column_key(column));
    if (found != columns.end() && found->second.front()->column == column) continue;
    checks.report(&rule, column, {.message = "no longer measured"});
  }
  for (const auto& [key, series] : columns) report_column(target, rule, series, checks);
}

}  // namespace epicenter::observers
