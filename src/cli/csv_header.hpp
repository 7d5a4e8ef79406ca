// Finds a CSV file's header, which tells its separator and whether it holds edges or alerts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/csv_reader.hpp"

namespace epicenter::cli {

enum class CellType { text, number, time };

struct CsvColumn {
  std::string_view name;  // in the table
  std::size_t position;   // in the file's rows
  CellType type;
  bool required;
};

struct CsvHeader {
  std::string_view table;  // "lineage" or "alerts"
  char separator = ',';
  CsvRow row;
  std::vector<CsvColumn> columns;
  std::vector<std::string> ignored;  // headings that mean nothing here
};

// Throws when there is none.
CsvHeader find_header(std::string_view text);

// A heading without its case, spaces, hyphens and underscores.
std::string heading_key(std::string_view heading);

}  // namespace epicenter::cli
