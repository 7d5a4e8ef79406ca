// Recognises a series that is measured more often than it changes, as a table rebuilt nightly is.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/detectors/recent.hpp"

namespace epicenter::detectors {

class Steps {
 public:
  void changed(double time, double value) {
    // A series that switches among a few values follows the calendar, or has faults. It takes no steps.
    const bool is_new = std::ranges::count(values_.values(), static_cast<float>(value)) == 0;
    returns_ = static_cast<std::uint8_t>(returns_ << 1U | (is_new ? 0U : 1U));
    if (values_.size() > 0) gaps_.add(time - changed_at_);
    values_.add(value);
    changed_at_ = time;
  }

  // The usual time between steps, or 0 if it is not that kind of series.
  double period(double cadence) const {
    const double gap = gaps_.quantile(0.3);
    return gaps_.size() >= 3 && std::popcount(returns_) <= 2 && gap > 2.5 * cadence ? gap : 0;
  }
  double changed_at() const { return changed_at_; }

 private:
  Recent<8> values_;
  Recent<8> gaps_;
  double changed_at_ = 0;
  std::uint8_t returns_ = 0;  // a bit for each recent change
};

}  // namespace epicenter::detectors
