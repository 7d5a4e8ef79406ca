// Several forecasters of one series, each with its errors on several scales, weighed by those errors.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/detectors/forecaster.hpp"
#include "core/detectors/long_view.hpp"
#include "core/detectors/month_effects.hpp"
#include "core/detectors/opinion.hpp"
#include "core/detectors/sizes.hpp"

namespace epicenter::detectors {

inline constexpr std::array<Shape, 9> shapes{{
    {Season::none, 0.25, 0},
    {Season::none, 0.03, 0},
    {Season::none, 0.8, 0},
    {Season::hour, 0.06, 0},
    {Season::hour, 0.5, 0},
    {Season::weekday, 0.08, 0},
    {Season::weekday, 0.35, 0},
    {Season::hour_by_weekday, 0.06, 3},
    {Season::hour_of_week, 0.06, 7},
}};

// A value to judge, and the circumstances.
struct Question {
  double time = 0;
  Moment moment;
  double value = 0;
  double cadence = 0;
  double total = 0;  // if the value is the growth of a running total, that total
  // The runs that were missed, whose growth the value includes, and how many each of these stands for.
  std::vector<Moment> missed;
  double missed_weight = 1;
};

class Ensemble {
 public:
  explicit Ensemble(Quantity quantity) : sizes_(quantity) {}

  // Changes nothing.
  Verdict judge(const Question& question, const Sensitivity& sensitivity);
  void learn(const Question& question, bool accepted);

 private:
  static constexpr std::size_t slot_count = [] {
    std::size_t count = 0;
    for (const Shape& shape : shapes) count += shape.slots();
    return count;
  }();

  // One forecaster's errors on one scale.
  struct Expert {
    Noise noise;
    double score = 0;  // the log likelihood of recent points
  };
  // A surprising value that a person has called normal.
  struct Taught {
    double value = 0;
    double until = -1e18;
  };
  using Predictions = std::array<Prediction, scales.size()>;

  Forecaster forecaster(std::size_t shape);
  std::size_t stand_in(std::size_t shape, const Moment& moment);
  double score(std::size_t shape, std::size_t scale) const;
  Predictions predict(std::size_t shape, const Question& question, double ratio = 1);
  Prediction leader(const Question& question);
  Prediction around(Prediction prediction, double mean, const Question& question) const;
  bool is_restless() const;
  bool in_first_week(const Question& question) const;

  void ask_experts(const Question& question, double best_score, double ratio, Opinion& opinion);
  void ask_precedents(const Question& question, const Prediction& best, Opinion& opinion);

  double month_ratio(const Question& question, const Prediction& plain);
  void learn_temperament(const Question& question, const Prediction& best);
  void rate(Expert& expert, const Prediction& prediction, const Question& question, bool keep_error) const;
  void learn_shape(std::size_t shape, const Predictions& predictions, const Question& question, double ratio,
                   bool normal, bool accepted);
  void keep_up(const std::array<bool, shapes.size()>& unseen);

  std::array<Slot, slot_count> slots_{};
  std::array<Level, shapes.size()> levels_{};
  std::array<std::array<Expert, scales.size()>, shapes.size()> experts_{};
  std::array<Taught, 6> taught_{};
  MonthEffects months_;
  Sizes sizes_;
  Tails tails_;
  LongView long_view_;
  double restless_share_ = 0;
  double previous_ = 0;
  double before_change_ = 0;
  std::int64_t points_ = 0;
  bool returned_ = false;  // the last change undid the one before
};

}  // namespace epicenter::detectors
