#include "core/profile/column.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace epicenter::profile {
namespace {

constexpr std::size_t listed_values = 64;
constexpr std::size_t quantile_count = 200;
constexpr std::size_t reservoir_size = 8192;
// With fewer distinct values than this, a mean or a deviation can give one away.
constexpr double enough_to_hide = 5;

// A margin is this many standard errors.
constexpr double errors_in_margin = 4;

// The greatest gap between two step functions (Kolmogorov and Smirnov).
double greatest_gap(const std::vector<double>& before, const std::vector<double>& after) {
  if (before.empty() || after.empty()) return 0;
  const auto share_up_to = [](const std::vector<double>& sorted, double value) {
    return static_cast<double>(std::ranges::upper_bound(sorted, value) - sorted.begin()) /
           static_cast<double>(sorted.size());
  };
  double gap = 0;
  for (const auto* points : {&before, &after}) {
    for (const double value : *points)
      gap = std::max(gap, std::abs(share_up_to(before, value) - share_up_to(after, value)));
  }
  return gap;
}

}  // namespace

double distance(const Distribution& before, const Distribution& after) {
  std::map<std::int64_t, double> changes;
  for (std::size_t i = 0; i < before.hashes.size(); ++i) changes[before.hashes[i]] -= before.shares.at(i);
  for (std::size_t i = 0; i < after.hashes.size(); ++i) changes[after.hashes[i]] += after.shares.at(i);
  double total = 0;
  double largest = 0;
  for (const auto& [hash, change] : changes) {
    total += std::abs(change);
    largest = std::max(largest, std::abs(change));
  }
  if (before.complete && after.complete) return std::min(50 * total, 100.0);
  return 100 * std::max(largest, greatest_gap(before.quantiles, after.quantiles));
}

// At most 2 MB a column, and 64 MB or so in all.
Column::Column(std::size_t columns)
    : counts_(std::clamp<std::size_t>(1'000'000 / std::max<std::size_t>(columns, 1), 1000, 50'000)) {}

void Column::add(const Cell& cell) {
  ++rows_;
  if (cell.type == Cell::Type::null) return;
  type_ = cell.type;
  ++present_;
  counts_.add(cell.hash);
  if (cell.type != Cell::Type::other && std::isfinite(cell.number)) add_number(cell.number);
}

void Column::add_number(double number) {
  if (finite_++ == 0) first_ = number;
  min_ = std::min(min_, number);
  max_ = std::max(max_, number);
  const long double offset = static_cast<long double>(number) - first_;
  sum_ += offset;
  if (type_ != Cell::Type::number) return;
  const long double square = offset * offset;
  squares_ += square;
  cubes_ += square * offset;
  fourths_ += square * square;
  if (reservoir_.size() < reservoir_size) return reservoir_.push_back(number);
  // The same rows are drawn on every run, so an unchanged table has an unchanged distribution.
  const double draw = static_cast<double>(mix(finite_) >> 11U) * 0x1p-53 * static_cast<double>(finite_);
  if (draw < reservoir_size) reservoir_[static_cast<std::size_t>(draw)] = number;
}

std::vector<Statistic> Column::statistics() const {
  if (rows_ == 0) return {};
  const auto rows = static_cast<double>(rows_);
  const auto present = static_cast<double>(present_);
  const double distinct = std::min(counts_.distinct(), present);
  const double completeness_error = std::sqrt(present * (rows - present) / rows) / rows;
  std::vector<Statistic> found{
      {"completeness", 100 * present / rows, 100 * errors_in_margin * completeness_error},
      {"distinct_count", distinct}};
  if (finite_ == 0) return found;
  const long double offset = sum_ / finite_;
  const auto mean = static_cast<double>(first_ + offset);
  if (type_ == Cell::Type::text) {
    found.push_back({"text_length", mean, (max_ - min_) / std::sqrt(present)});
    return found;
  }
  // A growing table sets new records all the time. One counts if it makes up most of the range.
  const double record_margin = 0.8 * max_ - 0.8 * min_;
  found.push_back({"min", min_, record_margin, true});
  found.push_back({"max", max_, record_margin, true});
  if (type_ == Cell::Type::time) return found;
  const bool few = distinct < enough_to_hide;
  const long double variance = std::max(squares_ / finite_ - offset * offset, 0.0L);
  found.push_back({"mean", mean, static_cast<double>(errors_in_margin * std::sqrt(variance / finite_)), few});
  if (finite_ == 1) return found;
  // With a heavy tail, a single row can move the deviation.
  const long double fourth_moment =
      (fourths_ - 4 * offset * cubes_ + 6 * offset * offset * squares_) / finite_ - 3 * std::pow(offset, 4);
  const long double error =
      variance == 0 ? 0 : std::sqrt(std::max(fourth_moment / variance - variance, 0.0L) / finite_) / 2;
  found.push_back({"stddev", static_cast<double>(std::sqrt(variance * finite_ / (finite_ - 1))),
                   static_cast<double>(errors_in_margin * error), few && variance > 0});
  return found;
}

double Column::distance_margin() const {
  return 250 / std::sqrt(std::max(static_cast<double>(present_), 1.0));
}

Distribution Column::distribution() const {
  Distribution spread;
  const double distinct = counts_.distinct();
  // A few rows that are all different are not categories.
  spread.complete = distinct <= listed_values && static_cast<double>(present_) >= 4 * distinct;
  for (const auto& [hash, count] : counts_.commonest(listed_values)) {
    spread.hashes.push_back(static_cast<std::int64_t>(hash));
    spread.shares.push_back(static_cast<double>(count) / static_cast<double>(present_));
  }
  std::vector<double> sorted = reservoir_;
  std::ranges::sort(sorted);
  for (std::size_t i = 0; i < quantile_count && !sorted.empty(); ++i) {
    spread.quantiles.push_back(sorted[(2 * i + 1) * sorted.size() / (2 * quantile_count)]);
  }
  return spread;
}

}  // namespace epicenter::profile
