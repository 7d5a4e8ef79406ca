#include "core/inference/nearest_names.hpp"

#include <algorithm>
#include <iterator>

#include "core/base/cancel.hpp"
#include "core/names/names.hpp"

namespace epicenter::inference {
namespace {

using graph::AssetId;
using Trigrams = std::vector<std::uint32_t>;

constexpr double least_likeness = 0.4;
// The work for one name does not grow with the graph.
constexpr std::size_t most_postings = 2000;
constexpr std::size_t most_compared = 30;

// Sorted. Each word is padded, so that its ends count.
Trigrams trigrams_of(std::string_view name) {
  Trigrams trigrams;
  std::uint32_t recent = 0;
  for (const char letter : names::fold(name) + ' ') {
    const bool gap = std::string_view{" _-./"}.find(letter) != std::string_view::npos;
    recent = (recent << 8U | (gap ? 0U : static_cast<unsigned char>(letter))) & 0xFFFFFFU;
    if (recent != 0) trigrams.push_back(recent);
    if (gap) recent = 0;
  }
  std::ranges::sort(trigrams);
  trigrams.erase(std::unique(trigrams.begin(), trigrams.end()), trigrams.end());
  return trigrams;
}

Trigrams last_trigrams(std::string_view name) { return trigrams_of(name.substr(name.rfind('.') + 1)); }

// From 0 to 1.
double likeness(const Trigrams& a, const Trigrams& b) {
  const auto shared =
      std::ranges::count_if(a, [&](auto trigram) { return std::ranges::binary_search(b, trigram); });
  return shared == 0 ? 0 : 2.0 * static_cast<double>(shared) / static_cast<double>(a.size() + b.size());
}

}  // namespace

NearestNames::NearestNames(const graph::Graph& graph) : graph_(graph) {
  for (AssetId asset = 0; asset < graph.size(); ++asset) {
    poll();
    for (const auto trigram : last_trigrams(graph.name(asset))) assets_with_[trigram].push_back(asset);
  }
}

std::vector<AssetId> NearestNames::to(std::string_view name, std::size_t at_most) const {
  const Trigrams whole = trigrams_of(name);
  const Trigrams last = last_trigrams(name);

  // The rarest trigrams say most.
  std::vector<std::span<const AssetId>> lists;
  for (const auto trigram : last) {
    if (const auto found = assets_with_.find(trigram); found != assets_with_.end())
      lists.emplace_back(found->second);
  }
  std::ranges::sort(lists, {}, [](const auto& list) { return list.size(); });
  std::unordered_map<AssetId, int> shared;
  std::size_t left = most_postings;
  for (const auto list : lists) {
    const std::size_t taken = std::min(left, list.size());
    for (const AssetId asset : list.first(taken)) {
      poll();
      ++shared[asset];
    }
    left -= taken;
  }

  // The score is negative, so that the best sorts first.
  std::vector<std::tuple<double, std::size_t, std::string_view, AssetId>> ranked;
  for (const auto& [asset, count] : shared)
    ranked.emplace_back(-count, graph_.name(asset).size(), graph_.name(asset), asset);
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), most_compared));
  for (auto& [score, length, full_name, asset] : ranked) {
    const double alike = likeness(last, last_trigrams(full_name));
    score = alike < least_likeness ? 0 : -alike - likeness(whole, trigrams_of(full_name)) / 4;
  }
  std::ranges::sort(ranked);

  std::vector<AssetId> nearest;
  for (const auto& [score, length, full_name, asset] : ranked) {
    if (score < 0 && nearest.size() < at_most) nearest.push_back(asset);
  }
  return nearest;
}

}  // namespace epicenter::inference
