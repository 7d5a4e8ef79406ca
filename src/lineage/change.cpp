#include "lineage/change.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/graph/types.hpp"
#include "core/names/names.hpp"
#include "lineage/known_assets.hpp"
#include "lineage/owners.hpp"
#include "pg/table.hpp"

namespace epicenter::lineage {
namespace {

constexpr std::size_t max_source_bytes = 500;

graph::Traits read_traits(const pg::Row& row, int first) {
  return {std::string{row[first].text()}, std::string{row[first + 1].text()},
          std::string{row[first + 2].text()}};
}

// Rows are counted only once a table is large enough to hold too many.
void check_table_sizes() {
  const pg::Result counts = pg::query(
      "SELECT CASE WHEN pg_relation_size('epicenter_internal.asset') > $1 * 64"
      "            THEN (SELECT count(*) FROM epicenter_internal.asset) ELSE 0 END,"
      "       CASE WHEN pg_relation_size('epicenter_internal.edge') > $2 * 40"
      "            THEN (SELECT count(*) FROM epicenter_internal.edge) ELSE 0 END",
      {max_assets, max_edges});
  check_size(counts[0].get<std::size_t>(0), max_assets, "asset");
  check_size(counts[0].get<std::size_t>(1), max_edges, "edge");
}

}  // namespace

std::string checked_source(std::string_view source) {
  source = trim(source);
  if (source.size() > max_source_bytes) {
    throw Error{sqlstate::limit_exceeded, "source " + in_quotes(source) + " is too long",
                "A source's name can have " + count_of(max_source_bytes, "byte") + "."};
  }
  return std::string{source.empty() ? manual_source : source};
}

Change::Change() { pg::query("SELECT epicenter_internal.lock_topic('lineage')"); }

OriginId Change::imported_origin(std::string_view source, std::string_view scope) {
  names::check_length(scope, "the project or job name");
  const auto known = pg::query(
                         "UPDATE epicenter_internal.origin SET refreshed_at = now() "
                         "WHERE (source, scope, imported) = ($1, $2, true) RETURNING id",
                         {source, scope})
                         .value<std::optional<OriginId>>();
  if (known) return *known;
  return pg::query(
             "INSERT INTO epicenter_internal.origin (source, scope, imported) VALUES ($1, $2, true) "
             "RETURNING id",
             {source, scope})
      .value<OriginId>();
}

OriginId Change::manual_origin(std::string_view source) {
  return pg::query(
             "WITH known AS (SELECT id FROM epicenter_internal.origin WHERE (source, scope, imported) = ($1, "
             "'', false)),"
             "     added AS (INSERT INTO epicenter_internal.origin (source, scope, imported)"
             "               SELECT $1, '', false WHERE NOT EXISTS (TABLE known) RETURNING id) "
             "TABLE known UNION ALL TABLE added",
             {source})
      .value<OriginId>();
}

StoredId Change::add_asset(std::string_view name, std::string_view source) {
  check_size(added_.size() + 1, max_assets, "asset");
  const auto id = static_cast<StoredId>(pg::next_value("asset_id"));
  added_.push_back({.id = id, .name = std::string{name}, .source = std::string{source}});
  return id;
}

void Change::remove_assets(const std::vector<StoredId>& assets) {
  if (assets.empty()) return;
  const pg::Result neighbours = pg::query_once(
      "WITH edges AS (DELETE FROM epicenter_internal.edge WHERE upstream_id = ANY ($1) OR downstream_id = "
      "ANY ($1)"
      "               RETURNING upstream_id, downstream_id),"
      "     claims AS (DELETE FROM epicenter_internal.asset_claim WHERE asset_id = ANY ($1)),"
      "     names AS (DELETE FROM epicenter_internal.other_name WHERE asset_id = ANY ($1)),"
      "     assets AS (DELETE FROM epicenter_internal.asset WHERE id = ANY ($1)) "
      "SELECT upstream_id FROM edges UNION SELECT downstream_id FROM edges",
      {assets});
  for (const pg::Row& row : neighbours) review(row.get<StoredId>(0));
}

void Change::edit(StoredId asset, std::string graph::Traits::*field, std::string_view value) {
  edits_[asset].push_back({field, std::string{value}});
  review(asset);
}

// In order of id.
std::vector<Change::Asset> Change::read_reviewed() const {
  std::vector<Asset> assets;
  if (reviewed_.empty()) return assets;
  for (const pg::Row& row : pg::query_once("SELECT id, name, source, imported, asset_type, owner, "
                                           "criticality, own_type, own_owner, own_criticality "
                                           "FROM epicenter_internal.asset WHERE id = ANY ($1) ORDER BY id",
                                           {reviewed_})) {
    poll();
    Asset& asset = assets.emplace_back(Asset{.in_force = read_traits(row, 4), .own = read_traits(row, 7)});
    row.into(asset.id, asset.name, asset.source, asset.imported);
  }
  return assets;
}

// Precedence: the user's own word, a source that builds the asset, one that reads it, an owner pattern.
void Change::work_out(std::vector<Asset>& assets) const {
  for (Asset& asset : assets) {
    if (const auto edits = edits_.find(asset.id); edits != edits_.end()) {
      for (const Edit& edit : edits->second) asset.own.*edit.field = edit.value;
    }
    asset.in_force = asset.own;
    if (std::exchange(asset.imported, false)) asset.source = manual_source;
  }
  if (!reviewed_.empty()) {
    for (const pg::Row& claim : pg::query_once(
             "SELECT c.asset_id, o.source, c.asset_type, c.owner, c.criticality "
             "FROM epicenter_internal.asset_claim c JOIN epicenter_internal.origin o ON o.id = c.origin_id "
             "WHERE c.asset_id = ANY ($1) ORDER BY NOT c.builds, o.id",
             {reviewed_})) {
      poll();
      const auto asset = std::ranges::lower_bound(assets, claim.get<StoredId>(0), {}, &Asset::id);
      if (asset == assets.end() || asset->id != claim.get<StoredId>(0)) continue;
      if (!std::exchange(asset->imported, true)) asset->source = claim[1].text();
      asset->in_force.fill_from(read_traits(claim, 2));
    }
  }
  const OwnerPatterns patterns;
  for (Asset& asset : assets) {
    poll();
    asset.in_force.fill_from({std::string{graph::default_type}, std::string{patterns.owner(asset.name)},
                              std::string{graph::default_criticality}});
  }
}

// An asset with no edge, claim or edit goes when its last import lets go of it. One that was added by hand
// stays, unless all it does is capture the alerts of an imported asset.
std::vector<StoredId> Change::abandoned(const std::vector<Asset>& before,
                                        const std::vector<Asset>& after) const {
  std::vector<StoredId> unclaimed;
  for (const Asset& asset : after) {
    if (!is_new(asset.id) && !asset.imported && asset.own.empty()) unclaimed.push_back(asset.id);
  }
  if (unclaimed.empty()) return {};
  std::vector<StoredId> gone;
  std::vector<StoredId> by_hand;
  std::vector<std::string_view> names;
  for (const pg::Row& row :
       pg::query_once("SELECT id FROM unnest($1) id "
                      "WHERE NOT EXISTS (SELECT FROM epicenter_internal.edge WHERE upstream_id = id)"
                      "  AND NOT EXISTS (SELECT FROM epicenter_internal.edge WHERE downstream_id = id)",
                      {unclaimed})) {
    const Asset& asset = *std::ranges::lower_bound(before, row.get<StoredId>(0), {}, &Asset::id);
    (asset.imported ? gone : by_hand).push_back(asset.id);
    if (!asset.imported) names.push_back(asset.name);
  }
  const ImportedNames imported{names};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (imported.captured_by(names[i])) gone.push_back(by_hand[i]);
  }
  return gone;
}

void Change::finish() {
  std::sort(reviewed_.begin(), reviewed_.end());
  reviewed_.erase(std::unique(reviewed_.begin(), reviewed_.end()), reviewed_.end());
  const std::vector<Asset> before = read_reviewed();
  std::vector<Asset> after = before;
  after.insert(after.end(), added_.begin(), added_.end());
  if (!after.empty()) {
    work_out(after);
    pg::Table{"asset"}.write([&](pg::TableSink& rows) {
      for (std::size_t i = 0; i < after.size(); ++i) {
        const Asset& asset = after[i];
        if (i < before.size() && asset == before[i]) continue;
        rows.replace_existing(i < before.size());
        rows.add(asset.id, asset.name, asset.in_force.type, pg::or_null(asset.in_force.owner),
                 asset.in_force.criticality, asset.source, asset.imported, pg::or_null(asset.own.type),
                 pg::or_null(asset.own.owner), pg::or_null(asset.own.criticality), lookup_key(asset.name));
        note_write();
      }
    });
    remove_assets(abandoned(before, after));
  }
  if (!written_) return;
  check_table_sizes();
  pg::query(
      "UPDATE epicenter_internal.stamp SET value = DEFAULT WHERE topic = 'lineage' "
      "RETURNING epicenter_internal.wake_workers()");
}

}  // namespace epicenter::lineage
