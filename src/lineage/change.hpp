#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph/traits.hpp"
#include "lineage/stored.hpp"

namespace epicenter::lineage {

// One write to lineage. It takes the lock, collects the assets that the write concerns, and in finish()
// brings their rows up to date. Its cost follows the write, not the graph, which it never loads.
class Change {
 public:
  Change();

  // Finds or adds an origin. An imported one is marked as refreshed.
  OriginId imported_origin(std::string_view source, std::string_view scope);
  OriginId manual_origin(std::string_view source);

  StoredId add_asset(std::string_view name, std::string_view source);
  bool is_new(StoredId asset) const { return !added_.empty() && asset >= added_.front().id; }
  // With its edges and all that is said about it.
  void remove_assets(const std::vector<StoredId>& assets);

  // Something that the asset's row depends on may have changed.
  void review(StoredId asset) { reviewed_.push_back(asset); }
  // Sets one of the user's own values.
  void edit(StoredId asset, std::string graph::Traits::*field, std::string_view value);

  // Rows were written in a way that fires no trigger, so the stamp has to be renewed.
  void note_write() { written_ = true; }

  void finish();

 private:
  struct Asset {
    StoredId id = 0;
    std::string name = {};
    std::string source = {};
    bool imported = false;
    graph::Traits in_force = {};
    graph::Traits own = {};

    bool operator==(const Asset&) const = default;
  };
  struct Edit {
    std::string graph::Traits::*field;
    std::string value;
  };

  std::vector<Asset> read_reviewed() const;
  void work_out(std::vector<Asset>& assets) const;
  std::vector<StoredId> abandoned(const std::vector<Asset>& before, const std::vector<Asset>& after) const;

  std::vector<Asset> added_;
  std::vector<StoredId> reviewed_;
  std::unordered_map<StoredId, std::vector<Edit>> edits_;
  bool written_ = false;
};

// A source's name as we store it, or an Error.
std::string checked_source(std::string_view source);

}  // namespace epicenter::lineage
