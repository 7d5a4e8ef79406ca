#include "lineage/replace.hpp"

#include <map>

#include "core/names/directory.hpp"
#include "core/names/names.hpp"
#include "lineage/edges.hpp"
#include "lineage/placement.hpp"
#include "pg/table.hpp"

namespace epicenter::lineage {
namespace {

struct Claim {
  StoredId asset = 0;
  bool builds = false;
  graph::Traits traits;

  auto operator<=>(const Claim&) const = default;
};

struct OtherName {
  StoredId asset;
  names::Rule rule;
  std::string name;

  auto operator<=>(const OtherName&) const = default;
};

bool is_usable(std::string_view name) { return !name.empty() && name.size() <= names::max_name_bytes; }

// One an asset. Where several declared assets are the same one, a builder's word comes first.
std::vector<Claim> claims_of(const std::vector<Placed>& assets) {
  std::map<StoredId, Claim> by_asset;
  for (const bool builds : {true, false}) {
    for (const Placed& placed : assets) {
      poll();
      const graph::DeclaredAsset& declared = *placed.declared;
      if (placed.asset == 0 || declared.builds != builds) continue;
      Claim& claim = by_asset.try_emplace(placed.asset, Claim{placed.asset, builds, {}}).first->second;
      claim.traits.fill_from(graph::clean_traits(declared.type, declared.owner, declared.criticality));
    }
  }
  std::vector<Claim> claims;
  claims.reserve(by_asset.size());
  for (auto& [asset, claim] : by_asset) claims.push_back(std::move(claim));
  return claims;
}

// Returns the number of assets claimed.
std::int64_t replace_claims(Change& change, OriginId origin, const std::vector<Placed>& assets) {
  const pg::Result stored = pg::query_once(
      "SELECT ctid, asset_id, builds, asset_type, owner, criticality FROM epicenter_internal.asset_claim "
      "WHERE origin_id = $1",
      {origin});
  const Difference<Claim> difference = compare(claims_of(assets), stored, [](const pg::Row& row) {
    return Claim{row.get<StoredId>(1), row.get<bool>(2),
                 graph::clean_traits(row[3].text(), row[4].text(), row[5].text())};
  });
  delete_rows("asset_claim", stored, difference.extra_rows);
  for (const Claim& claim : difference.extra) change.review(claim.asset);
  pg::Table{"asset_claim"}.write([&](pg::TableSink& rows) {
    for (const auto& [asset, builds, traits] : difference.missing) {
      rows.add(asset, origin, builds, pg::or_null(traits.type), pg::or_null(traits.owner),
               pg::or_null(traits.criticality));
      change.review(asset);
    }
  });
  if (!difference.extra.empty() || !difference.missing.empty()) change.note_write();
  return std::ssize(difference.shared) + std::ssize(difference.missing);
}

void replace_other_names(Change& change, OriginId origin, const std::vector<Placed>& assets) {
  std::vector<OtherName> wanted;
  for (const Placed& placed : assets) {
    poll();
    if (placed.asset == 0) continue;
    for (const std::string& alias : placed.aliases)
      wanted.push_back({placed.asset, names::Rule::alias, alias});
    for (const std::string& name : placed.declared->short_names) {
      wanted.push_back({placed.asset, names::Rule::short_name, names::display(name)});
    }
  }
  std::erase_if(wanted, [](const OtherName& other) { return !is_usable(other.name); });
  const pg::Result stored = pg::query_once(
      "SELECT ctid, asset_id, rule, name FROM epicenter_internal.other_name WHERE origin_id = $1", {origin});
  const Difference<OtherName> difference = compare(std::move(wanted), stored, [](const pg::Row& row) {
    return OtherName{row.get<StoredId>(1), static_cast<names::Rule>(row.get<int>(2)),
                     row.get<std::string>(3)};
  });
  delete_rows("other_name", stored, difference.extra_rows);
  pg::Table{"other_name"}.write([&](pg::TableSink& rows) {
    for (const auto& [asset, rule, name] : difference.missing) {
      rows.add(asset, static_cast<int>(rule), name, origin, lookup_key(name));
      change.note_write();
    }
  });
}

EdgeCounts replace_edges(Change& change, OriginId origin, const std::vector<Placed>& assets,
                         const std::vector<graph::DeclaredEdge>& declared) {
  EdgeSet edges;
  for (const graph::DeclaredEdge& edge : declared) {
    const StoredId upstream = assets.at(edge.upstream).asset;
    const StoredId downstream = assets.at(edge.downstream).asset;
    if (upstream == 0 || downstream == 0) continue;
    const std::string from = names::column_display(edge.upstream_column);
    const std::string to = names::column_display(edge.downstream_column);
    if (is_usable(from) && is_usable(to)) {
      edges.include(origin, upstream, downstream, from, to);
    } else {
      edges.include(origin, upstream, downstream, {}, {});
    }
  }
  return edges.replace(change, origin);
}

// An asset that was added by hand can turn out to be the short name of a new one.
void review_short_names(Change& change, const std::vector<Placed>& assets) {
  std::vector<std::string> keys;
  for (const Placed& placed : assets) {
    poll();
    if (!change.is_new(placed.asset)) continue;
    for (auto rest = names::without_first_part(placed.name); !rest.empty();
         rest = names::without_first_part(rest)) {
      keys.push_back(lookup_key(rest));
    }
  }
  if (keys.empty()) return;
  for (const pg::Row& row : pg::query_once(
           "SELECT id FROM epicenter_internal.asset WHERE lookup_key = ANY ($1) AND NOT imported", {keys})) {
    change.review(row.get<StoredId>(0));
  }
}

Counts replace_origin(Change& change, OriginId origin, const graph::Declaration& declaration) {
  const std::vector<Placed> assets = place_assets(change, origin, declaration);
  const std::int64_t claimed = replace_claims(change, origin, assets);
  replace_other_names(change, origin, assets);
  const EdgeCounts edges = replace_edges(change, origin, assets, declaration.edges);
  review_short_names(change, assets);
  if (assets.empty()) pg::query("DELETE FROM epicenter_internal.origin WHERE id = $1", {origin});
  return {claimed, edges.wanted, edges.added, edges.removed};
}

}  // namespace

Counts replace(const graph::Declaration& declaration) {
  Change change;
  const OriginId origin = change.imported_origin(checked_source(declaration.source), declaration.scope);
  const Counts counts = replace_origin(change, origin, declaration);
  change.finish();
  return counts;
}

Counts remove_source(std::string_view source) {
  Change change;
  Counts counts;
  for (const pg::Row& row :
       pg::query("SELECT id FROM epicenter_internal.origin WHERE source = $1", {source})) {
    counts.edges_removed += replace_origin(change, row.get<OriginId>(0), {}).edges_removed;
  }
  change.finish();
  return counts;
}

}  // namespace epicenter::lineage
