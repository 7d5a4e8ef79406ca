// What observers measure, and which kind of rule judges it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace epicenter::detectors {

enum class Kind : std::uint8_t { freshness, volume, data_drift, schema_drift };

// What a change in a metric is counted in.
enum class Change : std::uint8_t { none, percent, points, characters };

struct Metric {
  std::string_view name;
  Kind kind;
  Change change = Change::none;
  double significance = 0;  // the least change that matters, unless the rule says otherwise
  bool raw = false;         // it is always a value of the column

  // It is itself a change since the run before, so only a large one is a fault.
  bool is_distance() const { return name == "distribution"; }
  bool per_column() const { return kind == Kind::data_drift; }
};

inline constexpr std::array<Metric, 12> metrics{{
    {"freshness", Kind::freshness},
    {"row_count", Kind::volume, Change::percent},
    {"rows_written", Kind::volume, Change::percent},
    {"completeness", Kind::data_drift, Change::points, 1},
    {"distinct_count", Kind::data_drift, Change::percent, 10},
    {"min", Kind::data_drift, Change::percent, 25, true},
    {"max", Kind::data_drift, Change::percent, 25, true},
    {"mean", Kind::data_drift, Change::percent, 10},
    {"stddev", Kind::data_drift, Change::percent, 25},
    {"text_length", Kind::data_drift, Change::characters, 1},
    {"distribution", Kind::data_drift, Change::points, 4},
    {"schema", Kind::schema_drift},
}};

std::string_view kind_name(Kind kind);

// Both take any case, and throw an Error that lists the valid names.
Kind find_kind(std::string_view name);
const Metric& find_metric(std::string_view name);

}  // namespace epicenter::detectors
