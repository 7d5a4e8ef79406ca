#pragma once

#include <cstddef>
#include <limits>
#include <string>

#include "core/base/error.hpp"
#include "pg/call.hpp"

namespace epicenter::reports {

// An argument that limits a report's length. NULL lifts the limit.
inline std::size_t limit_argument(const pg::Call& call, int position, const std::string& name) {
  const int limit = call.arg<std::optional<int>>(position).value_or(std::numeric_limits<int>::max());
  if (limit < 1) {
    throw Error{sqlstate::invalid_value,
                name + " must be 1 or more, but is " + std::to_string(limit),
                {},
                "Give NULL for no limit."};
  }
  return limit;
}

}  // namespace epicenter::reports
