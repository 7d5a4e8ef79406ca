#include "observers/checks.hpp"

#include <type_traits>

#include "pg/sql.hpp"
#include "pg/transaction.hpp"

namespace epicenter::observers {
namespace {

int id_of(const StoredRule* rule) { return rule == nullptr ? 0 : rule->id; }

}  // namespace

Checks::Checks(const Target& target) : target_(target) {
  for (const pg::Row& row :
       pg::query(R"(SELECT severity IS NOT NULL, asset, former_type, reported_at, rule_id, column_name
                                         FROM epicenter_internal.observer_check WHERE target_id = $1)",
                 {target.id})) {
    State& state = states_[{row.get<int>(4), row.get<std::string>(5)}];
    row.into(state.firing, state.asset, state.former_type, state.reported_at);
  }
}

const Checks::State* Checks::find(const StoredRule* rule, const std::string& column) const {
  const auto found = states_.find({id_of(rule), column});
  return found == states_.end() ? nullptr : &found->second;
}

std::vector<std::string> Checks::firing_columns(const StoredRule& rule) const {
  std::vector<std::string> columns;
  for (const auto& [check, state] : states_) {
    if (check.first == rule.id && state.firing) columns.push_back(check.second);
  }
  return columns;
}

void Checks::report(const StoredRule* rule, const std::string& column, const Report& report,
                    bool repeat_pass) {
  const State* last = find(rule, column);
  const bool renamed = last != nullptr && last->asset != target_.alert_name;
  if (!report.severity && last != nullptr && !last->firing && !renamed && !repeat_pass) return;
  if (renamed && last->firing) {
    alerts_.push_back({rule, last->asset, column, {.message = "now reported as " + target_.alert_name}});
  }
  alerts_.push_back({rule, target_.alert_name, column, report});
  states_[{id_of(rule), column}] = {report.severity.has_value(), target_.alert_name, report.former_type,
                                    pg::clock_time()};
}

void Checks::send() {
  if (alerts_.empty()) return;
  const auto each = [&](auto read) {
    std::vector<std::invoke_result_t<decltype(read), const Alert&>> values;
    values.reserve(alerts_.size());
    for (const Alert& alert : alerts_) values.push_back(read(alert));
    return values;
  };
  const auto reported = [&](auto Report::*field) {
    return each([&](const Alert& alert) { return alert.report.*field; });
  };
  // Alerts are dated by the run, not the measurement, so that a check's reports keep their order.
  pg::query(R"(
      WITH report AS (
          SELECT *, $2 || ':' || coalesce(r.name, 'run') AS monitor, coalesce(r.kind, 'technical_error') AS alert_kind
          FROM unnest($4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16) WITH ORDINALITY
               a (rule_id, asset, column_name, severity, message, measured_at, metric, confidence, value, expected,
                  low, high, former_type, place)
          LEFT JOIN epicenter_internal.observer_rule r ON r.id = a.rule_id),
      remembered AS (
          INSERT INTO epicenter_internal.observer_check
          SELECT DISTINCT ON (rule_id, column_name)
                 $1, rule_id, column_name, asset, monitor, alert_kind, severity, message, former_type, $3
          FROM report ORDER BY rule_id, column_name, place DESC
          ON CONFLICT (target_id, rule_id, column_name) DO UPDATE
          SET (asset, severity, message, former_type, reported_at) =
              (excluded.asset, excluded.severity, excluded.message, excluded.former_type, $3)),
      sent AS (
          INSERT INTO epicenter.alerts
              (asset, monitor, column_name, kind, status, severity, confidence, message, details, occurred_at, source)
          SELECT asset, monitor, nullif(column_name, ''), alert_kind,
                 CASE WHEN severity IS NULL THEN 'cleared' ELSE 'firing' END, coalesce(severity, 'info'),
                 confidence, message,
                 jsonb_strip_nulls(jsonb_build_object(
                     'observer', $2, 'rule', name, 'metric', nullif(metric, ''), 'measured_at', measured_at,
                     'value', value, 'expected', expected, 'low', low, 'high', high)),
                 $3, 'observers'
          FROM report ORDER BY place
          RETURNING id, status, (details ->> 'measured_at')::timestamptz AS measured_at)
      INSERT INTO epicenter_internal.observer_alert
      SELECT id, measured_at FROM sent WHERE status = 'firing' AND measured_at IS NOT NULL)",
            {target_.id, target_.observer, pg::clock_time(),
             each([](const Alert& alert) { return id_of(alert.rule); }),
             each([](const Alert& alert) { return alert.asset; }),
             each([](const Alert& alert) { return alert.column; }), each([](const Alert& alert) {
               const auto severity = alert.report.severity;
               return severity ? std::optional{alerts::severity_name(*severity)} : std::nullopt;
             }),
             reported(&Report::message), reported(&Report::measured_at), reported(&Report::metric),
             reported(&Report::confidence), reported(&Report::value), reported(&Report::expected),
             reported(&Report::low), reported(&Report::high), reported(&Report::former_type)});
  alerts_.clear();
}

}  // namespace epicenter::observers
