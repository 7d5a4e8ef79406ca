#include "core/detectors/opinion.hpp"

#include <algorithm>
#include <cmath>

namespace epicenter::detectors {
namespace {

// Errors of this share of the mean are ordinary for a table's metrics.
constexpr double ordinary_spread = 0.08;
// When wary, a change of less than about five times this share of the mean is no anomaly.
constexpr double wary_spread = 0.06;

}  // namespace

void Opinion::consider(Prediction prediction, double log_weight) {
  if (wary_) {
    const double widening = std::clamp(prediction.spread() / 0.125, 1.0, 2.0);
    prediction.deviation = std::max(
        {prediction.deviation, widening * prediction.usual_deviation, wary_spread * prediction.size()});
  }
  // Real faults are large, so a narrow prediction has fewer of them just beyond its edge than a wide one.
  if (prediction.mean != 0)
    log_weight -= 2 * std::log(std::clamp(prediction.spread() / ordinary_spread, 0.3, 2.0));
  // A deviation that rests on few errors may be too small, unless it is the floor.
  const double floored = std::min(prediction.deviation / std::max(prediction.usual_deviation, 1e-200), 30.0);
  const double freedom =
      1 / (1 / tails_.freedom() + 1 / (std::max(prediction.errors, 2) * floored * floored));

  const double density = log_weight + log_density(prediction.surprise(value_) / tails_.width(), freedom);
  const double confidence = sensitivity_.confidence(density);
  verdict_.confidence = considered_ ? std::min(verdict_.confidence, confidence) : confidence;
  considered_ = true;

  const double edge = sensitivity_.log_density_at_warning();
  if (log_weight <= edge) return;
  const double z = tails_.width() * reach(edge - log_weight, freedom);
  const double low = prediction.value_at(-z);
  const double high = prediction.value_at(z);
  // A range that lies apart from the expected value is shown only when it is what excused this one.
  if (density < edge && (verdict_.expected < low || verdict_.expected > high)) return;
  verdict_.low = std::min(verdict_.low, low);
  verdict_.high = std::max(verdict_.high, high);
}

void Opinion::bound_by(const LongView::Extent& extent, const Prediction& best) {
  // The extent ends where a normal distribution would reach the default warning.
  const auto z_at = [](const Sensitivity& sensitivity) {
    return std::sqrt(-2 * std::min(sensitivity.log_density_at_warning(), 0.0));
  };
  const double stretch = z_at(sensitivity_) / z_at({});
  // What the forecast itself expects is never out of bounds.
  const double low = std::min(extent.mean - stretch * extent.below, best.value_at(-1));
  const double high = std::max(extent.mean + stretch * extent.above, best.value_at(1));
  verdict_.low = std::max(verdict_.low, low);
  verdict_.high = std::min(verdict_.high, high);
  if (value_ >= low && value_ <= high) return;
  const double z = z_at({}) * (value_ - extent.mean) / (value_ < low ? extent.below : extent.above);
  verdict_.confidence = std::max(verdict_.confidence, sensitivity_.confidence(-z * z / 2));
}

}  // namespace epicenter::detectors
