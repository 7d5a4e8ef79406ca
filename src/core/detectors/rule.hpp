// A rule's options, read and checked.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/alerts/alert.hpp"
#include "core/base/time.hpp"
#include "core/detectors/metrics.hpp"
#include "core/detectors/verdict.hpp"

namespace epicenter::detectors {

// One key of the options' JSON object.
struct Option {
  enum class Form : std::uint8_t { scalar, list, object };

  std::string name;
  Form form = Form::scalar;
  std::vector<std::string> values;
  std::vector<std::string> keys;  // of an object, beside its values
};

enum class Direction : std::uint8_t { both, up, down };
enum class SchemaEvent : std::uint8_t { table_dropped, column_added, column_dropped, column_retyped };

inline constexpr int most_baseline_runs = 365;

struct Rule {
  Kind kind = Kind::volume;
  // By the metric's name. A rule with none is in confidence mode. Freshness is in seconds.
  std::map<std::string_view, double> thresholds;
  std::map<std::string_view, double> significances;
  double warning = default_warning;
  double critical = default_critical;
  Direction direction = Direction::both;
  bool in_rows = false;  // a volume threshold is, not in percent
  int baseline_runs = 1;
  std::string time_column;
  std::vector<std::string> columns;  // none means all
  std::vector<std::string> excluded_columns;
  std::vector<std::string_view> metrics;  // those that it judges
  std::map<SchemaEvent, alerts::Severity> schema_severities{
      {SchemaEvent::table_dropped, alerts::Severity::critical},
      {SchemaEvent::column_added, alerts::Severity::warning},
      {SchemaEvent::column_dropped, alerts::Severity::critical},
      {SchemaEvent::column_retyped, alerts::Severity::warning}};
  bool band_reverted = false;  // it was 100 to 100

  bool by_threshold() const { return !thresholds.empty(); }
  bool covers(std::string_view column) const;
  double significance(const Metric& metric) const;
};

// Throws an Error that names the option and what it takes. `read_interval` gives nothing for bad text.
Rule parse_rule(Kind kind, const std::vector<Option>& options,
                const std::function<std::optional<Duration>(std::string_view)>& read_interval);

}  // namespace epicenter::detectors
