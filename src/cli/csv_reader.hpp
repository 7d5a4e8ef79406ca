// Splits CSV text into rows, with libcsv.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"

namespace epicenter::cli {

struct CsvRow {
  std::size_t line = 1;            // where it starts
  std::vector<std::string> cells;  // trimmed
};

// Calls `visit` with each row from `first_line` on that has a value, until it returns false.
void read_csv(std::string_view text, char separator, std::size_t first_line,
              const std::function<bool(CsvRow&)>& visit);

Error error_on_line(std::size_t line, const std::string& problem, std::string hint);

}  // namespace epicenter::cli
