// The few stored assets that a write's names could mean, fetched by index for the usual resolver.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/names/directory.hpp"
#include "lineage/change.hpp"

namespace epicenter::lineage {

class KnownAssets {
 public:
  // `names` are display names. The aliases that `ignored` gave are left out, as it is about to replace them.
  explicit KnownAssets(const std::vector<std::string_view>& names, OriginId ignored = no_origin);

  // By the rules up to `last`. Nothing if unknown, and an Error if ambiguous.
  std::optional<StoredId> resolve(std::string_view name, names::Rule last = names::Rule::alias) const;
  std::vector<StoredId> candidates(std::string_view name, names::Rule last) const;
  std::string_view name(StoredId asset) const { return directory_.name(numbers_.at(asset)); }

  // Adding an asset again gives it a new name.
  void add(StoredId asset, std::string_view name);
  void add_alias(StoredId asset, std::string_view alias);

 private:
  names::Directory directory_;
  std::vector<StoredId> ids_;
  std::unordered_map<StoredId, names::Directory::Id> numbers_;
};

// The imported assets that some names are short for.
class ImportedNames {
 public:
  explicit ImportedNames(const std::vector<std::string_view>& names, StoredId except = 0);

  // Whether an asset of this name would take alerts that are meant for one of them.
  bool captured_by(std::string_view name) const { return !captured(name).empty(); }
  // Throws if so.
  void check_new_name(std::string_view name) const;

 private:
  std::vector<names::Directory::Id> captured(std::string_view name) const {
    return directory_.candidates(name, names::Rule::short_name);
  }

  names::Directory directory_;
};

// The assets with these display names, as a row written by hand means them. Unknown ones are added, under
// the source that `source_of` gives for their position.
std::vector<StoredId> find_or_add(Change& change, const std::vector<std::string_view>& names,
                                  FunctionRef<std::string_view(std::size_t)> source_of);

}  // namespace epicenter::lineage
