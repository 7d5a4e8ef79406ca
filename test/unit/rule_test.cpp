#include <gtest/gtest.h>

#include <random>

#include "core/detectors/wording.hpp"

namespace epicenter::detectors {
namespace {

using namespace std::chrono;
using alerts::Severity;

Option scalar(const std::string& name, const std::string& value) {
  return {name, Option::Form::scalar, {value}};
}
Option band(const std::string& low, const std::string& high) {
  return {"band", Option::Form::list, {low, high}};
}

// One metric under one rule, measured daily.
class Judged {
 public:
  Judged(std::string_view metric, const std::vector<Option>& options, const std::vector<double>& history)
      : metric_(find_metric(metric)),
        rule_(parse_rule(metric_.kind, options, nullptr)),
        series_(rule_, metric_) {
    for (const double value : history) add(value);
  }

  Finding add(double value, Measurement rest = {}) {
    rest.point = {sys_days{2025y / 3 / 3} + days{runs_++}, value};
    return series_.observe(rest);
  }
  // The finding on a value, without keeping it.
  Finding probe(double value, const Measurement& rest = {}) {
    const std::string saved = series_.save();
    const Finding finding = add(value, rest);
    EXPECT_TRUE(series_.load(saved));
    --runs_;
    return finding;
  }
  std::optional<Severity> severity(double value, double margin = 0) {
    return probe(value, {.margin = margin}).severity;
  }
  std::string message(double value, const Measurement& rest = {}) {
    return describe(probe(value, rest), rule_, metric_, metric_.per_column() ? "c" : "");
  }
  Series& series() { return series_; }

 private:
  const Metric& metric_;
  Rule rule_;
  Series series_;
  int runs_ = 0;
};

const std::vector<double> steady{1000, 1010, 990, 1000, 1020, 980, 1000, 1010, 995, 1005};

TEST(Band, SplitsConfidenceIntoNothingWarningAndCritical) {
  for (const auto& [low, high] : {std::pair{60, 80}, {20, 50}, {80, 80}, {60, 100}}) {
    Judged volume{"row_count", {band(std::to_string(low), std::to_string(high))}, steady};
    int warnings = 0;
    for (int value = 1000; value > 700; --value) {
      const Finding finding = volume.probe(value);
      const double confidence = finding.verdict.confidence;
      const std::optional<Severity> expected = confidence > high ? std::optional{Severity::critical}
                                               : confidence >= low && low < high
                                                   ? std::optional{Severity::warning}
                                                   : std::nullopt;
      ASSERT_EQ(finding.severity, expected) << value;
      ASSERT_EQ(confidence >= low, value < finding.verdict.low) << "the range ends where the band begins";
      warnings += finding.severity == Severity::warning ? 1 : 0;
    }
    EXPECT_EQ(warnings > 0, low < high);
  }
}

TEST(Band, EvenALowOneOnlyWarnsInTheFirstWeek) {
  EXPECT_EQ(Judged("row_count", {band("20", "30")}, {1000, 1010, 990, 1000, 1020}).severity(0),
            Severity::warning);
}

TEST(Threshold, IsAlwaysCriticalAndMustBeExceeded) {
  Judged volume{"row_count", {scalar("threshold", "10")}, {5, 1000}};
  EXPECT_EQ(volume.severity(1100), std::nullopt);
  EXPECT_EQ(volume.severity(900), std::nullopt);
  EXPECT_EQ(volume.severity(1101), Severity::critical);
  EXPECT_EQ(volume.message(899),
            "row_count is 899, expected 900 to 1,100 (threshold: 10% from the last run)");
  EXPECT_EQ(Judged("row_count", {scalar("threshold", "10")}, {0}).severity(1), Severity::critical);
  EXPECT_EQ(Judged("row_count", {scalar("threshold", "10")}, {}).severity(1), std::nullopt);
}

TEST(Threshold, InRowsAndOneDirection) {
  Judged down{
      "row_count", {scalar("threshold", "50"), scalar("unit", "rows"), scalar("direction", "down")}, {1000}};
  EXPECT_EQ(down.severity(9000), std::nullopt);
  EXPECT_EQ(down.severity(950), std::nullopt);
  EXPECT_EQ(down.severity(949), Severity::critical);
  Judged up{"row_count", {scalar("threshold", "5"), scalar("direction", "up")}, {1000}};
  EXPECT_EQ(up.severity(0), std::nullopt);
  EXPECT_EQ(up.severity(1051), Severity::critical);
}

TEST(Threshold, AgainstAMovingAverage) {
  const std::vector<double> history{9000, 100, 200, 300, 400, 500, 600, 700};
  const Option threshold = scalar("threshold", "10");
  EXPECT_EQ(Judged("row_count", {threshold, scalar("baseline", "moving_average")}, history)
                .probe(0)
                .verdict.expected,
            400);
  EXPECT_EQ(Judged("row_count", {threshold, scalar("runs", "3")}, history).probe(0).verdict.expected, 600);
}

TEST(Significance, IsInEachMetricsOwnUnit) {
  Judged count{"row_count", {scalar("significance", "60")}, steady};
  EXPECT_EQ(count.severity(500), std::nullopt);
  EXPECT_EQ(count.severity(300), Severity::critical);

  const double before = 100 - 100.0 * 10 / 1000;
  const double after = 100 - 100.0 * 60 / 1020;
  const Option any_change = scalar("threshold", "0");
  EXPECT_EQ(Judged("completeness", {any_change, scalar("significance", "4.88")}, {before}).severity(after),
            Severity::critical);
  EXPECT_EQ(Judged("completeness", {any_change, scalar("significance", "4.89")}, {before}).severity(after),
            std::nullopt);

  Judged length{"text_length", {any_change, scalar("significance", "3")}, {10}};
  EXPECT_EQ(length.severity(13), std::nullopt);
  EXPECT_EQ(length.severity(13.5), Severity::critical);
}

TEST(Drift, NullsThatWereAlwaysZero) {
  Judged completeness{"completeness", {}, std::vector<double>(14, 100)};
  EXPECT_EQ(completeness.severity(99.5), std::nullopt);
  EXPECT_EQ(completeness.severity(70), Severity::critical);
  EXPECT_EQ(completeness.severity(0), Severity::critical);
  EXPECT_GT(completeness.probe(100).verdict.low, 90);
}

TEST(Drift, ARecordWithinTheMarginIsLuckUnlessItChangesSign) {
  Judged minimum{"min", {}, std::vector<double>(14, 2.5)};
  EXPECT_EQ(minimum.severity(0.5, 800), std::nullopt);
  EXPECT_EQ(minimum.severity(-5, 800), Severity::critical);
  EXPECT_EQ(Judged("min", {scalar("significance", "10")}, std::vector<double>(14, 2.5)).severity(0.5, 800),
            Severity::critical);
}

TEST(Drift, ALastingDistanceIsNeverLearned) {
  Judged distribution{"distribution", {}, std::vector<double>(14, 0)};
  for (int run = 0; run < 6; ++run) EXPECT_EQ(distribution.add(40).severity, Severity::critical);
  EXPECT_EQ(distribution.add(0).severity, std::nullopt);
  EXPECT_EQ(distribution.add(20).severity, Severity::critical);
}

TEST(Wording, ARawValueStaysOutOfLaterRangesToo) {
  Judged mean{"mean", {scalar("threshold", "10")}, {}};
  mean.add(98765, {.raw = true});
  EXPECT_EQ(mean.message(312345),
            "mean of \"c\" is about 220% above its expected value (threshold: 10% from the last run)");
}

TEST(Wording, Numbers) {
  EXPECT_EQ(format_number(-1234567.4), "-1,234,567");
  EXPECT_EQ(format_number(999.97), "1,000");
  EXPECT_EQ(format_number(94.11765), "94.12");
  EXPECT_EQ(format_number(-0.0), "0");
  EXPECT_EQ(format_number(1e300), "1e+300");
}

TEST(Series, ASavedOneCarriesOnAsIfNeverStopped) {
  std::mt19937 random{5};
  Judged kept{"row_count", {}, {}};
  Judged reloaded{"row_count", {}, {}};
  const std::string blank = reloaded.series().save();
  for (int run = 0; run < 80; ++run) {
    const std::string saved = reloaded.series().save();
    ASSERT_TRUE(reloaded.series().load(blank));
    ASSERT_TRUE(reloaded.series().load(saved));
    ASSERT_EQ(saved.size(), blank.size());
    const auto value = static_cast<double>(1000 + random() % 100);
    ASSERT_EQ(kept.add(value).verdict.high, reloaded.add(value).verdict.high);
  }
  EXPECT_FALSE(kept.series().load("FF" + blank.substr(2))) << "another version";
  EXPECT_FALSE(kept.series().load(blank.substr(2)));
}

}  // namespace
}  // namespace epicenter::detectors
