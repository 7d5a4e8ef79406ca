#include "core/profile/value_counts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace epicenter::profile {
namespace {

constexpr unsigned register_bits = 14;
constexpr std::size_t vote_cells = 2048;

}  // namespace

ValueCounts::Entry& ValueCounts::place_of(std::uint64_t hash) {
  const std::size_t mask = entries_.size() - 1;
  std::size_t at = hash & mask;
  while (entries_[at].count != 0 && entries_[at].hash != hash) at = (at + 1) & mask;
  return entries_[at];
}

void ValueCounts::add(std::uint64_t hash) {
  if (!ranks_.empty()) return estimate(hash, 1);
  Entry& entry = place_of(hash);
  entry.hash = hash;
  if (entry.count++ == 0 && (++used_ > exact_limit_ || used_ * 2 > entries_.size())) grow();
}

void ValueCounts::grow() {
  const bool exact = used_ <= exact_limit_;
  const std::vector<Entry> old =
      std::exchange(entries_, std::vector<Entry>(exact ? entries_.size() * 2 : vote_cells));
  if (!exact) ranks_.resize(std::size_t{1} << register_bits);
  for (const Entry& entry : old) {
    if (entry.count == 0) continue;
    if (exact) {
      place_of(entry.hash) = entry;
    } else {
      estimate(entry.hash, entry.count);
    }
  }
}

void ValueCounts::estimate(std::uint64_t hash, std::int64_t count) {
  std::uint8_t& rank = ranks_[hash >> (64 - register_bits)];
  rank = std::max(rank, static_cast<std::uint8_t>(std::countl_zero(hash << register_bits | 1U) + 1));
  Entry& cell = entries_[hash % vote_cells];
  cell.count += cell.hash == hash ? count : -count;
  if (cell.count < 0) cell = {hash, -cell.count};
}

double ValueCounts::distinct() const {
  if (ranks_.empty()) return static_cast<double>(used_);
  const auto registers = static_cast<double>(ranks_.size());
  double sum = 0;
  for (const std::uint8_t rank : ranks_) sum += std::ldexp(1.0, -rank);
  const double estimate = 0.7213 / (1 + 1.079 / registers) * registers * registers / sum;
  // While registers are still empty, their number is the better guide.
  const auto empty = static_cast<double>(std::ranges::count(ranks_, 0));
  const double best =
      estimate < 3 * registers && empty > 0 ? registers * std::log(registers / empty) : estimate;
  return std::max(std::round(best), static_cast<double>(used_));
}

std::vector<ValueCounts::Entry> ValueCounts::commonest(std::size_t most) const {
  std::vector<Entry> found;
  std::ranges::copy_if(entries_, std::back_inserter(found),
                       [](const Entry& entry) { return entry.count > 0; });
  const auto end = found.begin() + static_cast<std::ptrdiff_t>(std::min(most, found.size()));
  std::partial_sort(found.begin(), end, found.end(), [](const Entry& a, const Entry& b) {
    return std::pair{a.count, a.hash} > std::pair{b.count, b.hash};
  });
  found.erase(end, found.end());
  return found;
}

}  // namespace epicenter::profile
