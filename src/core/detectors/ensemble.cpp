// The constants here were chosen with bench/detector.py.
#include "core/detectors/ensemble.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace epicenter::detectors {
namespace {

// An expert is trusted with its own errors after this many.
constexpr int least_errors = 3;
// Log weights, the leader's being 0: of a guess from precedent, and of an expert not worth asking.
constexpr double precedent_weight = -2;
constexpr double least_weight = -5;
constexpr double weight_per_score = 1.5;
// Errors beyond this share of the value make a series very noisy.
constexpr double coarse_spread = 0.18;
constexpr double noisy_spread = 0.2;
constexpr double lesson_lasts = 35 * day_seconds;

}  // namespace

Forecaster Ensemble::forecaster(std::size_t shape) {
  std::size_t first = 0;
  for (std::size_t earlier = 0; earlier < shape; ++earlier) first += shapes.at(earlier).slots();
  const std::size_t owner = shapes.at(shape).slots() == 0 ? shape + 1 : shape;
  return {shapes.at(shape), levels_.at(owner), std::span{slots_}.subspan(first, shapes.at(owner).slots())};
}

std::size_t Ensemble::stand_in(std::size_t shape, const Moment& moment) {
  while (shape != 0 && !forecaster(shape).knows(moment)) shape = shapes.at(shape).simpler;
  return shape;
}

// Until errors say otherwise, small ones are taken to be in proportion, and large ones to be a count's.
double Ensemble::score(std::size_t shape, std::size_t scale) const {
  constexpr std::array<double, scales.size()> fine_priors{-5, -2.5, 0};
  constexpr std::array<double, scales.size()> coarse_priors{-1, 0, -5};
  const bool coarse = (sizes_.counts() && sizes_.magnitude() < 50) ||
                      experts_.at(shape).back().noise.deviation() > coarse_spread;
  return experts_.at(shape).at(scale).score + (coarse ? coarse_priors : fine_priors).at(scale);
}

Prediction Ensemble::around(Prediction prediction, double mean, const Question& question) const {
  const bool idle = sizes_.is_idle(mean);
  prediction.mean = idle ? 0 : mean;
  if (idle) prediction.usual_deviation = 0;
  // The floor is measured where an alarm would begin, since the axis bends.
  const double size = std::abs(prediction.mean);
  const double reach = size + 4 * sizes_.least_deviation(mean, question.value, question.total);
  const double floor = (prediction.axis.to(reach) - prediction.axis.to(size)) / 4;
  prediction.deviation = std::max({prediction.usual_deviation, floor, 1e-100});
  return prediction;
}

Ensemble::Predictions Ensemble::predict(std::size_t shape, const Question& question, double ratio) {
  const std::size_t known_shape = stand_in(shape, question.moment);
  const Forecaster model = forecaster(known_shape);
  double mean = model.mean(question.moment);
  for (const Moment& missed : question.missed) {
    if (model.knows(missed)) mean += question.missed_weight * model.mean(missed);
  }
  const double runs = 1 + question.missed_weight * static_cast<double>(question.missed.size());
  Predictions predictions;
  for (std::size_t scale = 0; scale < scales.size(); ++scale) {
    std::size_t source = known_shape;
    while (source != 0 && experts_.at(source).at(scale).noise.count() < least_errors) {
      source = shapes.at(source).simpler;
    }
    const Noise& noise = experts_.at(source).at(scale).noise;
    // After a long time at zero there are hardly any errors, and one of them may be a fault.
    const bool untried = noise.count() < least_errors && points_ >= silent_runs;
    const double doubt = model.doubt(question.moment) * (ratio == 1 ? 1 : 1.3) *
                         (scales.at(scale) == Scale::linear ? std::sqrt(runs) : 1);
    predictions.at(scale) = around({.axis = sizes_.axis(scales.at(scale)),
                                    .usual_deviation = untried ? 0 : noise.deviation() * doubt,
                                    .doubt = doubt,
                                    .errors = noise.count(),
                                    .score = score(shape, scale),
                                    .shape = &shapes.at(shape)},
                                   mean * ratio, question);
  }
  return predictions;
}

Prediction Ensemble::leader(const Question& question) {
  std::size_t best_shape = 0;
  std::size_t best_scale = 0;
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    for (std::size_t scale = 0; scale < scales.size(); ++scale) {
      if (score(shape, scale) <= score(best_shape, best_scale)) continue;
      best_shape = shape;
      best_scale = scale;
    }
  }
  return predict(best_shape, question).at(best_scale);
}

// A series that wanders, is very noisy or often spikes. No forecast of it deserves much trust.
bool Ensemble::is_restless() const { return restless_share_ > 0.5 || tails_.heavy(); }

bool Ensemble::in_first_week(const Question& question) const {
  return static_cast<double>(points_) * question.cadence <= 7 * day_seconds;
}

Verdict Ensemble::judge(const Question& question, const Sensitivity& sensitivity) {
  const Prediction best = leader(question);
  const MonthEffects::Effect month = months_.expected(question.moment);
  const bool month_required = month.required && question.cadence > 0.75 * day_seconds;
  // However wild a series is, it does not empty by chance.
  const bool empty = sizes_.is_empty(question.value);
  Opinion opinion{question.value, best.mean * (month_required ? month.ratio : 1), empty ? Tails{} : tails_,
                  is_restless() && !empty, sensitivity};
  if (month.ratio != 1) ask_experts(question, best.score, month.ratio, opinion);
  if (!month_required || month.ratio == 1) {
    ask_experts(question, best.score, 1, opinion);
    ask_precedents(question, best, opinion);
  }
  if (is_restless() && month.ratio == 1 && question.missed.empty()) {
    const double least = sizes_.least_deviation(long_view_.mean(), question.value, question.total);
    opinion.bound_by(long_view_.extent(least), best);
  }
  for (const Taught& taught : taught_) {
    if (question.time < taught.until) opinion.consider(around(best, taught.value, question), 0);
  }
  return opinion.verdict();
}

void Ensemble::ask_experts(const Question& question, double best_score, double ratio, Opinion& opinion) {
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    const auto log_weight = [&](std::size_t scale) {
      return weight_per_score * (score(shape, scale) - best_score);
    };
    if (std::max({log_weight(0), log_weight(1), log_weight(2)}) < least_weight) continue;
    const Predictions predictions = predict(shape, question, ratio);
    const auto second =
        forecaster(stand_in(shape, question.moment)).second_guess(question.moment, question.time);
    for (std::size_t scale = 0; scale < scales.size(); ++scale) {
      if (log_weight(scale) < least_weight) continue;
      opinion.consider(predictions.at(scale), log_weight(scale));
      if (!second || ratio != 1 || !question.missed.empty()) continue;
      opinion.consider(around(predictions.at(scale), *second, question),
                       log_weight(scale) + precedent_weight);
    }
  }
}

// One hour may differ from the rest, as a nightly job's does, without making a finer shape the leader.
void Ensemble::ask_precedents(const Question& question, const Prediction& best, Opinion& opinion) {
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    const Season season = shapes.at(shape).season;
    const bool finer =
        season == Season::hour_of_week || (season == Season::hour && best.shape->season == Season::none);
    if (!finer || shapes.at(shape).wanders()) continue;
    if (forecaster(shape).sightings(question.moment) < (season == Season::hour ? 2 : 1)) continue;
    opinion.consider(around(best, predict(shape, question).front().mean, question), precedent_weight);
  }
}

void Ensemble::learn(const Question& question, bool accepted) {
  const bool normal = points_ == 0 || judge(question, {}).confidence < default_warning;
  if (accepted && !normal) {
    *std::ranges::min_element(taught_, {}, &Taught::until) = {question.value, question.time + lesson_lasts};
  }
  const Prediction best = leader(question);
  const double ratio = month_ratio(question, best);
  learn_temperament(question, around(best, best.mean * ratio, question));
  if (question.missed.empty()) long_view_.add(question.value / ratio);
  // Shapes lean on each other, so all predict before any learns.
  std::array<Predictions, shapes.size()> predictions;
  std::array<bool, shapes.size()> unseen{};
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    unseen.at(shape) = !forecaster(shape).knows(question.moment);
    predictions.at(shape) = predict(shape, question, ratio);
  }
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    learn_shape(shape, predictions.at(shape), question, ratio, normal, accepted);
  }
  if (in_first_week(question)) keep_up(unseen);
  if (question.missed.empty() && normal) sizes_.add(question.value);
  if (question.value != previous_) {
    returned_ = points_ > 1 && question.value == before_change_;
    before_change_ = std::exchange(previous_, question.value);
  }
  ++points_;
}

// The month's effect on this value, if it shows one that was foreseen. Notes any other for next month.
double Ensemble::month_ratio(const Question& question, const Prediction& plain) {
  const double surprise = std::abs(plain.surprise(question.value));
  if (surprise < suspicious || plain.mean == 0 || points_ < silent_runs) return 1;
  const double ratio = question.value / plain.mean;
  if (std::abs(ratio) < 1e-3 || std::abs(ratio) > 1e3) return 1;
  const double foreseen = months_.expected(question.moment).ratio;
  months_.note(question.moment, ratio, std::abs(plain.value_at(5) / plain.mean - 1));
  const double with_effect = around(plain, plain.mean * foreseen, question).surprise(question.value);
  return std::abs(with_effect) < std::min(surprise, 5.0) ? foreseen : 1;
}

void Ensemble::learn_temperament(const Question& question, const Prediction& best) {
  if (points_ <= silent_runs || question.value == previous_) return;
  if (sizes_.is_empty(question.value) || sizes_.is_idle(best.mean)) return;
  // Errors far below the floor crowd around zero, which a heavy tail's narrow peak would fit best.
  if (best.usual_deviation > 0.9 * best.deviation) tails_.add(best.surprise(question.value));
  // Small counts are noisy, but in a way that is well understood.
  const bool poisson = sizes_.counts() && best.spread() * std::sqrt(std::abs(best.mean)) < 1.5;
  const bool restless = best.shape->wanders() || (best.spread() > noisy_spread && !poisson);
  restless_share_ += ((restless ? 1 : 0) - restless_share_) / 40;
}

void Ensemble::rate(Expert& expert, const Prediction& prediction, const Question& question,
                    bool keep_error) const {
  // A value that merely stands still says nothing about the size of changes, unless the series has
  // come back to it: then it is a constant, and the changes were faults.
  const bool still = question.value == previous_;
  const double z = prediction.surprise(question.value);
  if (points_ > least_errors) {
    const double breadth = std::max(std::abs(question.value), 0.1 * sizes_.magnitude());
    const double sharpness = still || question.value == 0
                                 ? 1
                                 : breadth * prediction.axis.slope(question.value) / prediction.deviation;
    // Scores remember about three weeks. A fault costs every expert the same.
    const double memory = std::clamp(21 * day_seconds / std::max(question.cadence, 1.0), 60.0, 2000.0);
    constexpr double fault_density = 0.03;
    expert.score +=
        std::log(sharpness * std::exp(log_density(z, 15)) + fault_density) - expert.score / memory;
  }
  const bool outage = sizes_.is_empty(question.value) && std::abs(z) > 3;
  if (!keep_error || outage || sizes_.is_idle(prediction.mean)) return;
  if (!still || returned_ || expert.noise.count() < least_errors)
    expert.noise.add(z * prediction.deviation / prediction.doubt);
}

void Ensemble::learn_shape(std::size_t shape, const Predictions& predictions, const Question& question,
                           double ratio, bool normal, bool accepted) {
  Forecaster model = forecaster(shape);
  // Growth over several runs says nothing about this place, unless the others never have a run.
  const bool clean = std::ranges::none_of(
      question.missed, [&](const Moment& missed) { return model.knows(missed) || in_first_week(question); });
  const bool keep_error = clean && model.knows(question.moment);
  for (std::size_t scale = 0; scale < scales.size(); ++scale) {
    rate(experts_.at(shape).at(scale), predictions.at(scale), question, keep_error);
  }
  if (!clean) return;
  const Prediction& best = *std::ranges::max_element(predictions, {}, &Prediction::score);
  model.learn({.time = question.time,
               .moment = question.moment,
               .value = question.value / ratio,
               .magnitude = sizes_.average(),
               .tolerance = 0.5 * (best.value_at(4.5) - best.value_at(-4.5)) / std::abs(ratio),
               .surprise = points_ <= least_errors ? 0 : best.surprise(question.value),
               .collapsed = sizes_.is_collapsed(question.value),
               .normal = normal,
               .accepted = accepted});
}

// A shape that is still meeting its places starts the race close behind the leader.
void Ensemble::keep_up(const std::array<bool, shapes.size()>& unseen) {
  for (std::size_t scale = 0; scale < scales.size(); ++scale) {
    double best = experts_[0].at(scale).score;
    for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
      if (!unseen.at(shape)) best = std::max(best, experts_.at(shape).at(scale).score);
    }
    for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
      if (unseen.at(shape)) experts_.at(shape).at(scale).score = best - 2;
    }
  }
}

}  // namespace epicenter::detectors
