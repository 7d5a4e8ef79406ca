// The plain mean and standard deviation of a long stretch of a series, spikes included.
#pragma once

#include <algorithm>
#include <cmath>

namespace epicenter::detectors {

class LongView {
 public:
  void add(double value) {
    points_ = std::min(points_ + 1, memory);
    const double error = value - mean_;
    mean_ += error / points_;
    variance_ = (1 - 1 / points_) * (variance_ + error * error / points_);
  }

  double mean() const { return mean_; }
  double deviation() const { return std::sqrt(variance_); }

 private:
  static constexpr double memory = 400;

  double mean_ = 0;
  double variance_ = 0;
  double points_ = 0;
};

}  // namespace epicenter::detectors
