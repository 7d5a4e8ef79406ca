#pragma once

#include <array>

namespace epicenter::settings {

// Changes whenever a topic's rows do, and is never reused.
using Stamp = std::array<char, 36>;

struct Stamps {
  Stamp lineage{};
  Stamp settings{};   // and grouping rules
  Stamp incidents{};  // the settled tables

  bool operator==(const Stamps&) const = default;
};

// Call it, and load what it guards, inside one pg::with_snapshot().
Stamps read_stamps();

}  // namespace epicenter::settings
