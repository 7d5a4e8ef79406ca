// Measurements that users and imports insert.
#include <array>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/detectors/metrics.hpp"
#include "core/detectors/wording.hpp"
#include "core/names/names.hpp"
#include "pg/call.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"

namespace epicenter::observers {
namespace {

using detectors::Kind;
using detectors::Metric;

constexpr std::size_t max_column_bytes = 500;
constexpr std::array<std::pair<std::string_view, std::size_t>, 3> size_limits{
    {{"column_name", max_column_bytes}, {"source", names::max_name_bytes}, {"details", 1'048'576}}};

void check_column(const Metric& metric, std::string_view column) {
  if (metric.per_column() == column.empty()) {
    throw Error(sqlstate::invalid_value, "metric " + in_quotes(metric.name) +
                                             (column.empty() ? " needs a" : " takes no") + " column_name");
  }
}

void check_sizes(const pg::Row& row) {
  for (const auto& [column, limit] : size_limits) {
    if (row[column].bytes() <= limit) continue;
    throw Error(sqlstate::limit_exceeded, std::string{column} + " is longer than the limit of " +
                                              count_of(static_cast<std::int64_t>(limit), "byte"));
  }
}

// A row from the future would stay the latest, and hide every real one until its day came.
void check_time(Time measured_at) {
  if (in_years_1_to_9999(measured_at) && measured_at <= pg::clock_time() + std::chrono::days{1}) return;
  throw Error(sqlstate::invalid_value, "measured_at is before the year 1, or more than a day ahead", {},
              "Give the time at which the value was measured.");
}

void check_value(const Metric& metric, std::optional<double> value) {
  const bool percent = metric.change == detectors::Change::points;
  if (!percent || !value || !(*value < 0 || *value > 100)) return;
  throw Error(
      sqlstate::invalid_value,
      "value " + detectors::format_number(*value) + " is out of range for metric " + in_quotes(metric.name),
      {}, "It is a percentage, from 0 to 100.");
}

void check_schema(std::optional<std::string_view> details) {
  const auto sound = pg::query(R"(
      SELECT CASE jsonb_typeof($1::jsonb)
             WHEN 'object' THEN NOT EXISTS (SELECT FROM jsonb_each($1::jsonb) WHERE jsonb_typeof(value) <> 'string'
                                            OR octet_length(btrim(key)) NOT BETWEEN 1 AND $2)
                                AND (SELECT count(*) FROM jsonb_object_keys($1::jsonb)) <= 10000
             WHEN 'null' THEN true ELSE false END)",
                               {details, max_column_bytes});
  if (sound.value<bool>()) return;
  throw Error(sqlstate::invalid_value, "metric \"schema\" needs the table's columns in details",
              "It takes up to 10,000 columns, with names of 1 to 500 bytes.",
              R"(Give an object such as '{"id": "bigint", "note": "text"}', or 'null' for a dropped table.)");
}

}  // namespace

EPICENTER_FUNCTION(measurement_key)(pg::Call& call) { call.returns(names::key(call.text(0))); }

// Checks and stores one row inserted into the view.
EPICENTER_FUNCTION(report_measurement)(pg::Call& call) {
  const pg::Row row = pg::Trigger{call}.new_row();
  check_sizes(row);
  const std::string asset = names::checked_display(row["asset"].text(), "asset");
  const Metric& metric = detectors::find_metric(row["metric"].text());
  const std::string column = names::column_display(row["column_name"].text());
  const auto value = row["value"].as<std::optional<double>>();
  const Time measured_at = row["measured_at"].as<std::optional<Time>>().value_or(pg::clock_time());
  const auto details = row["details"].as<std::optional<std::string_view>>();
  check_column(metric, column);
  check_time(measured_at);
  check_value(metric, value);
  if (metric.kind == Kind::schema_drift) check_schema(details);
  pg::query(R"(INSERT INTO epicenter_internal.measurement
                   (asset, metric, column_name, value, measured_at, details, source, visible_to)
               VALUES ($1, $2, $3, $4, $5, $6::jsonb, $7, $8))",
            {asset, metric.name, column, value, measured_at, details, pg::or_null(row["source"].text()),
             pg::or_null(metric.raw ? "epicenter_admin" : "")});
}

}  // namespace epicenter::observers
