// For text from outside, which may be any bytes. What is not UTF-8 becomes U+FFFD.
#pragma once

#include <string>
#include <string_view>

#include "core/base/function_ref.hpp"

namespace epicenter {

std::string valid_utf8(std::string_view bytes);

// Replaces each character, other than the line feed, that can move a cursor or reorder a line.
std::string replace_controls(std::string_view bytes, FunctionRef<std::string(char16_t)> replacement);

// With spaces for those characters.
std::string printable(std::string_view bytes);
std::string printable_line(std::string_view bytes);

}  // namespace epicenter
