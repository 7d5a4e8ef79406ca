// How large a series' normal values are, and so how small a change can mean anything.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/detectors/noise.hpp"

namespace epicenter::detectors {

// An amount in whole numbers is taken to count things, so that a change of 1 is never much. A share runs
// from 0 to 1, and is of what is present or of what is amiss.
enum class Quantity : std::uint8_t { amount, share_present, share_amiss };

// Next to nothing is left of something that was this large.
inline bool is_remnant(double value, double size) { return std::abs(value) <= 0.02 * size; }

class Sizes {
 public:
  explicit Sizes(Quantity quantity) : quantity_(quantity), counts_(quantity == Quantity::amount) {}

  void add(double value) {
    counts_ = counts_ && value == std::round(value);
    points_ = std::min(points_ + 1, 200);
    zero_share_ += ((value == 0 ? 1 : 0) - zero_share_) / points_;
    collapsed_share_ += ((is_collapsed(value) ? 1 : 0) - collapsed_share_) / points_;
    if (value == 0) return;
    nonzero_points_ = std::min(nonzero_points_ + 1, 50);
    magnitude_ += (std::abs(value) - magnitude_) / nonzero_points_;
  }

  bool counts() const { return counts_; }
  // Of the values that are not zero, and of all of them.
  double magnitude() const { return magnitude_; }
  double average() const { return magnitude_ * (1 - zero_share_); }

  bool is_collapsed(double value) const {
    return quantity_ == Quantity::share_amiss ? is_remnant(1 - value, 1 - average())
                                              : is_remnant(value, magnitude_);
  }
  // Next to nothing, in a series that nearly always has something.
  bool is_empty(double value) const { return is_collapsed(value) && collapsed_share_ < 0.02; }

  // A forecast of nothing, in a series that often has nothing. Its errors are not like the others.
  bool is_idle(double mean) const {
    return zero_share_ > 0.1 &&
           std::abs(mean) <= 0.01 * (established() ? magnitude_ : std::max(magnitude_, 1.0));
  }

  Axis axis(Scale scale) const {
    // Three eighths makes a count's root even (Anscombe).
    if (counts_) return {scale, scale == Scale::root ? 0.375 : std::max(0.1 * magnitude_, 1.0)};
    // A rate that is mostly zero has a floor far above its values, and the axis must be straight up to it.
    const double least = zero_share_ > 0.5 || magnitude_ == 0 ? 0.1 : 1e-30;
    return {scale, std::max((scale == Scale::root ? 0.02 : 0.1) * magnitude_, least)};
  }

  // The floor on a deviation, so that a series that has never moved does not alarm at its first small
  // change. `total` is the running total whose growth `value` is, or 0.
  double least_deviation(double mean, double value, double total) const {
    const bool whole = counts_ && value == std::round(value);
    const double least =
        std::max({(total != 0 ? 0.02 : 0.01) * std::abs(mean), 0.002 * magnitude_, whole ? 0.35 : 1e-30});
    if (!is_idle(mean) && (zero_share_ <= 0.5 || std::abs(mean) > 0.5 * magnitude_)) return least;
    // Mostly nothing: rare events, or a rate that is seldom above zero.
    return std::max(
        {least, whole ? 0.7 : 0.01, established() ? 0.3 * magnitude_ : 0, 0.002 * std::abs(total)});
  }

 private:
  bool established() const { return nonzero_points_ >= 3; }

  double magnitude_ = 0;
  double zero_share_ = 0;
  double collapsed_share_ = 0;
  std::int32_t points_ = 0;
  std::int32_t nonzero_points_ = 0;
  Quantity quantity_;
  bool counts_;
};

}  // namespace epicenter::detectors
