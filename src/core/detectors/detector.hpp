// Judges each point of a series from the points before it, with no tuning.
#pragma once

#include <array>
#include <cstdint>

#include "core/detectors/calendar.hpp"
#include "core/detectors/ensemble.hpp"
#include "core/detectors/steps.hpp"
#include "core/detectors/verdict.hpp"

namespace epicenter::detectors {

// Its state has a fixed size and holds no pointers, so a point costs the same however many came before,
// and the bytes can be stored between runs.
class Detector {
 public:
  explicit Detector(Quantity quantity = Quantity::amount)
      : values_(quantity), growth_(quantity), quantity_(quantity) {}

  Quantity quantity() const { return quantity_; }

  // Points come in order of time. One that is not finite is passed over.
  Verdict observe(const Point& point, const Sensitivity& sensitivity = {});

 private:
  struct Reading {
    double time = 0;
    double value = 0;
  };

  bool is_running_total() const { return changes_ >= 4 && std::abs(direction_) > 0.7; }
  Question growth_since(const Reading& start, const Reading& now) const;
  Verdict judge_growth(const Reading& start, const Reading& now, const Sensitivity& sensitivity);
  Verdict observe_value(const Reading& now, bool changed, Lesson lesson, const Sensitivity& sensitivity);
  Verdict observe_growth(const Reading& now, Lesson lesson, const Sensitivity& sensitivity);
  void forget_opening_fault();

  std::array<Point, silent_runs> opening_{};
  Calendar calendar_;
  Steps steps_;
  Verdict last_step_;
  Ensemble values_;
  Ensemble growth_;
  Reading last_;
  Reading last_normal_;
  double first_time_ = 0;
  double direction_ = 0;  // of recent changes, from -1 to 1
  double lost_at_ = 0;
  std::int64_t points_ = 0;
  std::int32_t changes_ = 0;
  std::int32_t points_since_loss_ = 0;
  Quantity quantity_;
  bool negative_ = false;
};

}  // namespace epicenter::detectors
