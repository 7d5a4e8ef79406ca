// The odds of "this one asset broke" against "each of these broke by itself", as natural logarithms. Each
// fault that a suspect makes unnecessary counts for it, and each asset that it should have made stale, but
// that has not failed, counts against it. Run `make bench-accuracy` after changing any of this.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace epicenter::inference {

// Hiding a fault is worse than a needless page, so a suspect must win by this much.
inline constexpr double margin = 2.5;

// Connectors die more often than tables do, and have no checks of their own.
inline constexpr double connector_credit = 1.5;
// Two outages at once are rarer than two stale tables.
inline constexpr double outages_credit = 1;
inline constexpr double standing_credit = 0.4;

// An asset with no known check may be watched by a monitor that reports only failures.
inline constexpr double unknown_doubt = 0.3;
// Where checks report passes too, it is more likely not watched at all.
inline constexpr double unwatched_doubt = 0.1;
// One with a check that has not shown it to be fresh. One that is fresh cancels a fault.
inline constexpr double silent_doubt = 1;
// Staleness may not reach a branch, or nobody may watch it, so no branch counts for more than this.
inline constexpr double most_branch_doubt = 10;

// How unlikely it is that a given asset breaks, with so many faults about.
inline double fault_weight(std::size_t assets, std::size_t faults = 0) {
  constexpr std::size_t on_a_bad_night = 5;
  return std::clamp(
      std::log(static_cast<double>(assets) / static_cast<double>(std::max(faults, on_a_bad_night))), 2.0,
      5.0);
}

// The evidence on one candidate.
struct Case {
  std::uint32_t faults = 0;       // that it would replace: symptoms, and narrower suspects
  std::uint32_t outages = 0;      // the suspects among them
  std::uint32_t symptoms = 0;     // under all of them
  std::uint32_t not_failing = 0;  // freshness checks
  std::uint32_t unknown = 0;      // assets with no known check
  double doubt = 0;
  double credit = 0;
  bool needs_three = false;  // it is the kind of table that any two others might share

  double gain(double weight) const { return (faults - 1.0) * weight - doubt; }

  bool wins(double weight) const {
    return faults >= (needs_three ? 3 : 2) && not_failing <= symptoms &&
           gain(weight) + credit + (outages >= 2 ? outages_credit : 0) > margin;
  }

  bool is_hopeless(double weight) const { return gain(weight) < -most_branch_doubt; }

  // What each fault costs if this suspect accounts for it.
  double price(double weight) const { return (weight + doubt - credit) / faults; }
};

}  // namespace epicenter::inference
