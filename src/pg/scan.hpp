// Streams a query's rows as cells for a profile, whatever the types of its columns.
#pragma once

#include <span>
#include <string_view>

#include "core/base/function_ref.hpp"
#include "core/profile/column.hpp"

namespace epicenter::pg {

// Nothing is stored, so memory does not grow with the rows. A value kept out of line is not fetched: it
// counts as distinct from all others, and its length is in bytes.
void scan(std::string_view sql, FunctionRef<void(std::span<const profile::Cell>)> visit);

}  // namespace epicenter::pg
