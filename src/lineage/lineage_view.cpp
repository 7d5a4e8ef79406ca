// Writes to the view epicenter.lineage.
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"
#include "lineage/edges.hpp"
#include "lineage/known_assets.hpp"
#include "lineage/pending_rows.hpp"
#include "pg/call.hpp"

namespace epicenter::lineage {
namespace {

// Rows of the view, with each distinct text kept once.
class Rows {
 public:
  bool empty() const { return rows_.empty(); }

  void keep(const pg::Row& row) {
    const std::string upstream = asset_name(row[0], "upstream");
    const std::string downstream = asset_name(row[1], "downstream");
    const std::string upstream_column = names::column_display(row[2].text());
    const std::string downstream_column = names::column_display(row[3].text());
    names::check_length(upstream_column, "upstream_column");
    names::check_length(downstream_column, "downstream_column");
    if (upstream_column.empty() != downstream_column.empty()) {
      throw Error{
          sqlstate::invalid_value,
          "the edge from " + in_quotes(upstream) + " to " + in_quotes(downstream) + " names only one column",
          {},
          "Give both upstream_column and downstream_column, or neither."};
    }
    if (upstream == downstream) return;
    check_size(rows_.size() + 1, max_edges, "edge");
    const std::uint32_t source = sources_.intern(checked_source(row[4].text()));
    rows_.push_back({assets_.intern(upstream), assets_.intern(downstream), columns_.intern(upstream_column),
                     columns_.intern(downstream_column), source});
    first_source_.resize(assets_.size(), source);
  }

  void add(Change& change) const {
    const auto source_of = [&](std::size_t asset) { return sources_[first_source_[asset]]; };
    edges(change, find_or_add(change, asset_names(), source_of)).add(change);
  }

  void add_if_assets_exist(Change& change) const { edges(change, existing_assets()).add(change); }
  void remove(Change& change) const { edges(change, existing_assets()).remove(change); }

 private:
  struct Row {
    std::uint32_t upstream;
    std::uint32_t downstream;
    std::uint32_t upstream_column;
    std::uint32_t downstream_column;
    std::uint32_t source;
  };

  static std::string asset_name(const pg::Field& field, const std::string& column) {
    if (field.null()) throw Error{sqlstate::null_not_allowed, column + " must name an asset, but is null"};
    return names::checked_display(field.text(), column);
  }

  std::vector<std::string_view> asset_names() const {
    std::vector<std::string_view> names;
    for (std::uint32_t asset = 0; asset < assets_.size(); ++asset) names.push_back(assets_[asset]);
    return names;
  }

  // 0 for the others.
  std::vector<StoredId> existing_assets() const {
    const std::vector<std::string_view> names = asset_names();
    const KnownAssets known{names};
    std::vector<StoredId> ids;
    ids.reserve(names.size());
    for (const auto name : names) ids.push_back(known.resolve(name, names::Rule::full_name).value_or(0));
    return ids;
  }

  EdgeSet edges(Change& change, const std::vector<StoredId>& ids) const {
    std::vector<OriginId> origins;
    for (std::uint32_t source = 0; source < sources_.size(); ++source) {
      origins.push_back(change.manual_origin(sources_[source]));
    }
    EdgeSet edges;
    for (const Row& row : rows_) {
      edges.include(origins[row.source], ids[row.upstream], ids[row.downstream],
                    columns_[row.upstream_column], columns_[row.downstream_column]);
    }
    return edges;
  }

  names::TextPool assets_;
  names::TextPool columns_;
  names::TextPool sources_;
  std::vector<std::uint32_t> first_source_;  // of each asset
  std::vector<Row> rows_;
};

struct Batch {
  Rows removed;
  Rows added;
  Rows loops;  // ends that differ only by case: an edge between twins, or else nothing
};

}  // namespace

EPICENTER_FUNCTION(keep_lineage_row)(pg::Call& call) {
  const pg::Trigger trigger{call};
  Batch& batch = PendingRows<Batch>::current();
  if (trigger.event() != pg::Trigger::Event::insert) batch.removed.keep(trigger.old_row());
  if (trigger.event() == pg::Trigger::Event::remove) return;
  const pg::Row row = trigger.new_row();
  (names::key(row[0].text()) == names::key(row[1].text()) ? batch.loops : batch.added).keep(row);
}

EPICENTER_FUNCTION(write_lineage_rows)(pg::Call& /*call*/) {
  const Batch batch = PendingRows<Batch>::take();
  if (batch.removed.empty() && batch.added.empty() && batch.loops.empty()) return;
  Change change;
  if (!batch.removed.empty()) batch.removed.remove(change);
  if (!batch.loops.empty()) batch.loops.add_if_assets_exist(change);
  batch.added.add(change);
  change.finish();
}

}  // namespace epicenter::lineage
