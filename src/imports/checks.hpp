// Reads and writes a source's ledger of checks, and inserts the alerts that it calls for.
#pragma once

#include <string_view>
#include <vector>

#include "core/formats/ledger.hpp"
#include "imports/import.hpp"

namespace epicenter::imports {

// The checks of these subjects, and all that are firing or waiting for a manifest.
formats::Ledger load_checks(const Import& import, const std::vector<std::string_view>& subjects);

// Adds to the import's counts.
void save_checks(Import& import, const formats::Ledger& ledger);

}  // namespace epicenter::imports
