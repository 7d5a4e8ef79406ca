// Questions about incidents that a view cannot answer alone.
#pragma once

#include <cstdint>

#include "core/grouping/state.hpp"

namespace epicenter::incidents {

// Follows merges, in `live` if that is given and in the settled table. An Error if there is no such incident.
std::int64_t surviving_id(const grouping::State* live, std::int64_t id);

}  // namespace epicenter::incidents
