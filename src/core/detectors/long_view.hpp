// The ground that a series has covered over a long stretch, spikes included.
#pragma once

#include <algorithm>
#include <cmath>

namespace epicenter::detectors {

class LongView {
 public:
  // How far from the mean the ground reaches on each side.
  struct Extent {
    double mean;
    double below;
    double above;
  };

  void add(double value) {
    if (points_ == 0) lowest_ = highest_ = value;
    points_ = std::min(points_ + 1, memory);
    const double error = value - mean_;
    mean_ += error / points_;
    variance_ = (1 - 1 / points_) * (variance_ + error * error / points_);
    lowest_ = std::min(value, lowest_ + (mean_ - lowest_) / record_memory);
    highest_ = std::max(value, highest_ + (mean_ - highest_) / record_memory);
  }

  double mean() const { return mean_; }

  // It ends at the recent record, within limits counted in standard deviations.
  Extent extent(double least_deviation) const {
    const double deviation = std::max(std::sqrt(variance_), least_deviation);
    const auto reach = [&](double record) {
      return std::clamp(std::abs(record - mean_), 3 * deviation, 5 * deviation);
    };
    return {mean_, reach(lowest_), reach(highest_)};
  }

 private:
  static constexpr double memory = 400;
  static constexpr double record_memory = 200;

  double mean_ = 0;
  double variance_ = 0;
  double lowest_ = 0;
  double highest_ = 0;
  double points_ = 0;
};

}  // namespace epicenter::detectors
