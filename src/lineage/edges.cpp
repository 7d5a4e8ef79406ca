#include "lineage/edges.hpp"

#include "core/names/names.hpp"
#include "pg/table.hpp"

namespace epicenter::lineage {

EdgeSet::Column EdgeSet::column(std::string_view name) {
  const std::uint32_t spelling = spellings_.intern(name);
  if (spelling == key_of_spelling_.size()) key_of_spelling_.push_back(keys_.intern(names::fold(name)));
  return {key_of_spelling_[spelling], spelling};
}

void EdgeSet::include(OriginId origin, StoredId upstream, StoredId downstream,
                      std::string_view upstream_column, std::string_view downstream_column) {
  poll();
  if (upstream == downstream) return;
  check_size(edges_.size() + 1, max_edges, "edge");
  edges_.push_back({upstream, downstream, origin, column(upstream_column), column(downstream_column)});
}

// `sql` gets the distinct pairs of assets as two arrays.
pg::Result EdgeSet::stored_between_same_assets(const Change& change, std::string_view sql) const {
  std::vector<std::pair<StoredId, StoredId>> pairs;
  for (const Edge& edge : edges_) {
    if (!change.is_new(edge.upstream) && !change.is_new(edge.downstream)) {
      pairs.emplace_back(edge.upstream, edge.downstream);
    }
  }
  if (pairs.empty()) return {};
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  std::vector<StoredId> upstream;
  std::vector<StoredId> downstream;
  for (const auto& pair : pairs) {
    upstream.push_back(pair.first);
    downstream.push_back(pair.second);
  }
  return pg::query_once(sql, {upstream, downstream});
}

Difference<EdgeSet::Edge> EdgeSet::compare_with(const pg::Result& stored) {
  return compare(std::move(edges_), stored, [&](const pg::Row& row) {
    return Edge{row.get<StoredId>(1), row.get<StoredId>(2), row.get<OriginId>(5), column(row[3].text()),
                column(row[4].text())};
  });
}

void EdgeSet::insert(Change& change, const std::vector<Edge>& edges) const {
  if (edges.empty()) return;
  pg::Table{"edge"}.write([&](pg::TableSink& rows) {
    for (const Edge& edge : edges) {
      rows.add(edge.upstream, edge.downstream, pg::or_null(spellings_[edge.upstream_column.spelling]),
               pg::or_null(spellings_[edge.downstream_column.spelling]), edge.origin);
    }
  });
  change.note_write();
}

void EdgeSet::review_ends(Change& change, const std::vector<Edge>& edges) {
  for (const Edge& edge : edges) {
    change.review(edge.upstream);
    change.review(edge.downstream);
  }
}

void EdgeSet::add(Change& change) {
  const pg::Result stored =
      stored_between_same_assets(change,
                                 "SELECT e.ctid, e.* FROM unnest($1, $2) p (upstream_id, downstream_id) "
                                 "JOIN epicenter_internal.edge e USING (upstream_id, downstream_id)");
  insert(change, compare_with(stored).missing);
}

// A source's origin for rows written by hand stands for all of its origins.
void EdgeSet::remove(Change& change) {
  const pg::Result stored = stored_between_same_assets(
      change,
      "SELECT e.ctid, upstream_id, downstream_id, e.upstream_column, e.downstream_column, by_hand.id "
      "FROM unnest($1, $2) p (upstream_id, downstream_id) "
      "JOIN epicenter_internal.edge e USING (upstream_id, downstream_id) "
      "JOIN epicenter_internal.origin o ON o.id = e.origin_id "
      "JOIN epicenter_internal.origin by_hand ON (by_hand.source, by_hand.scope, by_hand.imported) = "
      "(o.source, '', false)");
  const Difference<Edge> difference = compare_with(stored);
  delete_rows("edge", stored, difference.shared_rows);
  review_ends(change, difference.shared);
}

EdgeCounts EdgeSet::replace(Change& change, OriginId origin) {
  const pg::Result stored =
      pg::query_once("SELECT ctid, * FROM epicenter_internal.edge WHERE origin_id = $1", {origin});
  const Difference<Edge> difference = compare_with(stored);
  delete_rows("edge", stored, difference.extra_rows);
  review_ends(change, difference.extra);
  insert(change, difference.missing);
  return {.wanted = std::ssize(difference.shared) + std::ssize(difference.missing),
          .added = std::ssize(difference.missing),
          .removed = std::ssize(difference.extra)};
}

}  // namespace epicenter::lineage
