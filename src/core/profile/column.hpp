// A column's statistics, gathered a value at a time.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "core/profile/value_counts.hpp"

namespace epicenter::profile {

// A value of any type, reduced to what a profile needs.
struct Cell {
  enum class Type : std::uint8_t { null, number, time, text, other };

  Type type = Type::null;
  std::uint64_t hash = 0;  // equal for equal values
  double number = 0;       // the number, the seconds since 1970, or the characters of text
};

// How a column's values are spread.
struct Distribution {
  std::vector<std::int64_t> hashes;  // of the commonest values
  std::vector<double> shares;
  bool complete = false;          // these few values make up the whole column
  std::vector<double> quantiles;  // of numbers
};

// How much of the column has moved, in percentage points. Between complete distributions it is the share
// of rows that would have to change value. Otherwise it is the largest change in one value's share, or in
// the share of numbers below some point.
double distance(const Distribution& before, const Distribution& after);

struct Statistic {
  std::string_view metric;
  double value;
  double margin = 0;  // it can change by this much through the luck of which rows there are
  bool raw = false;   // it is, or may give away, a value of the column
};

class Column {
 public:
  // Memory is shared among this many columns.
  explicit Column(std::size_t columns);

  void add(const Cell& cell);

  // None for no rows. NaN and infinities count as values, but stay out of min, max, mean and stddev.
  std::vector<Statistic> statistics() const;
  Distribution distribution() const;
  // The margin of a distance from this distribution.
  double distance_margin() const;

 private:
  void add_number(double number);

  ValueCounts counts_;
  Cell::Type type_ = Cell::Type::null;
  std::int64_t rows_ = 0;
  std::int64_t present_ = 0;
  std::int64_t finite_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
  // Sums are of differences from the first number, which keeps a small spread around a large mean exact.
  double first_ = 0;
  long double sum_ = 0;
  long double squares_ = 0;
  long double cubes_ = 0;
  long double fourths_ = 0;
  std::vector<double> reservoir_;
};

}  // namespace epicenter::profile
