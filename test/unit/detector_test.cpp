#include "core/detectors/detector.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <random>
#include <vector>

#include "core/detectors/rhythm.hpp"

namespace epicenter::detectors {
namespace {

using namespace std::chrono;

constexpr Time monday = sys_days{2025y / 3 / 3};

// Feeds a detector one point a step.
template <typename Model>
class Feed {
 public:
  explicit Feed(Duration step = days{1}, Time start = monday) : step_(step), next_(start) {}

  Verdict add(double value, Lesson lesson = Lesson::judge) {
    return model_->observe({std::exchange(next_, next_ + step_), value, {}, lesson});
  }
  // The highest confidence among them.
  double add_all(const std::vector<double>& values) {
    double highest = 0;
    for (const double value : values) highest = std::max(highest, add(value).confidence);
    return highest;
  }
  double add_many(int count, const std::function<double(Time)>& value) {
    double highest = 0;
    for (int i = 0; i < count; ++i) highest = std::max(highest, add(value(next_)).confidence);
    return highest;
  }
  // The confidence that a value would get, without adding it.
  double probe(double value) const {
    return std::make_unique<Model>(*model_)->observe({next_, value}).confidence;
  }
  void skip(int steps) { next_ += steps * step_; }
  Time next() const { return next_; }
  Model& model() { return *model_; }

 private:
  Duration step_;
  Time next_;
  std::unique_ptr<Model> model_ = std::make_unique<Model>();
};

using Series = Feed<Detector>;

bool is_weekend(Time at) { return weekday{floor<days>(at)}.iso_encoding() > 5; }
int hour_of(Time at) { return static_cast<int>(floor<hours>(at - floor<days>(at)).count()); }

// Within 3% of `size`, and the same on every run.
double about(double size) {
  static std::minstd_rand random;
  return std::round(size * (0.97 + 0.06 * static_cast<double>(random() % 1000) / 1000));
}
double thousand(Time /*at*/) { return about(1000); }

TEST(Detector, AnEmptyTableAfterEightSteadyDaysIsCritical) {
  Series series;
  EXPECT_LT(series.add_all({100, 101, 99, 100, 102, 98, 100, 101}), 60);
  const Verdict verdict = series.add(0);
  EXPECT_GT(verdict.confidence, 80);
  EXPECT_NEAR(verdict.expected, 100, 1);
  EXPECT_GT(verdict.low, 80);
  EXPECT_LT(verdict.high, 120);
}

TEST(Detector, LastWeeksSpikeDoesNotHideTodaysHalving) {
  Series series;
  series.add_all({100, 101, 99, 100, 102, 98, 100, 101});
  EXPECT_GT(series.add(1000).confidence, 80);
  EXPECT_LT(series.add_all({100, 99, 101, 100, 98, 102}), 60);
  EXPECT_GT(series.probe(50), 80);
  EXPECT_LT(series.probe(100), 60);
}

TEST(Detector, AFaultInTheSilentRunsDoesNotHideALaterOne) {
  for (const double fault : {0.0, 400.0, 1000.0}) {
    for (int place = 0; place < silent_runs; ++place) {
      for (const int length : {8, 14}) {
        Series series;
        for (int run = 0; run < length; ++run) series.add(run == place ? fault : 99 + run % 3);
        EXPECT_GT(series.probe(50), 80) << fault << " at " << place << " of " << length;
      }
    }
  }
}

TEST(Detector, ACollapseKeepsFiringThoughAFewRowsAreLeft) {
  Series rebuilt{hours{1}};
  Series growing{hours{1}};
  double total = 1e6;
  rebuilt.add_many(24 * 14, thousand);
  growing.add_many(24 * 14, [&](Time /*at*/) { return total += about(100); });
  for (int run = 0; run < 24 * 6; ++run) {
    ASSERT_GT(rebuilt.add(3 + run % 2).confidence, 80) << run;
    ASSERT_GT(growing.add(100 * run).confidence, 80) << run;
  }
}

TEST(Detector, AVerySteadySeriesIsNotTakenForAWildOne) {
  Series series;
  series.add_many(150, [](Time /*at*/) { return 10000 + about(1000); });
  EXPECT_GT(series.probe(9500), 80);
}

TEST(Detector, ARunningTotalsFirstSundayOnlyWarns) {
  Series series{days{1}, monday - days{1}};
  double total = 1e6;
  EXPECT_LE(series.add_many(8, [&](Time at) { return total += about(is_weekend(at) ? 100 : 1000); }),
            first_week_limit);
}

TEST(Detector, NullsThatWereAlwaysZero) {
  Series series;
  series.add_all(std::vector<double>(14, 0));
  EXPECT_LT(series.add(0.005).confidence, 60);
  for (const double share : {0.3, 0.3, 0.0, 0.03, 0.3})
    EXPECT_EQ(series.add(share).confidence > 80, share > 0.1);
}

TEST(Detector, AHundredIsQuietOnSaturdayAndCriticalOnTuesday) {
  Series series;
  series.add_many(28, [](Time at) { return is_weekend(at) ? 100 : 1000; });
  series.add(1000);
  EXPECT_GT(series.probe(100), 80);
  series.add_all({1000, 1000, 1000, 1000});
  EXPECT_LT(series.probe(100), 60);
  EXPECT_GT(series.probe(1000), 80);
}

TEST(Detector, IsSilentForFiveRunsAndOnlyWarnsForAWeek) {
  Series series{hours{1}};
  for (int run = 0; run < 5; ++run) {
    EXPECT_EQ(series.probe(0), 0);
    EXPECT_TRUE(series.add(about(1000)).learning);
  }
  while (series.next() < monday + days{7} - hours{1}) {
    EXPECT_EQ(series.probe(0), first_week_limit);
    series.add(about(1000));
  }
  EXPECT_GT(series.probe(0), 80);
}

TEST(Detector, HealthyRunsSeldomReachEvenTheLowestBand) {
  std::mt19937 random{1};
  std::normal_distribution<double> value{1000, 50};
  Series series{hours{1}};
  int above_20 = 0;
  int above_60 = 0;
  for (int run = 0; run < 3000; ++run) {
    const double confidence = series.add(value(random)).confidence;
    above_20 += confidence >= 20 ? 1 : 0;
    above_60 += confidence >= 60 ? 1 : 0;
  }
  EXPECT_LT(above_20, 30);
  EXPECT_LT(above_60, 4);
}

TEST(Detector, LearnsHoursAndWeekdaysTogether) {
  const auto load = [](Time at) {
    return about(!is_weekend(at) && hour_of(at) >= 8 && hour_of(at) < 18 ? 5000 : 500);
  };
  Series series{hours{1}};
  series.add_many(24 * 8, load);
  EXPECT_LT(series.add_many(24 * 14 + 10, load), 60);
  EXPECT_GT(series.probe(500), 80);
}

TEST(Detector, FollowsTheLocalClockThroughDaylightSaving) {
  const auto detector = std::make_unique<Detector>();
  for (int run = 0; run < 24 * 25; ++run) {
    const Time at = monday + hours{run};
    const hours offset{run < 24 * 20 ? 1 : 2};
    const double confidence =
        detector->observe({at, about(hour_of(at + offset) == 9 ? 9000 : 1000), offset}).confidence;
    EXPECT_TRUE(run < 24 * 8 || confidence < 60) << run;
  }
}

TEST(Detector, JudgesARunningTotalByItsGrowth) {
  Series series;
  double total = 1e8;
  const auto grow = [&](Time /*at*/) { return total += about(1000); };
  EXPECT_LT(series.add_many(30, grow), 60);
  EXPECT_GT(series.probe(total + 500), 80);
  EXPECT_GT(series.probe(total + 2000), 80);
  EXPECT_GT(series.add(total).confidence, 80);
  EXPECT_LT(series.probe(total + 1000), 60) << "the next load";
  EXPECT_LT(series.probe(total + 2000), 60) << "the late load with it";
}

TEST(Detector, AllowsForMissedRunsAndExtraOnes) {
  Series series;
  double total = 1e6;
  series.add_many(30, [&](Time /*at*/) { return total += about(1000); });
  EXPECT_LT(series.model().observe({series.next() - hours{20}, total + 150}).confidence, 60);
  series.skip(3);
  EXPECT_LT(series.probe(total + 4000), 60);
  EXPECT_GT(series.probe(total + 1000), 80);
}

TEST(Detector, AnEmptiedRunningTotalKeepsFiringBetweenLoads) {
  Series series{hours{1}};
  double total = 1e6;
  series.add_many(24 * 14 + 5, [&](Time at) { return total += hour_of(at) == 3 ? about(1000) : 0; });
  for (int run = 0; run < 72; ++run) ASSERT_GT(series.add(0).confidence, 80) << run;
}

TEST(Detector, RelearnsALastingShiftButNotAnOutage) {
  Series shifted;
  shifted.add_many(30, thousand);
  for (int run = 0; run < 3; ++run) EXPECT_GT(shifted.add(about(3000)).confidence, 80);
  EXPECT_LT(shifted.add_many(10, [](Time /*at*/) { return about(3000); }), 60);
  EXPECT_GT(shifted.probe(1000), 80);

  Series emptied;
  emptied.add_many(30, thousand);
  for (int run = 0; run < 6; ++run) EXPECT_GT(emptied.add(0).confidence, 80);
  EXPECT_LT(emptied.add(1000).confidence, 60);
}

TEST(Detector, AnAnomalyIsNoPrecedentForItselfHoweverOftenItIsSeen) {
  for (const Duration step : {Duration{minutes{10}}, Duration{hours{1}}}) {
    for (const int days_known : {3, 9, 23}) {
      for (const bool noisy : {false, true}) {
        SCOPED_TRACE(testing::Message() << step.count() << " " << days_known << " " << noisy);
        Series emptied{step};
        emptied.add_many(static_cast<int>((days{days_known} - hours{2}) / step),
                         [&](Time at) { return noisy ? thousand(at) : 1000; });
        const auto halved = std::make_unique<Detector>(emptied.model());
        for (Duration since{}; since < hours{4}; since += step) {
          ASSERT_GE(halved->observe({emptied.next() + since, 500}).confidence, 60) << since.count();
        }
        for (int run = 0; run < days{6} / step; ++run) ASSERT_GE(emptied.add(0).confidence, 60) << run;
      }
    }
  }
}

TEST(Detector, LearnsMonthEnds) {
  const auto load = [](Time at) {
    return about(year_month_day{floor<days>(at) + days{1}}.day() == 1d ? 3000 : 1000);
  };
  Series series;
  series.add_many(30, load);
  EXPECT_LT(series.add_many(59, load), 60);
  ASSERT_EQ(series.next(), Time{sys_days{2025y / 5 / 31}});
  EXPECT_LT(series.probe(3000), 60);
  EXPECT_GT(series.probe(1000), 80);
}

TEST(Detector, JudgesANightlyRebuildByItsSteps) {
  Series series{hours{1}};
  double rows = 10000;
  const auto rebuild = [&](Time at) { return rows = hour_of(at) == 3 ? about(10000) : rows; };
  series.add_many(24 * 7, rebuild);
  EXPECT_LT(series.add_many(24 * 14 + 3, rebuild), 60);
  for (int run = 0; run < 24; ++run) ASSERT_GT(series.add(5000).confidence, 80) << run;
  EXPECT_LT(series.add(10050).confidence, 60);
}

TEST(Detector, AConstantHasAFloorAndOutlivesAnEarlyFault) {
  Series series;
  series.add_all({5000, 10000, 5000, 5000});
  series.add_all(std::vector<double>(20, 5000));
  EXPECT_LT(series.probe(5020), 60);
  EXPECT_GT(series.probe(2500), 80);
}

TEST(Detector, LearnsNothingFromABlackout) {
  Series series;
  series.add_many(20, thousand);
  for (int run = 0; run < 10; ++run) EXPECT_GT(series.add(about(300), Lesson::ignore).confidence, 80);
  EXPECT_GT(series.probe(300), 80);
  EXPECT_LT(series.probe(1000), 60);
}

TEST(Detector, RemembersWhatItWasTaught) {
  Series series;
  series.add_many(20, thousand);
  series.add(4000, Lesson::accept);
  EXPECT_LT(series.probe(4050), 60);
  EXPECT_LT(series.add_many(17, thousand), 60);
  EXPECT_LT(series.probe(4050), 60);
  EXPECT_GT(series.probe(400), 80);
}

TEST(Detector, AnyInputGivesASoundVerdict) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<double> odd{0, -0.0, 1, -1, 1e308, -1e308, 1e-310, 1e-30, 1e29, infinity, std::nan("")};
  std::mt19937 random{7};
  for (int trial = 0; trial < 150; ++trial) {
    const auto detector = std::make_unique<Detector>();
    const auto rhythm = std::make_unique<Rhythm>();
    const double size = std::pow(10.0, static_cast<int>(random() % 70) - 35);
    const Duration step{std::int64_t{1} << (random() % 44)};
    const unsigned calm = 1 + random() % 30;
    Time at = trial % 2 == 0 ? monday : sys_days{1y / 1 / 1};
    double walk = 0;
    for (int run = 0; run < 150; ++run) {
      at += step * (random() % calm == 0 ? random() % 20 : 1);
      walk = size * static_cast<double>(random() % 5) + (trial % 3 == 0 ? walk : 0);
      const Point point{at,
                        random() % calm == 0 ? odd[random() % odd.size()] : walk,
                        {},
                        static_cast<Lesson>(random() % calm == 0 ? random() % 3 : 0)};
      for (const Verdict& verdict : {detector->observe(point), rhythm->observe(point)}) {
        ASSERT_TRUE(verdict.confidence >= 0 && verdict.confidence <= 100) << trial << " " << run;
        ASSERT_TRUE(std::isfinite(verdict.low + verdict.high + verdict.expected)) << trial << " " << run;
        ASSERT_TRUE(verdict.low <= verdict.expected && verdict.expected <= verdict.high)
            << trial << " " << run;
      }
    }
  }
}

// A table's age at each hourly run, when `loaded` says in which hours it is updated.
std::function<double(Time)> ages(const std::function<bool(Time)>& loaded) {
  return [loaded](Time at) {
    Time last = at;
    while (!loaded(last)) last -= hours{1};
    return seconds_of(at - last) + 600;
  };
}

bool on_weekday_nights(Time at) { return hour_of(at) == 3 && !is_weekend(at); }

TEST(Rhythm, KnowsAWeekendFromAMissedLoad) {
  Feed<Rhythm> table{hours{1}};
  EXPECT_LE(table.add_many(24 * 8, ages(on_weekday_nights)), first_week_limit);
  EXPECT_LT(table.add_many(24 * 21, ages(on_weekday_nights)), 60);
  const Time last_load = table.next() - hours{21};
  const auto stopped = ages([&](Time at) { return at == last_load; });
  EXPECT_LT(table.add_many(6, stopped), 60) << "two hours late";
  EXPECT_GT(table.add_many(3, stopped), 80);
}

TEST(Rhythm, NeverTakesAStaleTableForNormal) {
  Feed<Rhythm> table{hours{1}};
  table.add_all(std::vector<double>(24 * 14, 60));
  EXPECT_LT(table.add(3660).confidence, 60);
  for (int run = 2; run < 24 * 60; ++run) ASSERT_GT(table.add(60 + 3600 * run).confidence, 80) << run;
}

TEST(Rhythm, WarnsOfATableThatStoppedBeforeItsRhythmWasKnown) {
  const auto after_days = [](const std::vector<double>& first_ages, int count) {
    Feed<Rhythm> table;
    table.add_all(first_ages);
    for (int day = 1; day < count; ++day) table.add(first_ages.back() + day * day_seconds);
    return table.probe(first_ages.back() + count * day_seconds);
  };
  EXPECT_EQ(after_days({30 * day_seconds}, 5), first_week_limit) << "stale from the start";
  EXPECT_EQ(after_days({60, 60}, 12), first_week_limit) << "updated once";
  EXPECT_EQ(after_days({60}, 7), 0) << "perhaps weekly";
  EXPECT_EQ(after_days({0}, 90), 0) << "never seen to change";
}

TEST(Rhythm, AnOutageFoundAtTheStartIsNoPrecedent) {
  Feed<Rhythm> table;
  for (int day = 30; day < 36; ++day) table.add(day * day_seconds);
  for (int day = 0; day < 21; ++day) {
    table.add(60);
    EXPECT_TRUE(day < 7 || table.probe(day_seconds + 60) > 80) << day;
  }
}

TEST(Rhythm, LearnsAMonthlyLoad) {
  Feed<Rhythm> table;
  const auto monthly = [](Time at) {
    return static_cast<double>(floor<days>(at - monday).count() % 30) * day_seconds + 600;
  };
  EXPECT_LE(table.add_many(60, monthly), first_week_limit);
  EXPECT_LT(table.add_many(120, monthly), 60);
}

TEST(Rhythm, OneOutageIsNoPrecedentUnlessItWasExpected) {
  for (const Lesson lesson : {Lesson::judge, Lesson::ignore, Lesson::accept}) {
    Feed<Rhythm> table{hours{1}};
    const auto outage = [&](Lesson taught) {
      double highest = 0;
      for (int run = 1; run <= 8; ++run)
        highest = std::max(highest, table.add(60 + 3600 * run, taught).confidence);
      return highest;
    };
    table.add_all(std::vector<double>(24 * 14, 60));
    outage(lesson);
    table.add_all(std::vector<double>(24 * 7 - 8, 60));
    EXPECT_EQ(outage(Lesson::judge) > 80, lesson != Lesson::accept);
  }
}

TEST(Rhythm, RelearnsANewSchedule) {
  Feed<Rhythm> table{hours{1}};
  const auto nightly = ages([](Time at) { return hour_of(at) == 23; });
  table.add_all(std::vector<double>(24 * 14, 600));
  EXPECT_GT(table.add_many(24 * 3, nightly), 80);
  EXPECT_LT(table.add_many(24 * 20, nightly), 60);
}

TEST(Rhythm, GivesRandomUpdatesMoreSlack) {
  std::mt19937 random{3};
  std::exponential_distribution<double> gap{1 / 7200.0};
  Feed<Rhythm> table{hours{1}};
  double last = 0;
  double next = 0;
  int alarms = 0;
  for (int run = 0; run < 24 * 60; ++run) {
    while (next <= run * 3600.0) last = std::exchange(next, next + gap(random));
    alarms += table.add(run * 3600.0 - last).confidence >= 60 ? 1 : 0;
  }
  EXPECT_LE(alarms, 4);
}

}  // namespace
}  // namespace epicenter::detectors
