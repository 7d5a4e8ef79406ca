// One way to forecast a series: a level times the usual value for this place in the calendar.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "core/detectors/calendar.hpp"

namespace epicenter::detectors {

// In standard deviations: an error that counts towards a shift, and one that stays out of the level.
inline constexpr double suspicious = 2.5;
inline constexpr double outlying = 4;

// hour_by_weekday has no state of its own: it smooths that of hour_of_week, which must follow it.
enum class Season : std::uint8_t { none, hour, weekday, hour_by_weekday, hour_of_week };

struct Shape {
  Season season;
  double gain;  // how much of each error moves the level
  int simpler;  // the shape that stands in until this one has seen a place

  // It leads only where each value is best foretold by the last.
  constexpr bool wanders() const { return gain > 0.4; }
  constexpr int slots() const {
    constexpr std::array<int, 5> counts{1, 24, 7, 0, 24 * 7};
    return counts.at(static_cast<std::size_t>(season));
  }
};

// What is usual at one place in the calendar.
struct Slot {
  Recent<8> sightings;
  float usual = 0;
  std::int16_t seen = 0;
  std::int16_t outliers = 0;  // in a row, negative when below
  // The last day on which it had an anomaly. However many runs see one that day, it counts once, and it
  // is no precedent before the next visit.
  std::int32_t odd_day = std::numeric_limits<std::int32_t>::min();

  bool known_on(int day) const { return seen > 1 || (seen == 1 && (odd_day != day || outliers != 0)); }
  void add(double value);
  void reset(double value);
};

// The level, and the evidence that it has moved.
struct Level {
  double now = 1;
  double former = 1;  // before the last shift
  double shifted_at = -1e18;
  // A streak of points that are all off by about the same factor.
  double streak_actual = 0;
  double streak_expected = 0;
  double streak_start = 0;
  std::int32_t streak = 0;
};

// A point as a forecaster learns it.
struct Sample {
  double time;
  Moment moment;
  double value;
  double magnitude;  // of the series' values as a whole
  double tolerance;  // values closer than this are alike
  double surprise;   // the error in standard deviations
  bool collapsed;    // next to nothing is left
  bool normal;       // in the opinion of all the forecasters
  bool accepted;     // learn it whole, however surprising
};

// Shifts are relearned after this many points over this long, but a collapse only after a week.
inline bool has_lasted(int points, double seconds, bool collapsed) {
  return points >= 3 && seconds >= (collapsed ? 6.9 * day_seconds : 3.9 * hour_seconds);
}

// A view of one shape's state, which its owner keeps in plain memory.
class Forecaster {
 public:
  Forecaster(const Shape& shape, Level& level, std::span<Slot> slots)
      : shape_(shape), level_(level), slots_(slots) {}

  bool knows(const Moment& moment) const;
  int sightings(const Moment& moment) const { return knows(moment) ? slot(moment).seen : 0; }
  double mean(const Moment& moment) const;
  // How much wider errors are for a place seen seldom.
  double doubt(const Moment& moment) const;
  // A second value that would be no surprise: the level before a recent shift, or a place's other sighting.
  std::optional<double> second_guess(const Moment& moment, double time) const;

  void learn(const Sample& sample);

 private:
  Slot& slot(const Moment& moment) const;
  double smoothed(const Moment& moment) const;
  bool follow_shift(const Sample& sample);
  void sight(const Sample& sample);
  void move_to(const Sample& sample, double ratio);

  const Shape& shape_;
  Level& level_;
  std::span<Slot> slots_;
};

}  // namespace epicenter::detectors
