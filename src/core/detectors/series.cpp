#include "core/detectors/series.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <cmath>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>

#include "core/detectors/detector.hpp"
#include "core/detectors/rhythm.hpp"

namespace epicenter::detectors {
namespace {

// Raise it with any change to what the stored bytes mean. Series are then relearned from their measurements.
constexpr std::uint32_t state_version = 2;

// A table has a hundred series or more of data drift, and a fault in any one of them is that much rarer.
constexpr double drift_rarity = 100;
// A raw value shows in the expected range for about this many runs.
constexpr int concealed_runs = 200;

// The last runs, for a threshold.
struct Window {
  std::array<double, most_baseline_runs> values{};
  std::int64_t added = 0;
};

struct Header {
  std::uint32_t version = state_version;
  std::int32_t concealed_for = 0;
  std::int32_t firing = 0;
  std::int32_t started = 0;
};

template <typename Plain>
std::span<unsigned char> bytes_of(Plain& object) {
  static_assert(std::is_trivially_copyable_v<Plain>);
  return {reinterpret_cast<unsigned char*>(&object), sizeof object};
}

}  // namespace

struct Series::State {
  Header header;
  std::variant<Window, Detector, Rhythm> model;

  std::array<std::span<unsigned char>, 2> parts() {
    return {bytes_of(header), std::visit([](auto& chosen) { return bytes_of(chosen); }, model)};
  }
};

Series::Series(const Rule& rule, const Metric& metric)
    : rule_(rule), metric_(metric), state_(std::make_unique<State>()) {
  if (rule.by_threshold()) return;
  if (metric.kind == Kind::freshness) {
    state_->model.emplace<Rhythm>();
  } else {
    state_->model.emplace<Detector>();
  }
}

Series::~Series() = default;

std::string Series::save() const {
  std::string text;
  for (const auto part : state_->parts())
    boost::algorithm::hex(part.begin(), part.end(), std::back_inserter(text));
  return text;
}

bool Series::load(std::string_view saved) {
  const auto [header_bytes, model_bytes] = state_->parts();
  if (saved.size() != 2 * (header_bytes.size() + model_bytes.size())) return false;
  const auto* model_text = saved.begin() + 2 * header_bytes.size();
  Header header;
  boost::algorithm::unhex(saved.begin(), model_text, bytes_of(header).begin());
  if (header.version != state_version) return false;
  state_->header = header;
  boost::algorithm::unhex(model_text, saved.end(), model_bytes.begin());
  return true;
}

Verdict Series::by_confidence(Point point) {
  const Sensitivity sensitivity{.warning = rule_.warning, .rarity = metric_.per_column() ? drift_rarity : 1};
  if (auto* rhythm = std::get_if<Rhythm>(&state_->model)) return rhythm->observe(point, sensitivity);
  auto& detector = std::get<Detector>(state_->model);
  if (metric_.change != Change::points) return detector.observe(point, sensitivity);

  // A percentage is judged from its nearer end, since noise grows with the distance from there.
  const bool distance = metric_.is_distance();
  if (std::exchange(state_->header.started, 1) == 0) {
    detector = Detector{!distance && point.value < 50 ? Quantity::share_present : Quantity::share_amiss};
  }
  const bool from_zero = distance || detector.quantity() == Quantity::share_present;
  // A distance stays large until its baseline moves, and must not become the usual one meanwhile.
  if (distance && state_->header.firing != 0) point.lesson = Lesson::ignore;
  point.value = from_zero ? point.value / 100 : 1 - point.value / 100;
  Verdict verdict = detector.observe(point, sensitivity);
  if (verdict.learning) return verdict;
  const auto percent = [&](double share) {
    return std::clamp(100 * (from_zero ? share : 1 - share), 0.0, 100.0);
  };
  const auto [low, high] = std::minmax({percent(verdict.low), percent(verdict.high)});
  verdict.low = distance ? 0 : low;
  verdict.high = high;
  verdict.expected = percent(verdict.expected);
  return verdict;
}

Verdict Series::by_threshold(const Point& point) {
  const double threshold = rule_.thresholds.at(metric_.name);
  if (metric_.kind == Kind::freshness || metric_.is_distance()) return {.learning = false, .high = threshold};
  auto& window = std::get<Window>(state_->model);
  Verdict verdict;
  if (const std::int64_t runs = std::min<std::int64_t>(window.added, rule_.baseline_runs); runs > 0) {
    const auto baseline = static_cast<double>(
        std::accumulate(window.values.begin(), window.values.begin() + runs, 0.0L) / runs);
    const double room = metric_.change == Change::percent && !rule_.in_rows
                            ? std::abs(baseline) * threshold / 100
                            : threshold;
    verdict = {.learning = false, .expected = baseline, .low = baseline - room, .high = baseline + room};
  }
  if (point.lesson != Lesson::ignore) window.values.at(window.added++ % rule_.baseline_runs) = point.value;
  return verdict;
}

bool Series::is_significant(const Finding& finding, double margin) const {
  const double expected = metric_.is_distance() ? 0 : finding.verdict.expected;
  const double change = finding.value - expected;
  if (metric_.is_distance() || metric_.kind == Kind::freshness) {
    if (finding.value <= finding.verdict.expected) return false;
  } else if (rule_.direction != Direction::both && (change > 0) != (rule_.direction == Direction::up)) {
    return false;
  }
  // A rule that gives figures of its own is taken at its word. An extreme that changes sign always counts.
  const bool own_figures = rule_.by_threshold() || rule_.significances.contains(metric_.name);
  const bool new_sign = metric_.raw && (finding.value <=> 0) != (expected <=> 0);
  if (!own_figures && !new_sign && std::abs(change) <= margin) return false;
  double least = rule_.significance(metric_);
  // A column that is seldom filled has few points to lose.
  if (!own_figures && metric_.name == "completeness" && change < 0) least = std::min(least, expected / 4);
  return std::abs(change) > (metric_.change == Change::percent ? std::abs(expected) * least / 100 : least);
}

std::optional<alerts::Severity> Series::severity_of(const Finding& finding) const {
  const Verdict& verdict = finding.verdict;
  if (rule_.by_threshold()) {
    // A change of exactly the threshold passes, however its decimals were rounded.
    const double slack = 1e-12 * std::abs(finding.value);
    if (finding.value >= verdict.low - slack && finding.value <= verdict.high + slack) return std::nullopt;
    return alerts::Severity::critical;
  }
  if (verdict.confidence > rule_.critical && !verdict.first_week) return alerts::Severity::critical;
  if (verdict.confidence >= rule_.warning && rule_.warning < rule_.critical) return alerts::Severity::warning;
  return std::nullopt;
}

Finding Series::observe(const Measurement& measurement) {
  Header& header = state_->header;
  header.concealed_for = measurement.raw ? std::max(concealed_runs, rule_.baseline_runs + 1)
                                         : std::max(header.concealed_for - 1, 0);
  const Point& point = measurement.point;
  Finding finding{.at = point.at,
                  .value = point.value,
                  .verdict = rule_.by_threshold() ? by_threshold(point) : by_confidence(point),
                  .sample_percent = measurement.sample_percent,
                  .concealed = header.concealed_for > 0};
  if (!finding.verdict.learning && is_significant(finding, measurement.margin))
    finding.severity = severity_of(finding);
  header.firing = finding.severity ? 1 : 0;
  return finding;
}

}  // namespace epicenter::detectors
