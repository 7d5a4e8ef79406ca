#include "core/detectors/forecaster.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace epicenter::detectors {
namespace {

constexpr double former_level_lasts = 5 * day_seconds;

// Tolerance is reckoned at the forecast, so it grows for a larger value.
bool alike(const Sample& sample, double guess, double mean) {
  const double growth = mean == 0 ? 1 : std::clamp(std::abs(guess / mean), 0.5, 100.0);
  return std::abs(sample.value - guess) <= sample.tolerance * growth;
}

// The relative change in `mean` that would remove the error. Small forecasts get little say.
double pull(const Sample& sample, double value, double mean) {
  const double size = std::max(std::abs(mean), 0.5 * sample.magnitude);
  return size == 0 ? 0 : std::clamp((value - mean) / size * (mean / size), -0.9, 9.0);
}

}  // namespace

void Slot::add(double value) {
  sightings.add(value);
  usual = static_cast<float>(sightings.middle());
  seen = static_cast<std::int16_t>(sightings.size());
}

void Slot::reset(double value) {
  *this = {};
  add(value);
}

Slot& Forecaster::slot(const Moment& moment) const {
  switch (shape_.season) {
    case Season::none:
      return slots_[0];
    case Season::weekday:
      return slots_[moment.weekday];
    case Season::hour:
      return slots_[moment.hour];
    default:
      return slots_[moment.weekday * 24 + moment.hour];
  }
}

// This weekday's total, shared among its hours as the whole week shares its own.
double Forecaster::smoothed(const Moment& moment) const {
  // Places that have not been seen are left out of every sum.
  std::array<double, 24> hours{};
  for (int hour = 0; hour < 24; ++hour) {
    int days = 0;
    for (int day = 0; day < 7; ++day) {
      const Slot& place = slots_[day * 24 + hour];
      if (place.seen > 0) hours.at(hour) += (place.usual - hours.at(hour)) / ++days;
    }
  }
  double today = 0;
  double this_hour = 0;
  double days_with_this_hour = 0;
  for (int day = 0; day < 7; ++day) {
    double actual = 0;
    double average = 0;
    for (int hour = 0; hour < 24; ++hour) {
      if (slots_[day * 24 + hour].seen == 0) continue;
      actual += slots_[day * 24 + hour].usual;
      average += hours.at(hour);
    }
    const double weight = average == 0 ? 0 : actual / average;
    if (day == moment.weekday) today = weight;
    if (slots_[day * 24 + moment.hour].seen == 0) continue;
    this_hour += slots_[day * 24 + moment.hour].usual;
    days_with_this_hour += weight;
  }
  const double smooth = days_with_this_hour == 0 ? 0 : today * this_hour / days_with_this_hour;
  // An hour may be its own, as when the weekend starts at another zone's midnight.
  const Slot& place = slot(moment);
  return place.seen >= 2 && std::abs(place.usual - smooth) > 0.25 * std::abs(smooth) ? place.usual : smooth;
}

bool Forecaster::knows(const Moment& moment) const {
  if (slot(moment).known_on(moment.day)) return true;
  if (shape_.season != Season::hour_by_weekday) return false;
  const auto hours_seen =
      std::ranges::count_if(slots_.subspan(moment.weekday * 24UL, 24),
                            [&](const Slot& place) { return place.known_on(moment.day); });
  for (int day = 0; day < 7 && hours_seen >= 3; ++day) {
    if (slots_[day * 24 + moment.hour].seen > 0) return true;
  }
  return false;
}

double Forecaster::mean(const Moment& moment) const {
  return level_.now * (shape_.season == Season::hour_by_weekday ? smoothed(moment) : slot(moment).usual);
}

double Forecaster::doubt(const Moment& moment) const {
  const double sightings = shape_.season == Season::hour_by_weekday ? 5 : 1;
  return std::sqrt(1 + 1 / (sightings * std::max<double>(slot(moment).seen, 1)));
}

std::optional<double> Forecaster::second_guess(const Moment& moment, double time) const {
  if (time - level_.shifted_at < former_level_lasts) return mean(moment) * level_.former / level_.now;
  const Slot& place = slot(moment);
  const bool disputed = place.seen == 1 && (place.outliers != 0 || shape_.season == Season::hour_by_weekday);
  if (!disputed || place.odd_day == moment.day) return std::nullopt;
  return level_.now * place.sightings.back(0);
}

void Forecaster::learn(const Sample& sample) {
  if (shape_.season == Season::hour_by_weekday) return;
  Slot& place = slot(sample.moment);
  // The first sight of a place defines it.
  if (place.seen == 0) {
    place.reset(sample.value / level_.now);
    if (!sample.normal && shape_.season != Season::none) place.odd_day = sample.moment.day;
    return;
  }
  if (!knows(sample.moment)) return;
  const double expected = mean(sample.moment);
  const double size = std::abs(sample.surprise);
  if (size > suspicious) {
    if (follow_shift(sample)) return;
  } else if (sample.value != 0 || expected != 0) {
    level_.streak = 0;
  }
  const double held =
      size > suspicious ? expected + (sample.value - expected) * suspicious / size : sample.value;
  if (shape_.season == Season::none) {
    if (size > outlying) return;
    place.seen = static_cast<std::int16_t>(std::min(place.seen + 1, 1000));
    place.usual +=
        static_cast<float>(std::max(1.0 / place.seen, shape_.gain) * (held / level_.now - place.usual));
    return;
  }
  if (size <= outlying) {
    level_.now = std::clamp(level_.now * (1 + shape_.gain * pull(sample, held, expected)), 1e-6, 1e6);
  }
  // Days of nothing are an outage, not a new daily pattern.
  if (shape_.season != Season::hour || !sample.collapsed || level_.streak < 3) sight(sample);
}

void Forecaster::sight(const Sample& sample) {
  Slot& place = slot(sample.moment);
  const double value = sample.value / level_.now;
  const int side = std::abs(sample.surprise) <= outlying ? 0 : sample.surprise > 0 ? 1 : -1;
  if (side != 0 && std::exchange(place.odd_day, sample.moment.day) == sample.moment.day) return;
  place.outliers = static_cast<std::int16_t>(side * place.outliers > 0 ? place.outliers + side : side);
  if (std::abs(place.outliers) >= 3) {
    // Three visits in a row have brought something else: the place has changed, though the rest have not.
    const std::array<double, 2> earlier{place.sightings.back(1), place.sightings.back(0)};
    place.reset(earlier[0]);
    place.add(earlier[1]);
  } else if (side != 0 && place.sightings.size() == 1) {
    // Two sightings disagree. A third will say which was the fault.
    return place.sightings.add(value);
  }
  place.add(value);
}

bool Forecaster::follow_shift(const Sample& sample) {
  const double expected = mean(sample.moment);
  const double guess = level_.streak_expected == 0 ? level_.streak_actual / std::max(level_.streak, 1)
                                                   : expected * level_.streak_actual / level_.streak_expected;
  const bool same_side = (guess > expected) == (sample.value > expected);
  if (level_.streak == 0 || !same_side || !alike(sample, guess, expected)) {
    level_.streak = 0;
    level_.streak_actual = level_.streak_expected = 0;
    level_.streak_start = sample.time;
  }
  ++level_.streak;
  level_.streak_actual += sample.value;
  level_.streak_expected += expected;
  const bool lasted = has_lasted(level_.streak, sample.time - level_.streak_start, sample.collapsed);
  if (!lasted && !(sample.accepted && sample.value * expected > 0)) return false;
  move_to(sample, level_.streak_actual / level_.streak_expected);
  return true;
}

void Forecaster::move_to(const Sample& sample, double ratio) {
  const double moved = level_.now * ratio;
  if (moved > 1e-6 && moved < 1e6) {
    level_ = {.now = moved, .former = level_.now, .shifted_at = sample.time};
    return;
  }
  // No factor leads to zero, from it, or across it.
  level_.streak = 0;
  slot(sample.moment).reset(sample.value / level_.now);
}

}  // namespace epicenter::detectors
