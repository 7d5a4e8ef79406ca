#include "lineage/rename.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"
#include "lineage/cache.hpp"
#include "lineage/known_assets.hpp"
#include "lineage/owners.hpp"
#include "lineage/subject.hpp"
#include "pg/call.hpp"

namespace epicenter::lineage {
namespace {

using names::Rule;

// Monitors that still use the old name, or a suffix of it, keep reaching the asset.
void remember_former_name(StoredId asset, std::string_view name) {
  pg::query("DELETE FROM epicenter_internal.other_name WHERE lookup_key = $1 AND name = $2 AND origin_id = 0",
            {lookup_key(name), name});
  for (Rule rule = Rule::former_name; !name.empty(); rule = Rule::short_name) {
    pg::query("INSERT INTO epicenter_internal.other_name VALUES ($1, $2, $3, 0, $4)",
              {asset, static_cast<int>(rule), name, lookup_key(name)});
    name = names::without_first_part(name);
  }
}

// For a name that only alerts know, the new name is read as an alert's would be.
std::string adopt(const graph::Graph& graph, std::string_view old_name, const std::string& new_name) {
  if (graph.directory().candidates(new_name).empty()) return new_name;
  const std::string_view full_name = graph.name(graph.resolve(new_name));
  remember_former_name(KnownAssets{{full_name}}.resolve(full_name).value(), old_name);
  return std::string{full_name};
}

// An owner that came from a pattern would be lost with the name, so it becomes the asset's own.
void carry_owner(Change& change, StoredId asset, std::string_view owner, std::string_view old_name,
                 std::string_view new_name) {
  const OwnerPatterns patterns;
  if (!owner.empty() && owner == patterns.owner(old_name) && owner != patterns.owner(new_name))
    change.edit(asset, &graph::Traits::owner, owner);
}

std::string rename(Change& change, const graph::Graph& graph, const std::string& old_name,
                   const std::string& new_name, bool merge) {
  const std::string_view owner = graph.owner(graph.resolve(old_name));
  const KnownAssets known{{old_name, new_name}};
  const StoredId asset = known.resolve(old_name).value();
  const StoredId target = known.resolve(new_name).value_or(asset);
  if (target == asset) {
    ImportedNames{{new_name}, asset}.check_new_name(new_name);
    rename_stored(change, asset, old_name, new_name);
    carry_owner(change, asset, owner, old_name, new_name);
    return new_name;
  }
  if (!merge) {
    throw Error{sqlstate::duplicate,
                "asset " + in_quotes(known.name(target)) + " already exists",
                {},
                "To make the two one asset, add merge => true."};
  }
  pg::query("SELECT epicenter_internal.merge_asset($1, $2)", {asset, target});
  change.remove_assets({asset});
  remember_former_name(target, old_name);
  if (graph.owner(graph.resolve(new_name)).empty()) carry_owner(change, target, owner, old_name, new_name);
  change.review(target);
  return std::string{known.name(target)};
}

}  // namespace

void rename_stored(Change& change, StoredId asset, std::string_view old_name, std::string_view new_name) {
  pg::query("UPDATE epicenter_internal.asset SET name = $2, lookup_key = $3 WHERE id = $1",
            {asset, new_name, lookup_key(new_name)});
  remember_former_name(asset, old_name);
  change.review(asset);
}

// The lineage's share of rename_asset().
EPICENTER_FUNCTION(rename_in_lineage)(pg::Call& call) {
  const std::string wanted = names::checked_display(call.text(1), "new_name");
  Change change;
  const auto graph = current_graph();
  const Subject old = subject_of_action(*graph, call.text(0));
  const std::string new_name = old.name == wanted ? wanted
                               : old.asset ? rename(change, *graph, old.name, wanted, call.arg<bool>(2))
                                           : adopt(*graph, old.name, wanted);
  change.finish();
  call.returns_row({old.name, new_name});
}

}  // namespace epicenter::lineage
