// Sets of edges, compared with the edge table and written to it.
#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/names/text_index.hpp"
#include "lineage/change.hpp"

namespace epicenter::lineage {

struct EdgeCounts {
  std::int64_t wanted = 0;
  std::int64_t added = 0;
  std::int64_t removed = 0;
};

class EdgeSet {
 public:
  // Columns are display names: both or neither. A self-loop is dropped.
  void include(OriginId origin, StoredId upstream, StoredId downstream, std::string_view upstream_column,
               std::string_view downstream_column);

  // Stores those that are missing.
  void add(Change& change);
  // Deletes them, from every origin whose source is that of their own.
  void remove(Change& change);
  // Makes them the only edges of an origin.
  EdgeCounts replace(Change& change, OriginId origin);

 private:
  struct Column {
    std::uint32_t key;
    std::uint32_t spelling;
  };
  struct Edge {
    StoredId upstream;
    StoredId downstream;
    OriginId origin;
    Column upstream_column;
    Column downstream_column;

    auto identity() const {
      return std::tie(upstream, downstream, origin, upstream_column.key, downstream_column.key);
    }
    bool operator==(const Edge& other) const { return identity() == other.identity(); }
    bool operator<(const Edge& other) const { return identity() < other.identity(); }
  };

  Column column(std::string_view name);
  pg::Result stored_between_same_assets(const Change& change, std::string_view sql) const;
  Difference<Edge> compare_with(const pg::Result& stored);
  void insert(Change& change, const std::vector<Edge>& edges) const;
  static void review_ends(Change& change, const std::vector<Edge>& edges);

  names::TextPool spellings_;
  names::TextPool keys_;
  std::vector<std::uint32_t> key_of_spelling_;
  std::vector<Edge> edges_;
};

}  // namespace epicenter::lineage
