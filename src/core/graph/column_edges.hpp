#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/graph/types.hpp"
#include "core/names/text_index.hpp"

namespace epicenter::graph {

// Declared column lineage. It is sorted when first followed, so no edge may be added after that.
class ColumnEdges {
 public:
  using ColumnId = std::uint32_t;

  void add(AssetId upstream, AssetId downstream, std::string_view upstream_key,
           std::string_view downstream_key);
  bool empty() const { return declared_.empty(); }

  // All the columns that no edge names share one id, which has no key.
  ColumnId id(std::string_view key) const { return keys_.find(key).value_or(keys_.size()); }
  std::string_view key(ColumnId column) const { return keys_[column]; }

  // Calls `visit` with each column of `to` that is connected to `column` of its neighbour `from`.
  template <typename Visit>
  void follow(AssetId from, ColumnId column, AssetId to, Direction direction, Visit&& visit) const {
    const std::span<const Link> declared = between(from, to, direction);
    if (declared.empty()) visit(column);
    for (const Link& link : starting_at(declared, column)) visit(link.to_column);
  }

 private:
  struct Link {
    AssetId from;
    AssetId to;
    ColumnId from_column;
    ColumnId to_column;

    auto operator<=>(const Link&) const = default;
  };

  std::span<const Link> between(AssetId from, AssetId to, Direction direction) const;
  static std::span<const Link> starting_at(std::span<const Link> links, ColumnId column);

  names::TextPool keys_;
  std::vector<Link> declared_;
  mutable std::array<std::vector<Link>, 2> sorted_;  // by Direction
};

}  // namespace epicenter::graph
