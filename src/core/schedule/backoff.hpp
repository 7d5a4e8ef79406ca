#pragma once

#include <algorithm>
#include <chrono>

namespace epicenter::schedule {

// The wait after so many failures in a row: 1, 2, 4 ... seconds, and never more than 30.
constexpr std::chrono::seconds backoff(int failures) {
  return std::chrono::seconds{std::min(30, 1 << std::clamp(failures - 1, 0, 5))};
}

}  // namespace epicenter::schedule
