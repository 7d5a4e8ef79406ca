#include "core/graph/column_edges.hpp"

#include <algorithm>
#include <utility>

#include "core/base/cancel.hpp"

namespace epicenter::graph {

void ColumnEdges::add(AssetId upstream, AssetId downstream, std::string_view upstream_key,
                      std::string_view downstream_key) {
  declared_.push_back({upstream, downstream, keys_.intern(upstream_key), keys_.intern(downstream_key)});
}

std::span<const ColumnEdges::Link> ColumnEdges::between(AssetId from, AssetId to, Direction direction) const {
  std::vector<Link>& sorted = sorted_.at(static_cast<std::size_t>(direction));
  if (sorted.empty() && !declared_.empty()) {
    std::vector<Link> links = declared_;
    if (direction == Direction::upstream) {
      for (Link& link : links) link = {link.to, link.from, link.to_column, link.from_column};
    }
    std::sort(links.begin(), links.end(), [](const Link& a, const Link& b) { return poll(), a < b; });
    links.erase(std::unique(links.begin(), links.end()), links.end());
    sorted = std::move(links);
  }
  const auto [first, last] =
      std::equal_range(sorted.begin(), sorted.end(), Link{from, to, 0, 0}, [](const Link& a, const Link& b) {
        return std::pair{a.from, a.to} < std::pair{b.from, b.to};
      });
  return {first, last};
}

std::span<const ColumnEdges::Link> ColumnEdges::starting_at(std::span<const Link> links, ColumnId column) {
  const auto [first, last] =
      std::equal_range(links.begin(), links.end(), Link{0, 0, column, 0},
                       [](const Link& a, const Link& b) { return a.from_column < b.from_column; });
  return {first, last};
}

}  // namespace epicenter::graph
