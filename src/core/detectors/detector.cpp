#include "core/detectors/detector.hpp"

#include <algorithm>
#include <cmath>

namespace epicenter::detectors {
namespace {

// State is kept in floats.
constexpr double largest = 1e30;
constexpr int most_missed = 168;

}  // namespace

Question Detector::growth_since(const Reading& start, const Reading& now) const {
  const double cadence = calendar_.cadence();
  Question question{.time = now.time,
                    .moment = calendar_.moment(now.time),
                    .value = now.value - start.value,
                    .cadence = cadence,
                    .total = start.value};
  // Runs less than a minute apart are made by hand, and keep no time.
  const double missed = cadence < 60 ? 0 : std::round((now.time - start.time) / cadence) - 1;
  for (int run = 1; run <= std::min<double>(missed, most_missed); ++run) {
    question.missed.push_back(calendar_.moment(now.time - run * cadence));
  }
  question.missed_weight = std::max(1.0, missed / most_missed);
  return question;
}

Verdict Detector::judge_growth(const Reading& start, const Reading& now, const Sensitivity& sensitivity) {
  Verdict verdict = growth_.judge(growth_since(start, now), sensitivity);
  verdict.expected += start.value;
  verdict.low += start.value;
  verdict.high += start.value;
  return verdict;
}

// A running total is judged by how much it has grown.
Verdict Detector::observe_growth(const Reading& now, Lesson lesson, const Sensitivity& sensitivity) {
  Verdict verdict = judge_growth(last_, now, sensitivity);
  bool learnable = lesson != Lesson::ignore;

  // A run between two scheduled ones may see none of the next growth, or all of it.
  const double cadence = calendar_.cadence();
  if (cadence >= 60 && now.time - last_.time < 0.6 * cadence && points_since_loss_ == 0) {
    verdict = judge_growth(last_, {last_.time + cadence, now.value}, sensitivity);
    verdict.low = std::min(verdict.low, last_.value);
    verdict.high = std::max(verdict.high, last_.value);
    if (now.value >= verdict.low && now.value <= verdict.high) verdict.confidence = 0;
    if (now.time - last_.time < 0.4 * cadence) return verdict;
    learnable = false;
  }

  // After an anomaly the total may go on from there, or come back. Only lost rows must come back.
  if (last_normal_.time != last_.time) {
    const Verdict resumed = judge_growth(last_normal_, now, sensitivity);
    const bool still_lost =
        points_since_loss_ > 0 && now.value < last_normal_.value &&
        !has_lasted(points_since_loss_, last_.time - lost_at_, is_remnant(now.value, last_normal_.value));
    if (still_lost || (verdict.confidence >= default_warning && resumed.confidence < verdict.confidence)) {
      if (still_lost || resumed.confidence < default_warning) learnable = false;
      verdict = resumed;
    }
  }
  if (learnable) growth_.learn(growth_since(last_, now), lesson == Lesson::accept);

  if (verdict.confidence < default_warning || lesson == Lesson::accept || !is_running_total()) {
    last_normal_ = now;
    points_since_loss_ = 0;
  } else if (direction_ > 0 && now.value < last_normal_.value) {
    if (points_since_loss_++ == 0) lost_at_ = now.time;
  }
  last_ = now;
  return verdict;
}

Verdict Detector::observe_value(const Reading& now, bool changed, Lesson lesson,
                                const Sensitivity& sensitivity) {
  Question question{.time = now.time,
                    .moment = calendar_.moment(now.time),
                    .value = now.value,
                    .cadence = calendar_.cadence()};
  if (const double period = steps_.period(question.cadence); period > 0) {
    // Between steps nothing is new. An alarm stands until the next one, unless that never comes.
    const double patience = period < 1.5 * day_seconds ? 3 * period : 0;
    const bool overdue = now.time - steps_.changed_at() > patience || lesson == Lesson::accept;
    if (!changed && !(overdue && last_step_.confidence >= default_warning)) return last_step_;
    question.cadence = period;
    if (period > 0.75 * day_seconds) question.moment.hour = 0;
  }
  last_step_ = values_.judge(question, sensitivity);
  if (lesson != Lesson::ignore) values_.learn(question, lesson == Lesson::accept);
  return last_step_;
}

// The first points are learned on trust. If one proves to be a lone spike or zero, learning starts again
// with its neighbour in its place. A lone dip stays, since it may be a Sunday.
void Detector::forget_opening_fault() {
  auto opening = opening_;
  Recent<silent_runs> values;
  for (const Point& point : opening) values.add(point.value);
  const double usual = values.quantile(0.5);
  const auto is_odd = [&](const Point& point) { return std::abs(point.value / usual - 1) > 0.25; };
  if (usual == 0 || std::ranges::count_if(opening, is_odd) != 1) return;
  auto* odd = std::ranges::find_if(opening, is_odd);
  if (odd == &opening.back() || (odd->value != 0 && odd->value / usual < 3)) return;
  odd->value = std::next(odd)->value;
  *this = Detector{quantity_};
  for (const Point& point : opening) observe(point);
}

Verdict Detector::observe(const Point& point, const Sensitivity& sensitivity) {
  if (!std::isfinite(point.value) || (points_ == 0 && point.lesson == Lesson::ignore)) return {};
  const Reading now{seconds_of((point.at + point.utc_offset).time_since_epoch()),
                    std::abs(point.value) < 1 / largest ? 0 : std::clamp(point.value, -largest, largest)};
  calendar_.add(now.time);
  if (points_ == 0) {
    first_time_ = now.time;
    last_ = last_normal_ = now;
  }
  const double change = now.value - last_.value;
  Verdict verdict = observe_value(now, change != 0, point.lesson, sensitivity);
  // Growth is learned for as long as the series may turn out to be a running total.
  if (points_ > 0 && (changes_ < 20 || std::abs(direction_) > 0.5)) {
    const Verdict by_growth = observe_growth(now, point.lesson, sensitivity);
    if (is_running_total()) verdict = by_growth;
  } else {
    last_ = last_normal_ = now;
  }

  const bool silent = points_ < silent_runs;
  if (point.lesson != Lesson::ignore) {
    if (silent) opening_.at(points_) = point;
    ++points_;
    if (change != 0) {
      steps_.changed(now.time, now.value);
      changes_ = std::min(changes_ + 1, 50);
      direction_ += (std::copysign(1.0, change) - direction_) / changes_;
    }
  }
  if (silent) {
    negative_ = negative_ || now.value < 0;
    if (points_ == silent_runs) forget_opening_fault();
    return {};
  }
  // The first point shows no growth.
  verdict.limit_if_young(now.time - first_time_ - (is_running_total() ? calendar_.cadence() : 0));
  negative_ = negative_ || (now.value < 0 && verdict.confidence < sensitivity.warning);
  for (double* figure : {&verdict.expected, &verdict.low, &verdict.high}) {
    *figure = std::clamp(*figure, -largest, largest);
  }
  if (!negative_) verdict.low = std::max(verdict.low, std::min(verdict.expected, 0.0));
  return verdict;
}

}  // namespace epicenter::detectors
