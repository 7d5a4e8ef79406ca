// Days of the month that differ from the days around them, such as its last.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/detectors/calendar.hpp"

namespace epicenter::detectors {

class MonthEffects {
 public:
  struct Effect {
    double ratio = 1;
    bool required = false;  // it has come so reliably that its absence is an anomaly
  };

  // What earlier months suggest for this day.
  Effect expected(const Moment& moment) const {
    const Place* best = nullptr;
    int best_number = 0;
    for (const int number : moment.places) {
      if (number < 0) continue;
      const Place& place = places_.at(number);
      const int earlier_months = place.months - (place.month == moment.month ? 1 : 0);
      // One sighting is enough for a rise at the turn of the month, where businesses have them.
      const int needed = at_turn(number) && place.ratio > 1 ? 1 : 2;
      if (moment.month - place.month > 2 || earlier_months < needed) continue;
      if (best != nullptr && best->months >= place.months) continue;
      best = &place;
      best_number = number;
    }
    if (best == nullptr) return {};
    const bool first_or_last = best_number == 0 || best_number == 28;
    return {best->ratio, first_or_last && best->months >= 2 && best->month == moment.month - 1};
  }

  // Records that this day was `ratio` times the usual, give or take `tolerance` of that.
  void note(const Moment& moment, double ratio, double tolerance) {
    for (const int number : moment.places) {
      if (number < 0) continue;
      Place& place = places_.at(number);
      const bool current = place.months > 0 && moment.month - place.month <= 2;
      if (current && (ratio > 1) == (place.ratio > 1) &&
          std::abs(ratio - place.ratio) <= tolerance * std::abs(place.ratio)) {
        if (place.month != moment.month) ++place.months;
        place.points = std::min(place.points + 1, 8);
        place.ratio += (ratio - place.ratio) / place.points;
        place.month = moment.month;
      } else if (!current || place.months < 2) {
        place = {.ratio = ratio, .month = moment.month, .months = 1, .points = 1};
      }
    }
  }

 private:
  struct Place {
    double ratio = 1;
    std::int32_t month = 0;   // the last in which it was seen
    std::int32_t months = 0;  // in how many
    std::int32_t points = 0;
  };

  static bool at_turn(int number) { return number < 2 || number >= 28; }

  std::array<Place, month_places> places_{};
};

}  // namespace epicenter::detectors
