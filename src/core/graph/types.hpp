#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace epicenter::graph {

using AssetId = std::uint32_t;  // dense, and valid for one Graph only
using Depth = std::optional<std::uint32_t>;

enum class Direction { downstream, upstream };

struct Reached {
  AssetId asset;
  std::uint32_t hops;

  bool operator==(const Reached&) const = default;
};

inline constexpr std::string_view default_type = "table";
inline constexpr std::string_view default_criticality = "normal";

}  // namespace epicenter::graph
