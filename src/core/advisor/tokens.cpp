#include "core/advisor/tokens.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace epicenter::advisor {
namespace {

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

// The bytes at the start of `text` that count as one token.
std::size_t token_bytes(std::string_view text) {
  const auto at = [&](std::size_t i) { return i < text.size() ? text[i] : '\0'; };
  const std::size_t space = at(0) == ' ' && (is_lower(at(1)) || is_upper(at(1))) ? 1 : 0;
  const bool pair =
      (is_lower(at(space)) && is_lower(at(space + 1))) || (is_upper(at(space)) && is_upper(at(space + 1)));
  return space + (pair ? 2 : 1);
}

}  // namespace

std::size_t estimate_tokens(std::string_view text) {
  std::size_t tokens = 0;
  for (; !text.empty(); ++tokens) text.remove_prefix(token_bytes(text));
  return tokens;
}

std::string clip(std::string_view text, std::size_t max_tokens) {
  // No token is longer than three bytes, so the rest of a long message need not be looked at.
  const std::string line = one_line(shorten(trim(text), 4 * max_tokens));
  std::size_t bytes = 0;
  for (std::size_t tokens = 0; bytes < line.size() && tokens < max_tokens; ++tokens) {
    if (line[bytes] == '"' || line[bytes] == '\\') ++tokens;
    bytes += token_bytes(std::string_view{line}.substr(bytes));
  }
  return shorten(line, bytes);
}

}  // namespace epicenter::advisor
