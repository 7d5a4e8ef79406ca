#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "cli/database.hpp"

namespace epicenter::cli {

struct CsvCounts {
  std::string_view table;
  std::size_t rows;
  std::vector<std::string> ignored_columns;
};

// Copies a CSV file's rows into epicenter.lineage or epicenter.alerts. Errors name the file's line.
CsvCounts import_csv(Database& database, std::string_view text, const ImportOptions& options);

}  // namespace epicenter::cli
