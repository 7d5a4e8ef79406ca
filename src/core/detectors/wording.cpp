#include "core/detectors/wording.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/base/text.hpp"

namespace epicenter::detectors {
namespace {

std::string tenths(double value) { return format_number(std::round(value * 10) / 10); }

std::string in_units(double value, const Metric& metric) {
  if (metric.kind == Kind::freshness) {
    // Whole hours or days would often make an age look the same as its limit.
    const double hours = value / 3600;
    if (hours >= 2) return hours < 72 ? tenths(hours) + " hours" : tenths(hours / 24) + " days";
    return format_duration(std::chrono::seconds{std::llround(std::max(value, 0.0))});
  }
  if (metric.is_distance()) return format_number(value) + " points";
  return format_number(value) + (metric.change == Change::points ? "%" : "");
}

std::string expected_range(const Finding& finding, const Rule& rule, const Metric& metric) {
  double low = finding.verdict.low;
  double high = finding.verdict.high;
  if (metric.name.ends_with("_count")) {
    low = std::max(std::ceil(low), 0.0);
    high = std::max(std::floor(high), low);
  } else if (metric.change == Change::points) {
    low = std::max(low, 0.0);
    high = std::min(high, 100.0);
  }
  if (metric.kind == Kind::freshness || metric.is_distance() || rule.direction == Direction::up) {
    return "at most " + in_units(high, metric);
  }
  if (rule.direction == Direction::down) return "at least " + in_units(low, metric);
  return in_units(low, metric) + " to " + in_units(high, metric);
}

// How far out it is, which gives away neither the value nor the range.
std::string concealed_position(const Finding& finding) {
  if (!finding.severity) return "as expected";
  const double expected = finding.verdict.expected;
  const double percent = 100 * std::abs(finding.value / expected - 1);
  const std::string side = finding.value > expected ? "above" : "below";
  if (!std::isfinite(percent)) return side + " its expected range";
  // Two digits are too few to work a value out from another that is known.
  const double step = std::pow(10, std::floor(std::log10(std::max(percent, 1e-9))) - 1);
  return "about " + format_number(std::round(percent / step) * step) + "% " + side + " its expected value";
}

std::string grounds(const Finding& finding, const Rule& rule, const Metric& metric) {
  if (!rule.by_threshold()) return "confidence " + tenths(finding.verdict.confidence);
  if (metric.kind == Kind::freshness || metric.is_distance()) return "threshold";
  const std::string unit = rule.in_rows                       ? " rows"
                           : metric.change == Change::percent ? "%"
                           : metric.change == Change::points  ? " points"
                                                              : " characters";
  return "threshold: " + format_number(rule.thresholds.at(metric.name)) + unit + " from " +
         (rule.baseline_runs == 1 ? "the last run" : "the average of " + count_of(rule.baseline_runs, "run"));
}

}  // namespace

std::string format_number(double value) {
  std::array<char, 32> digits{};
  const bool whole = std::abs(value) >= 999.95 && std::abs(value) < 1e15;
  const auto end =
      whole ? std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, 0)
            : std::to_chars(digits.begin(), digits.end(), value + 0.0, std::chars_format::general, 4);
  std::string text{digits.data(), end.ptr};
  for (auto at = std::ssize(text) - 3; whole && at > (value < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

std::string describe(const Finding& finding, const Rule& rule, const Metric& metric,
                     std::string_view column) {
  std::string text{metric.name};
  if (!column.empty()) text += " of " + in_quotes(column);
  if (metric.kind == Kind::freshness) {
    text = "last updated " + in_units(finding.value, metric) + " ago";
  } else if (finding.concealed) {
    text += " is " + (finding.verdict.learning ? "not shown" : concealed_position(finding));
  } else {
    text += (metric.is_distance() ? " moved by " : " is ") + in_units(finding.value, metric);
  }
  if (finding.verdict.learning) return text + " (still learning)";
  if (!finding.concealed) text += ", expected " + expected_range(finding, rule, metric);
  text += " (" + grounds(finding, rule, metric);
  if (finding.sample_percent) text += "; from a " + format_number(*finding.sample_percent) + "% sample";
  return text + ")";
}

}  // namespace epicenter::detectors
