// All that the command prints goes through here, so that no alert's text can steer a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"

namespace epicenter::cli {

// To standard output, with a final line end.
void print(std::string_view lines);
void print_json(std::string_view json);

// Aligned columns; the first row is the heading.
void print_table(const std::vector<std::vector<std::string>>& rows);

// To standard error. Safe to call from any thread.
void log(std::string_view line);
void log_error(const Error& error);

// A line on standard error that the next one replaces, where that is a terminal.
void log_status(std::string_view line);
void clear_status();

std::string json_string(std::string_view text);

// The members "error", "detail" and "hint" of a JSON object.
std::string error_members(const Error& error);

}  // namespace epicenter::cli
