// How imports write lineage.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/graph/declaration.hpp"

namespace epicenter::lineage {

struct Counts {
  std::int64_t assets = 0;  // distinct ones in the declaration
  std::int64_t edges = 0;   // likewise, column edges included
  std::int64_t edges_added = 0;
  std::int64_t edges_removed = 0;
};

// Makes this all that its source and scope say, and writes only the difference. An empty declaration
// removes the scope.
Counts replace(const graph::Declaration& declaration);

// Removes every scope of a source, and the rows inserted by hand under its name.
Counts remove_source(std::string_view source);

}  // namespace epicenter::lineage
