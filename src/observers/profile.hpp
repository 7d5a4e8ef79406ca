// Measuring a table: one scan, as the observer's owner, serves all its columns and rules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/profile/column.hpp"
#include "observers/target.hpp"

namespace epicenter::observers {

struct ColumnProfile {
  std::string name;
  std::vector<profile::Statistic> statistics;
  profile::Distribution distribution;
  double distance_margin = 0;
};

struct Profile {
  Time at;
  std::optional<std::string> schema;  // JSON, and 'null' if the table has gone; nothing if it is unknown
  std::optional<std::string> error;   // with no value from the table in it. If set, the rest is empty.
  double rows = 0;
  std::optional<Time> newest;    // of the time column
  std::int64_t fingerprint = 0;  // both of its halves change when the rows do
  std::vector<ColumnProfile> columns;
  std::optional<double> sample_percent;
  bool rows_estimated = false;
};

Profile profile_table(const Target& target);

}  // namespace epicenter::observers
