#include "lineage/known_assets.hpp"

#include "core/base/text.hpp"

namespace epicenter::lineage {
namespace {

std::vector<std::string> lookup_keys(const std::vector<std::string_view>& names) {
  std::vector<std::string> keys;
  keys.reserve(names.size());
  for (const std::string_view name : names) {
    poll();
    keys.push_back(lookup_key(name));
  }
  return keys;
}

}  // namespace

KnownAssets::KnownAssets(const std::vector<std::string_view>& names, OriginId ignored) {
  for (const pg::Row& row : pg::query_once(
           "SELECT id, name, NULL::int, NULL FROM epicenter_internal.asset WHERE lookup_key = ANY ($1) "
           "UNION ALL "
           "SELECT a.id, a.name, n.rule, n.name "
           "FROM epicenter_internal.other_name n JOIN epicenter_internal.asset a ON a.id = n.asset_id "
           "WHERE n.lookup_key = ANY ($1) AND (n.origin_id <> $2 OR n.origin_id = 0)",
           {lookup_keys(names), ignored})) {
    poll();
    const auto asset = row.get<StoredId>(0);
    if (!numbers_.contains(asset)) add(asset, row[1].text());
    if (row[2].null()) continue;
    directory_.add_other_name(numbers_.at(asset), row[3].text(), static_cast<names::Rule>(row.get<int>(2)));
  }
}

void KnownAssets::add(StoredId asset, std::string_view name) {
  numbers_[asset] = directory_.add(name);
  ids_.push_back(asset);
}

void KnownAssets::add_alias(StoredId asset, std::string_view alias) {
  directory_.add_other_name(numbers_.at(asset), alias, names::Rule::alias);
}

std::vector<StoredId> KnownAssets::candidates(std::string_view name, names::Rule last) const {
  std::vector<StoredId> assets;
  for (const auto number : directory_.candidates(name, last)) {
    if (std::find(assets.begin(), assets.end(), ids_[number]) == assets.end()) assets.push_back(ids_[number]);
  }
  return assets;
}

std::optional<StoredId> KnownAssets::resolve(std::string_view name, names::Rule last) const {
  const std::vector<StoredId> assets = candidates(name, last);
  if (assets.size() > 1) throw directory_.unresolved(name, last);
  return assets.empty() ? std::nullopt : std::optional{assets.front()};
}

ImportedNames::ImportedNames(const std::vector<std::string_view>& names, StoredId except) {
  if (names.empty() ||
      pg::query("SELECT FROM epicenter_internal.origin WHERE imported LIMIT 1").processed() == 0) {
    return;
  }
  std::unordered_map<StoredId, names::Directory::Id> numbers;
  for (const pg::Row& row : pg::query_once(
           "SELECT a.id, a.name, NULL FROM unnest($1) k, LATERAL ("
           "    SELECT id, name FROM epicenter_internal.asset"
           "    WHERE lookup_key >= left(k || '.', $2) AND lookup_key < k || '/' AND imported AND id <> $3"
           "    ORDER BY lookup_key LIMIT 50) a "
           "UNION ALL "
           "SELECT a.id, a.name, n.name "
           "FROM epicenter_internal.other_name n JOIN epicenter_internal.asset a ON a.id = n.asset_id "
           "WHERE n.lookup_key = ANY ($1) AND n.origin_id <> 0 AND a.id <> $3",
           {lookup_keys(names), lookup_key_bytes, except})) {
    poll();
    const auto [number, is_new] = numbers.try_emplace(row.get<StoredId>(0));
    if (is_new) number->second = directory_.add(row[1].text());
    if (!row[2].null()) directory_.add_other_name(number->second, row[2].text(), names::Rule::short_name);
  }
}

void ImportedNames::check_new_name(std::string_view name) const {
  const auto assets = captured(name);
  if (assets.empty()) return;
  throw Error{sqlstate::invalid_value, "asset name " + in_quotes(name) + " is short for an imported asset",
              "A new asset of that name would capture the alerts of " + directory_.in_words(assets) + ".",
              "Use the full name, as in " + in_quotes(directory_.name(assets.front())) + "."};
}

std::vector<StoredId> find_or_add(Change& change, const std::vector<std::string_view>& names,
                                  FunctionRef<std::string_view(std::size_t)> source_of) {
  if (names.empty()) return {};
  KnownAssets known{names};
  std::vector<StoredId> assets;
  std::vector<std::string_view> new_names;
  for (const std::string_view name : names) {
    poll();
    std::optional<StoredId> asset = known.resolve(name);
    if (!asset) {
      asset = change.add_asset(name, source_of(assets.size()));
      known.add(*asset, name);
      new_names.push_back(name);
    }
    assets.push_back(*asset);
  }
  const ImportedNames imported{new_names};
  for (const std::string_view name : new_names) imported.check_new_name(name);
  return assets;
}

}  // namespace epicenter::lineage
