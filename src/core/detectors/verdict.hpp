// What a detector says about one measurement.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/base/time.hpp"

namespace epicenter::detectors {

inline constexpr double default_warning = 60;
inline constexpr double default_critical = 80;

// Detectors are silent for this many runs, and stop short of critical until they have seen a week.
inline constexpr int silent_runs = 5;
inline constexpr double first_week_limit = 79;
// An hour short, since runs do not keep perfect time.
inline constexpr Duration full_week = std::chrono::days{7} - std::chrono::hours{1};

inline double seconds_of(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// What a detector may learn from a point.
enum class Lesson {
  judge,   // whatever it finds normal
  ignore,  // nothing: the point lies in a blackout
  accept,  // all of it: a person has said that it was no fault
};

struct Point {
  Time at;
  double value = 0;
  Duration utc_offset{};  // of the clock that the table's owners live by
  Lesson lesson = Lesson::judge;
};

struct Verdict {
  bool learning = true;  // if so, the rest is zero
  double expected = 0;
  double low = 0;
  double high = 0;
  double confidence = 0;  // 0 to 100: how likely it is that the value is a real anomaly
  bool first_week = false;

  void limit_if_young(double seconds_seen) {
    first_week = seconds_seen < seconds_of(full_week);
    if (first_week) confidence = std::min(confidence, first_week_limit);
  }
};

// Turns the density of a value under "all is well", relative to its peak, into a confidence. Anomalies
// are spread far and wide, so the odds of one are a constant divided by that density.
struct Sensitivity {
  double warning = default_warning;  // the confidence at the ends of the expected range
  double rarity = 1;                 // how many times rarer than usual anomalies are in this series

  double confidence(double log_density) const {
    const double log_odds = log_anomaly() - log_density;
    // The far tail is where a model is least true, so certainty grows at half the pace there.
    return 100 / (1 + std::exp(log_odds > bend ? -(log_odds + bend) / 2 : -log_odds));
  }
  double log_density_at_warning() const {
    const double log_odds = std::log(warning / (100.001 - warning));
    return log_anomaly() - (log_odds > bend ? 2 * log_odds - bend : log_odds);
  }

 private:
  static constexpr double bend = 0.405;  // the log odds of the default warning
  double log_anomaly() const { return std::log(0.0013 / rarity); }
};

}  // namespace epicenter::detectors
