#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

namespace epicenter::detectors {

// The last few numbers seen, in no order.
template <std::size_t capacity>
class Recent {
 public:
  void add(double value) {
    values_[added_++ % capacity] = static_cast<float>(std::clamp(value, -1e37, 1e37));
  }
  std::size_t size() const { return std::min<std::size_t>(added_, capacity); }
  std::span<const float> values() const { return {values_.data(), size()}; }

  // The lower of two at a tie, and 0 when empty.
  double quantile(double share) const {
    if (added_ == 0) return 0;
    auto sorted = values_;
    const auto place = sorted.begin() + static_cast<std::size_t>(share * static_cast<double>(size() - 1));
    std::nth_element(sorted.begin(), place, sorted.begin() + size());
    return *place;
  }

  // The mean of the middle half.
  double middle() const {
    auto sorted = values_;
    std::sort(sorted.begin(), sorted.begin() + size());
    const std::size_t left_out = size() < 3 ? 0 : (size() + 2) / 4;
    const double sum = std::accumulate(sorted.begin() + left_out, sorted.begin() + size() - left_out, 0.0);
    return sum / static_cast<double>(size() - 2 * left_out);
  }

  // `age` 0 is the latest.
  double back(std::size_t age) const { return values_[(added_ - 1 - age) % capacity]; }

 private:
  std::array<float, capacity> values_{};
  std::uint32_t added_ = 0;
};

}  // namespace epicenter::detectors
