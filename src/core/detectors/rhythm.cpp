#include "core/detectors/rhythm.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace epicenter::detectors {
namespace {

constexpr double week_seconds = 7 * day_seconds;
constexpr double long_weekend = 4 * day_seconds;
constexpr double longer_than_weekly = 8 * day_seconds;
constexpr double nearby = 2 * hour_seconds;
// How fast the log odds of an anomaly grow with each margin's length of delay.
constexpr double steepness = 4;

double log_odds(double confidence) { return std::log(confidence / (100.001 - confidence)); }
double apart(double a, double b, double period) { return std::abs(std::remainder(a - b, period)); }

// The nth longest, counting from 0, or 0 if there are too few.
double longest(std::vector<double> lengths, std::size_t n) {
  if (lengths.size() <= n) return 0;
  std::ranges::nth_element(lengths, lengths.begin() + static_cast<std::ptrdiff_t>(n), std::greater{});
  return lengths[n];
}

double median(const std::vector<double>& lengths) { return longest(lengths, lengths.size() / 2); }

// Clockwork loads get little slack. Updates that come at random have long gaps now and then.
double slack(std::vector<double> lengths, double usual) {
  const double middle = median(lengths);
  for (double& length : lengths) length = std::abs(length - middle);
  const double spread = 1.48 * median(lengths);
  const double randomness = middle > 0 ? std::min(spread / middle, 1.0) : 0;
  return spread * (3 + 9 * randomness) * (1 + 3 / static_cast<double>(lengths.size())) +
         randomness * randomness * usual;
}

}  // namespace

void Rhythm::close_spell() {
  if (blacked_out_ && accepted_length_ == 0) return;
  if (accepted_length_ > 0) current_.suspect = false;
  const double hour = std::floor(current_.start / hour_seconds);
  auto& occasions = spells_.at(static_cast<std::size_t>(hour - 168 * std::floor(hour / 168)));
  auto* place = std::ranges::find_if(occasions, [&](const Spell& spell) {
    return spell.length >= 0 && std::floor(spell.start / hour_seconds) == hour;
  });
  if (place != occasions.end() && place->length >= current_.length) return;
  if (place == occasions.end()) {
    place = std::ranges::min_element(occasions, {}, [](const Spell& spell) {
      return std::pair{spell.length >= 0, spell.start};
    });
  }
  *place = current_;
}

std::optional<Rhythm::Allowance> Rhythm::allowance(double now) const {
  const auto lengths = [&](bool suspect, double period, double within) {
    std::vector<double> found;
    for (const auto& occasions : spells_) {
      for (const Spell& spell : occasions) {
        if (spell.length < 0 || spell.suspect != suspect) continue;
        // Memory is counted back from the last update, so that a long silence does not erase it.
        const double memory = std::max(suspect && period < week_seconds ? 15 * day_seconds : 36 * day_seconds,
                                       8.0 * spell.length);
        if (current_.start - spell.start > memory) continue;
        if (apart(spell.start, current_.start, period) <= within) found.push_back(spell.length);
      }
    }
    return found;
  };
  const std::vector<double> all = lengths(false, week_seconds, week_seconds);
  if (all.size() < 2) {
    // It may have been stale from the start. But one with no sign of any update may be meant to stand still.
    const bool ever_updated = std::abs(current_.start - first_time_) > 60;
    const double margin = std::max({longer_than_weekly, longest(all, 0), 2 * accepted_length_});
    if (!ever_updated || current_.length <= longer_than_weekly) return std::nullopt;
    return Allowance{longest(all, 0), margin, true};
  }
  // The first spell may have begun before we looked. After it, allow for a weekend that is yet to be seen.
  if (all.size() == 2)
    return Allowance{longest(all, 0), std::max({long_weekend, longest(all, 0), 2 * accepted_length_})};
  std::vector<double> this_time_of_day = lengths(false, day_seconds, nearby);
  if (this_time_of_day.size() < 5) this_time_of_day = all;
  std::vector<double> this_time_of_week;
  for (int doublings = 0; this_time_of_week.empty(); ++doublings) {
    this_time_of_week = lengths(false, week_seconds, std::ldexp(nearby, doublings));
  }
  const double usual = std::max({longest(this_time_of_week, 0), median(this_time_of_day),
                                 longest(lengths(true, week_seconds, nearby), 1),
                                 longest(lengths(true, day_seconds, nearby), 2), 2 * accepted_length_});
  // A load that is a little late shows as one whole run late.
  const double cadence = calendar_.cadence();
  double margin = std::max(
      {1.25 * std::clamp(cadence, 240.0, hour_seconds), 0.15 * usual, slack(this_time_of_day, usual)});
  // A run between two scheduled ones sees ages that they never do.
  if (now - last_time_ < 0.75 * cadence && now - last_time_ < current_.length) margin += cadence;
  return Allowance{usual, margin};
}

Verdict Rhythm::observe(const Point& point, const Sensitivity& sensitivity) {
  if (!std::isfinite(point.value)) return {};
  const double now = seconds_of((point.at + point.utc_offset).time_since_epoch());
  const double age = std::clamp(point.value, 0.0, 1e12);
  if (points_ == 0) {
    first_time_ = now;
  } else if (now - age > current_.start + std::min(60.0, 0.25 * (now - last_time_))) {
    close_spell();
    current_ = {};
    accepted_length_ = 0;
    blacked_out_ = false;
  }
  current_.start = now - age;
  current_.length = std::max(current_.length, static_cast<float>(age));

  Verdict verdict;
  if (const auto allowed = points_ < silent_runs ? std::nullopt : allowance(now)) {
    const double delay = (age - allowed->usual) / allowed->margin;
    const double delay_at_warning =
        1 + (log_odds(sensitivity.warning) - log_odds(default_warning)) / steepness;
    verdict = {.learning = false,
               .expected = allowed->usual,
               .high = allowed->usual + delay_at_warning * allowed->margin,
               .confidence = 100 / (1 + std::exp(-log_odds(default_warning) - steepness * (delay - 1)))};
    // The first weekend has no precedent, and so becomes one.
    const bool seen_before = current_.start - first_time_ >= seconds_of(full_week) - day_seconds;
    // So does a monthly table's first whole month, but not an outage that it was found in.
    const bool doubtful = allowed->guessed ? current_.start < first_time_ : seen_before;
    current_.suspect = current_.suspect || (delay > 1 && doubtful);
    blacked_out_ = blacked_out_ || (delay > 0.5 && point.lesson == Lesson::ignore);
    verdict.limit_if_young(allowed->guessed || (!seen_before && age < long_weekend) ? 0 : now - first_time_);
  }
  if (point.lesson == Lesson::accept) accepted_length_ = age;
  calendar_.add(now);
  last_time_ = now;
  ++points_;
  return verdict;
}

}  // namespace epicenter::detectors
