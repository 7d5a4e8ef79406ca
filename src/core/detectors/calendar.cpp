#include "core/detectors/calendar.hpp"

#include <chrono>
#include <cmath>

namespace epicenter::detectors {
namespace {

// A series that starts just before the hour belongs to the hour that follows.
double first_phase(double time, double period, double lead) {
  return time - period * std::floor((time + lead) / period);
}

std::array<int, 3> places_in_month(std::chrono::sys_days day) {
  using namespace std::chrono;
  const year_month_day date{day};
  const int before = static_cast<int>(static_cast<unsigned>(date.day())) - 1;
  const int after = static_cast<int>((sys_days{date.year() / date.month() / last} - day).count());
  const unsigned day_of_week = weekday{day}.iso_encoding();
  const bool first_working = day_of_week <= 5 && (before == 0 || (day_of_week == 1 && before <= 2));
  const bool last_working = day_of_week <= 5 && (after == 0 || (day_of_week == 5 && after <= 2));
  return {before < 28 ? before : -1, after < 4 ? 28 + after : -1,
          first_working  ? 32
          : last_working ? 33
                         : -1};
}

}  // namespace

void Calendar::add(double time) {
  if (points_ == 0) {
    hour_phase_ = first_phase(time, hour_seconds, 600);
    day_phase_ = first_phase(time, day_seconds, 900);
  } else if (time > last_) {
    gaps_.add(time - last_);
    // Jitter cancels in a mean, and missed runs stay out of this one.
    const double median = gaps_.quantile(0.5);
    double sum = 0;
    double count = 0;
    for (const double gap : gaps_.values()) {
      if (std::abs(gap - median) > 0.4 * median) continue;
      sum += gap;
      ++count;
    }
    cadence_ = sum / count;
    for (const double period : {hour_seconds, day_seconds}) {
      if (std::abs(cadence_ - period) < 0.1 * period) cadence_ = period;
    }
  }
  const double gain = std::max(1.0 / static_cast<double>(++points_), 0.05);
  hour_phase_ += gain * std::remainder(time - hour_phase_, hour_seconds);
  day_phase_ += gain * std::remainder(time - day_phase_, day_seconds);
  last_ = time;
}

Moment Calendar::moment(double time) const {
  using namespace std::chrono;
  double hours = std::floor(time / hour_seconds);
  if (cadence_ > 0.75 * day_seconds) {
    hours = 24 * std::round((time - day_phase_) / day_seconds);
  } else if (cadence_ > 0.75 * hour_seconds) {
    hours = std::round((time - hour_phase_) / hour_seconds);
  }
  const double whole_days = std::floor(hours / 24);
  const sys_days day{days{static_cast<int>(whole_days)}};
  const year_month_day date{day};
  return {.hour = static_cast<int>(hours - 24 * whole_days),
          .weekday = static_cast<int>(weekday{day}.c_encoding()),
          .day = static_cast<int>(whole_days),
          .month = static_cast<int>(date.year()) * 12 + static_cast<int>(static_cast<unsigned>(date.month())),
          .places = places_in_month(day)};
}

}  // namespace epicenter::detectors
