#include "lineage/placement.hpp"

#include <unordered_map>
#include <unordered_set>

#include "core/base/text.hpp"
#include "core/names/names.hpp"
#include "lineage/known_assets.hpp"
#include "lineage/rename.hpp"
#include "pg/guard.hpp"

namespace epicenter::lineage {
namespace {

using names::Rule;

std::vector<std::string_view> all_names(const std::vector<Placed>& assets) {
  std::vector<std::string_view> names;
  for (const Placed& asset : assets) {
    names.push_back(asset.name);
    names.insert(names.end(), asset.aliases.begin(), asset.aliases.end());
  }
  return names;
}

// The keys under which the source builds several assets, which only letter case tells apart.
std::unordered_set<std::string> twin_keys(const std::vector<Placed>& assets) {
  std::unordered_map<std::string, std::string_view> first_spelling;
  std::unordered_set<std::string> twins;
  for (const Placed& asset : assets) {
    poll();
    if (!asset.declared->builds) continue;
    const auto first = first_spelling.try_emplace(names::fold(asset.name), asset.name).first;
    if (first->second != asset.name) twins.insert(first->first);
  }
  return twins;
}

class Placer {
 public:
  Placer(Change& change, OriginId origin, std::string_view source, const std::vector<Placed>& assets)
      : change_(change),
        origin_(origin),
        source_(source),
        known_(all_names(assets), origin),
        twins_(twin_keys(assets)) {
    for (const Placed& asset : assets) {
      poll();
      for (const StoredId named : known_.candidates(asset.name, Rule::full_name)) named_.insert(named);
    }
  }

  void place(Placed& placed) {
    std::vector<StoredId> found = placed.declared->builds ? find_built(placed) : find_read(placed);
    if (found.size() > 1) {
      pg::warning("asset name " + in_quotes(placed.name) + " is ambiguous, so its lineage is left out",
                  "Write it as " + in_quotes(known_.name(found[0])) + " or " +
                      in_quotes(known_.name(found[1])) + ".");
      return;
    }
    if (found.empty()) {
      found.push_back(change_.add_asset(placed.name, source_));
      known_.add(found.front(), placed.name);
    }
    placed.asset = found.front();
    if (placed.declared->builds) built_here_.insert(placed.asset);
    const std::string_view name = known_.name(placed.asset);
    if (name != placed.name && names::fold(name) != names::fold(placed.name))
      placed.aliases.push_back(placed.name);
    for (const std::string& alias : placed.aliases) known_.add_alias(placed.asset, alias);
  }

 private:
  std::vector<StoredId> find_built(const Placed& placed) {
    if (!twins_.empty() && twins_.contains(names::fold(placed.name))) {
      std::vector<StoredId> found = known_.candidates(placed.name, Rule::full_name);
      std::erase_if(found, [&](StoredId asset) { return known_.name(asset) != placed.name; });
      return found;
    }
    if (auto found = by_name(placed); !found.empty()) return found;
    // One model built in two places, as for development and production, is two assets.
    const auto read_elsewhere = by_alias(placed);
    if (!read_elsewhere || named_.contains(*read_elsewhere) || has_builder(*read_elsewhere)) return {};
    rename_stored(change_, *read_elsewhere, known_.name(*read_elsewhere), placed.name);
    known_.add(*read_elsewhere, placed.name);
    return {*read_elsewhere};
  }

  // A stub, which says nothing of its asset, only guesses the name: its id leads to the model that is built.
  // Two projects that install one package share ids for sources that are different tables.
  std::vector<StoredId> find_read(const Placed& placed) const {
    std::vector<StoredId> found = by_name(placed);
    if (!placed.declared->type.empty()) return found;
    for (const std::string& alias : placed.aliases) {
      std::vector<StoredId> built = known_.candidates(alias, Rule::alias);
      std::erase_if(built, [&](StoredId asset) { return !has_builder(asset); });
      if (built.size() == 1 && (found.size() != 1 || !has_builder(found.front()))) return built;
    }
    return found;
  }

  std::vector<StoredId> by_name(const Placed& placed) const {
    std::vector<StoredId> found = known_.candidates(placed.name, Rule::former_name);
    // A former name counts only for a source that has not heard of the rename yet.
    const bool former = !found.empty() && known_.candidates(placed.name, Rule::alias).empty();
    if (former)
      std::erase_if(found, [&](StoredId asset) { return named_.contains(asset) || !claimed_here(asset); });
    for (std::size_t i = 0; found.empty() && i < placed.aliases.size(); ++i) {
      found = known_.candidates(placed.aliases[i], Rule::full_name);
    }
    return found;
  }

  std::optional<StoredId> by_alias(const Placed& placed) const {
    for (const std::string& alias : placed.aliases) {
      if (const auto found = known_.candidates(alias, Rule::alias); found.size() == 1) return found.front();
    }
    return std::nullopt;
  }

  bool claimed_here(StoredId asset) const {
    return pg::query("SELECT FROM epicenter_internal.asset_claim WHERE (asset_id, origin_id) = ($1, $2)",
                     {asset, origin_})
               .processed() > 0;
  }

  bool has_builder(StoredId asset) const {
    return built_here_.contains(asset) || pg::query(
                                              "SELECT FROM epicenter_internal.asset_claim WHERE asset_id = "
                                              "$1 AND origin_id <> $2 AND builds",
                                              {asset, origin_})
                                                  .processed() > 0;
  }

  Change& change_;
  OriginId origin_;
  std::string_view source_;
  KnownAssets known_;
  std::unordered_set<std::string> twins_;
  std::unordered_set<StoredId> named_;  // by their present full name
  std::unordered_set<StoredId> built_here_;
};

}  // namespace

std::vector<Placed> place_assets(Change& change, OriginId origin, const graph::Declaration& declaration) {
  check_size(declaration.assets.size(), max_assets, "asset");
  std::vector<Placed> assets;
  assets.reserve(declaration.assets.size());
  for (const graph::DeclaredAsset& declared : declaration.assets) {
    poll();
    Placed& placed =
        assets.emplace_back(Placed{&declared, names::checked_display(declared.name, "name"), {}});
    for (const std::string& alias : declared.aliases) placed.aliases.push_back(names::display(alias));
    std::erase(placed.aliases, "");
  }
  Placer placer{change, origin, declaration.source, assets};
  // Builders go first, so that a new asset gets their spelling.
  for (const bool builds : {true, false}) {
    for (Placed& placed : assets) {
      poll();
      if (placed.declared->builds == builds) placer.place(placed);
    }
  }
  return assets;
}

}  // namespace epicenter::lineage
