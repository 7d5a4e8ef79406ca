// How far off a forecast usually is.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "core/detectors/recent.hpp"

namespace epicenter::detectors {

// Errors may be of a fixed size, grow as a count's do, or be in proportion. Each has a scale on which
// they are even.
enum class Scale : std::uint8_t { linear, root, log };
inline constexpr std::array<Scale, 3> scales{Scale::linear, Scale::root, Scale::log};

// A scale that also takes zero and negative values: below `unit` it is close to linear.
struct Axis {
  Scale scale = Scale::linear;
  double unit = 1;

  double to(double value) const {
    if (scale == Scale::linear) return value;
    if (scale == Scale::log) return std::asinh(value / unit);
    return std::copysign(std::sqrt(std::abs(value) + unit) - std::sqrt(unit), value);
  }
  double from(double place) const {
    if (scale == Scale::linear) return place;
    if (scale == Scale::log) return unit * std::sinh(place);
    return place * (std::abs(place) + 2 * std::sqrt(unit));
  }
  double slope(double value) const {
    if (scale == Scale::linear) return 1;
    return scale == Scale::log ? 1 / std::hypot(value, unit) : 0.5 / std::sqrt(std::abs(value) + unit);
  }
};

// The standard deviation of recent errors, leaving out those far beyond the rest.
class Noise {
 public:
  void add(double error) {
    errors_.add(std::abs(error));
    // Four and a half standard deviations, were the errors normal.
    const double limit = 6.7 * errors_.quantile(0.5);
    double squares = 0;
    double kept = 0;
    for (const double size : errors_.values()) {
      if (size > limit) continue;
      squares += size * size;
      ++kept;
    }
    deviation_ = std::sqrt(squares / kept);
  }

  double deviation() const { return deviation_; }
  int count() const { return static_cast<int>(errors_.size()); }

 private:
  Recent<64> errors_;
  double deviation_ = 0;
};

}  // namespace epicenter::detectors
