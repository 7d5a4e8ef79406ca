// Where a series' points fall in the day, the week and the month.
#pragma once

#include <array>
#include <cstdint>

#include "core/detectors/recent.hpp"

namespace epicenter::detectors {

inline constexpr double hour_seconds = 3600;
inline constexpr double day_seconds = 86400;

struct Moment {
  int hour = 0;
  int weekday = 0;
  int day = 0;    // counted from 1970
  int month = 0;  // counted from year 0
  // The places in the month that this day holds, as numbers below month_places, or -1. They are the
  // date, the date counted from the month's end, and the first or last working day.
  std::array<int, 3> places{};
};
inline constexpr int month_places = 28 + 4 + 2;

// Learns how often points come and at what minute, so that a run at 02:58 and one at 03:02 count as
// the same hour. Times are seconds on the local clock.
class Calendar {
 public:
  void add(double time);

  // The usual time between points, or 0 before there are two.
  double cadence() const { return cadence_; }
  Moment moment(double time) const;

 private:
  Recent<15> gaps_;
  double last_ = 0;
  double cadence_ = 0;
  double hour_phase_ = 0;
  double day_phase_ = 0;
  std::int64_t points_ = 0;
};

}  // namespace epicenter::detectors
