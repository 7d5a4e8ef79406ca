// Small helpers for UTF-8 text that people will read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace epicenter {

std::string_view trim(std::string_view text);

// A keyword as people type it: trimmed, in lower case, with underscores for spaces and hyphens.
std::string keyword(std::string_view text);

// At most `max_bytes`, cut between characters, and ending in `mark` when cut.
std::string shorten(std::string_view text, std::size_t max_bytes, std::string_view mark = "...");

// Control characters become spaces, so that the text cannot add lines or steer a terminal.
std::string one_line(std::string_view text);

// A user's value for an error message: in double quotes, on one line, and short.
std::string in_quotes(std::string_view text);

// "1 asset", "12,000 assets".
std::string count_of(std::int64_t count, std::string_view noun);

// "a", "a and b", "a, b and c"; with a larger `total`, "a, b and 7 more".
std::string list_in_words(const std::vector<std::string>& items, std::size_t total = 0,
                          std::string_view conjunction = "and");

}  // namespace epicenter
