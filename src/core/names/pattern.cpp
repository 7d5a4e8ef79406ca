#include "core/names/pattern.hpp"

#include "core/base/cancel.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"

namespace epicenter::names {
namespace {

std::size_t after_character(std::string_view text, std::size_t at) {
  ++at;
  while (at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) ++at;
  return at;
}

}  // namespace

Pattern::Pattern(std::string_view pattern) : key_(fold(checked_display(pattern, "pattern"))) {
  const std::size_t final_backslashes = key_.size() - (key_.find_last_not_of('\\') + 1);
  if (final_backslashes % 2 == 1) {
    throw Error{sqlstate::invalid_value,
                "pattern " + in_quotes(pattern) + " ends with the escape character",
                {},
                "Double the backslash to match one."};
  }
}

// On a mismatch, the latest % takes one more character. Earlier ones never need to.
bool Pattern::matches(std::string_view name_key) const {
  std::size_t at = 0;
  std::size_t after_wildcard = 0;
  std::size_t wildcard_end = 0;
  for (std::size_t name_at = 0; name_at < name_key.size();) {
    poll();
    const char wanted = key_[at];
    const std::size_t literal = wanted == '\\' ? at + 1 : at;
    if (wanted == '%') {
      after_wildcard = ++at;
      wildcard_end = name_at;
      if (at == key_.size()) return true;
    } else if (wanted == '_') {
      ++at;
      name_at = after_character(name_key, name_at);
    } else if (literal < key_.size() && key_[literal] == name_key[name_at]) {
      at = literal + 1;
      ++name_at;
    } else if (after_wildcard > 0) {
      at = after_wildcard;
      name_at = wildcard_end = after_character(name_key, wildcard_end);
    } else {
      return false;
    }
  }
  return key_.find_first_not_of('%', at) == std::string::npos;
}

}  // namespace epicenter::names
