// What the writers of the lineage tables share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/cancel.hpp"
#include "pg/sql.hpp"

namespace epicenter::lineage {

using StoredId = std::int32_t;  // asset.id, which unlike a graph::AssetId lasts
using OriginId = std::int32_t;

inline constexpr OriginId no_origin = 0;
inline constexpr std::string_view manual_source = "manual";
inline constexpr std::int64_t max_assets = 2'000'000;
inline constexpr std::int64_t max_edges = 5'000'000;

// Throws if `count` assets or edges are more than `limit`.
void check_size(std::size_t count, std::int64_t limit, std::string_view noun);

// The indexed form of a display name: folded, ASCII in any encoding, and backwards, so that the names
// with a given suffix lie together. Different names can share one, so it only finds candidates.
std::string lookup_key(std::string_view name);
inline constexpr int lookup_key_bytes = 250;

// How the rows that are wanted compare with those that are stored.
template <typename Item>
struct Difference {
  std::vector<Item> missing;
  std::vector<Item> shared;
  std::vector<Item> extra;
  std::vector<std::size_t> shared_rows;  // positions in the result
  std::vector<std::size_t> extra_rows;
};

// Of equal items in `wanted`, the first counts.
template <typename Item, typename Read>
Difference<Item> compare(std::vector<Item> wanted, const pg::Result& stored, Read&& read) {
  std::stable_sort(wanted.begin(), wanted.end(), [](const Item& a, const Item& b) { return poll(), a < b; });
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  Difference<Item> difference;
  std::vector<bool> found(wanted.size());
  for (std::size_t row = 0; row < stored.size(); ++row) {
    poll();
    Item item = read(stored[row]);
    const auto match = std::lower_bound(wanted.begin(), wanted.end(), item);
    const bool shared = match != wanted.end() && *match == item;
    if (shared) found[match - wanted.begin()] = true;
    (shared ? difference.shared : difference.extra).push_back(std::move(item));
    (shared ? difference.shared_rows : difference.extra_rows).push_back(row);
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!found[i]) difference.missing.push_back(std::move(wanted[i]));
  }
  return difference;
}

// Deletes some rows of a result whose first column is their ctid.
void delete_rows(std::string_view table, const pg::Result& stored, const std::vector<std::size_t>& rows);

}  // namespace epicenter::lineage
