// How asset and column names are spelled and compared.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace epicenter::names {

inline constexpr std::size_t max_name_bytes = 2000;

// An asset name unquoted and trimmed, with its spelling kept. A part that would be read differently
// without quotes, as one with a dot would, keeps double quotes. So display(display(x)) == display(x).
std::string display(std::string_view name);

// Two spellings of one name have the same key.
std::string key(std::string_view name);

// The same for a column, where a dot is an ordinary character.
std::string column_display(std::string_view column);
std::string column_key(std::string_view column);

// display(), or an Error that mentions `argument` if the name is empty or too long.
std::string checked_display(std::string_view name, std::string_view argument);

// An Error that mentions `argument` if the text is longer than a name can be.
void check_length(std::string_view text, std::string_view argument);

// The unquoted parts between the dots.
std::vector<std::string> parts(std::string_view name);

// The display name with these parts, whatever characters they hold.
std::string join(const std::vector<std::string>& parts);

// What follows the first part of a display name: "b.c" for "a.b.c", and nothing for "c".
std::string_view without_first_part(std::string_view display_name);

// Unicode case folding, in composed form.
std::string fold(std::string_view text);

bool is_ascii(std::string_view text);

}  // namespace epicenter::names
