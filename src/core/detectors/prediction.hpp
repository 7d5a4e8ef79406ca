#pragma once

#include <algorithm>
#include <cmath>

#include "core/detectors/forecaster.hpp"
#include "core/detectors/noise.hpp"

namespace epicenter::detectors {

// One expert's distribution of the next value.
struct Prediction {
  Axis axis;
  double mean = 0;
  double usual_deviation = 0;  // on the axis
  double deviation = 0;        // the same, but no less than the floor
  double doubt = 1;            // the factor by which both are widened for this occasion
  int errors = 0;              // how many the deviation rests on
  double score = 0;
  const Shape* shape = nullptr;

  double surprise(double value) const { return (axis.to(value) - axis.to(mean)) / deviation; }
  double value_at(double z) const { return axis.from(axis.to(mean) + z * deviation); }
  // The mean's size in the axis's own steps, and the usual error as a share of that.
  double size() const { return std::max(axis.slope(mean) * std::abs(mean), 1e-100); }
  double spread() const { return usual_deviation / size(); }
};

}  // namespace epicenter::detectors
