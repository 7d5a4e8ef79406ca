#pragma once

#include <string_view>

#include "lineage/change.hpp"

namespace epicenter::lineage {

// Gives an asset a display name that is free, and keeps the old one as a former name.
void rename_stored(Change& change, StoredId asset, std::string_view old_name, std::string_view new_name);

}  // namespace epicenter::lineage
