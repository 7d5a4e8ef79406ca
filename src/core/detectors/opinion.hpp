// Several predictions' joint opinion of a value: it is normal if any plausible one finds it so.
#pragma once

#include "core/detectors/long_view.hpp"
#include "core/detectors/prediction.hpp"
#include "core/detectors/tails.hpp"
#include "core/detectors/verdict.hpp"

namespace epicenter::detectors {

class Opinion {
 public:
  // `wary` is for a series in which only a large change counts.
  Opinion(double value, double expected, const Tails& tails, bool wary, const Sensitivity& sensitivity)
      : value_(value),
        tails_(tails),
        wary_(wary),
        sensitivity_(sensitivity),
        verdict_{.learning = false, .expected = expected, .low = expected, .high = expected} {}

  // `log_weight` is the prediction's plausibility, 0 for the best.
  void consider(Prediction prediction, double log_weight);

  // Makes it an anomaly, too, to leave the ground that the series has long covered. Call it last.
  void bound_by(const LongView::Extent& extent, const Prediction& best);

  const Verdict& verdict() const { return verdict_; }

 private:
  double value_;
  Tails tails_;
  bool wary_;
  Sensitivity sensitivity_;
  Verdict verdict_;
  bool considered_ = false;
};

}  // namespace epicenter::detectors
