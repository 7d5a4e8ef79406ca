// The lineage graph: immutable once built, and for one thread.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/graph/column_edges.hpp"
#include "core/graph/types.hpp"
#include "core/names/directory.hpp"

namespace epicenter::graph {

// What a Graph is built from. Duplicate edges and self-loops are dropped then.
class Blueprint {
 public:
  AssetId add_asset(std::string_view display_name, std::string_view type = default_type,
                    std::string_view owner = {}, std::string_view criticality = default_criticality);
  void add_other_name(AssetId asset, std::string_view display_name, names::Rule rule);
  void add_edge(AssetId upstream, AssetId downstream);
  // Adds the table edge too.
  void add_column_edge(AssetId upstream, AssetId downstream, std::string_view upstream_column,
                       std::string_view downstream_column);

  const names::Directory& directory() const { return directory_; }

 private:
  friend class Graph;

  struct Traits {
    std::uint32_t type;
    std::uint32_t owner;
    std::uint32_t criticality;

    bool operator==(const Traits&) const = default;
  };

  names::Directory directory_;
  names::TextPool words_;
  std::vector<Traits> traits_;
  std::vector<std::pair<AssetId, AssetId>> edges_;
  ColumnEdges column_edges_;
};

class Graph {
 public:
  explicit Graph(Blueprint blueprint = {});
  Graph(Graph&&) noexcept;
  Graph& operator=(Graph&&) noexcept;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  std::size_t size() const { return directory().size(); }
  const names::Directory& directory() const { return assets_.directory_; }

  // By all the name rules. Nothing if the name is unknown or ambiguous.
  std::optional<AssetId> find(std::string_view name) const { return directory().find(name); }
  // The same, or an Error that lists the candidates.
  AssetId resolve(std::string_view name) const;

  // find(name(a)) == a, always.
  std::string_view name(AssetId asset) const { return directory().name(asset); }
  std::string_view type(AssetId asset) const { return assets_.words_[assets_.traits_[asset].type]; }
  // Empty when it has none.
  std::string_view owner(AssetId asset) const { return assets_.words_[assets_.traits_[asset].owner]; }
  std::string_view criticality(AssetId asset) const {
    return assets_.words_[assets_.traits_[asset].criticality];
  }

  // Whether the two have the same type, owner and criticality.
  bool alike(AssetId a, AssetId b) const { return assets_.traits_[a] == assets_.traits_[b]; }

  std::span<const AssetId> neighbours(AssetId asset, Direction direction) const;
  std::span<const AssetId> children(AssetId asset) const { return neighbours(asset, Direction::downstream); }
  std::span<const AssetId> parents(AssetId asset) const { return neighbours(asset, Direction::upstream); }

  // Breadth first, nearest first, without the start. The cost follows the result, not size().
  std::vector<Reached> walk(AssetId start, Direction direction, Depth max_depth = {}) const;
  // The same from several assets at once, without any of them.
  std::vector<Reached> walk(std::span<const AssetId> starts, Direction direction, Depth max_depth = {}) const;
  // The assets with a column that is connected to this one.
  std::vector<Reached> walk_column(AssetId start, std::string_view column_key, Direction direction,
                                   Depth max_depth = {}) const;

  // A shortest path downstream, ends included. Empty if there is none.
  std::vector<AssetId> path(AssetId from, AssetId to) const;

  // Strong components, numbered so that an edge never leads to a lower number. Computed on first use.
  std::uint32_t component(AssetId asset) const;

  bool has_column_edges() const { return !assets_.column_edges_.empty(); }
  // Appends the keys of the columns of `upstream` that feed `column_key` of its child `downstream`: the
  // declared pairs, or `column_key` itself where that edge declares none.
  void source_columns(AssetId upstream, AssetId downstream, std::string_view column_key,
                      std::vector<std::string_view>& out) const;

 private:
  struct Adjacency;

  void begin_visit() const;
  bool first_visit(AssetId asset) const { return std::exchange(visited_in_[asset], visit_) != visit_; }

  Blueprint assets_;
  std::unique_ptr<const Adjacency> adjacency_;
  mutable std::vector<std::uint32_t> components_;
  mutable std::vector<std::uint32_t> visited_in_;  // the number of the last walk that reached each asset
  mutable std::uint32_t visit_ = 0;
};

struct NamedEdge {
  std::string upstream;
  std::string downstream;
  std::string upstream_column = {};
  std::string downstream_column = {};
};

// Assets are numbered as they first appear. A self-loop gives an asset with no edge.
Graph from_edges(const std::vector<NamedEdge>& edges);

}  // namespace epicenter::graph
