// How many distinct values a column has, and which are the most common, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace epicenter::profile {

// Spreads the bits of a number, so that it can stand for its value here (SplitMix64).
inline std::uint64_t mix(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

// Exact up to a limit. Beyond it, HyperLogLog estimates the number to about 1%, and a vote in each of
// a few thousand cells finds the values that are common.
class ValueCounts {
 public:
  struct Entry {
    std::uint64_t hash = 0;
    std::int64_t count = 0;
  };

  explicit ValueCounts(std::size_t exact_limit) : exact_limit_(exact_limit), entries_(16) {}

  void add(std::uint64_t hash);
  double distinct() const;
  // The most common first.
  std::vector<Entry> commonest(std::size_t most) const;

 private:
  Entry& place_of(std::uint64_t hash);
  void grow();
  void estimate(std::uint64_t hash, std::int64_t count);

  std::size_t exact_limit_;
  std::size_t used_ = 0;
  std::vector<Entry> entries_;
  std::vector<std::uint8_t> ranks_;  // empty while counts are exact
};

}  // namespace epicenter::profile
