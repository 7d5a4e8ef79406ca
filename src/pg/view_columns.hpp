// Column lineage from a view's stored query.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace epicenter::pg {

struct ColumnUse {
  int view_column;
  std::int64_t relation;
  int relation_column;  // 0 for the whole row
};

// The columns that each column of a view is computed from. `definition` is its pg_rewrite.ev_action.
std::vector<ColumnUse> view_columns(std::string_view definition);

}  // namespace epicenter::pg
