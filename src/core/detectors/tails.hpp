// How often a healthy series strays far from its forecast.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace epicenter::detectors {

// The logarithm of Student's density at `z`, relative to its peak.
inline double log_density(double z, double freedom) {
  return -0.5 * (freedom + 1) * std::log1p(z * z / freedom);
}

// The `z` at which log_density() has fallen to `level`.
inline double reach(double level, double freedom) {
  return std::sqrt(freedom * std::expm1(-2 * level / (freedom + 1)));
}

// Picks the degrees of freedom that best fit past errors. Faults fit none of them, and so choose none.
class Tails {
 public:
  void add(double z) {
    for (std::size_t i = 0; i < choices.size(); ++i) {
      const auto [freedom, width, prior] = choices.at(i);
      const double healthy = (1 - 0.25 / freedom) / width * std::exp(log_density(z / width, freedom));
      const double faulty = 0.02 / (10 + std::abs(z));
      scores_.at(i) = 0.998 * scores_.at(i) + std::log(healthy + faulty);
    }
  }

  bool heavy() const { return best() > 0; }
  double freedom() const { return choices.at(best()).freedom; }
  double width() const { return choices.at(best()).width; }

 private:
  struct Choice {
    double freedom;
    double width;  // of the distribution, when the trimmed standard deviation is 1
    double prior;
  };
  static constexpr std::array<Choice, 4> choices{{{200, 1, 0}, {10, 0.92, -2}, {5, 0.84, -4}, {3, 0.76, -6}}};

  std::size_t best() const {
    std::size_t best = 0;
    for (std::size_t i = 1; i < choices.size(); ++i) {
      if (scores_.at(i) + choices.at(i).prior > scores_.at(best) + choices.at(best).prior) best = i;
    }
    return best;
  }

  std::array<double, choices.size()> scores_{};
};

}  // namespace epicenter::detectors
