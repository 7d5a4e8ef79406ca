#include "core/base/printable.hpp"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "core/base/text.hpp"

namespace epicenter {
namespace {

// All of these are single UTF-16 units.
bool is_control(char16_t unit) {
  const auto type = u_charType(unit);
  return type == U_CONTROL_CHAR || type == U_LINE_SEPARATOR || type == U_PARAGRAPH_SEPARATOR ||
         u_hasBinaryProperty(unit, UCHAR_BIDI_CONTROL) != 0;
}

std::string utf8_of(const icu::UnicodeString& characters) {
  std::string text;
  return characters.toUTF8String(text);
}

}  // namespace

std::string valid_utf8(std::string_view bytes) { return utf8_of(icu::UnicodeString::fromUTF8(bytes)); }

std::string replace_controls(std::string_view bytes, FunctionRef<std::string(char16_t)> replacement) {
  const auto given = icu::UnicodeString::fromUTF8(bytes);
  icu::UnicodeString safe;
  for (int i = 0; i < given.length(); ++i) {
    if (given[i] != u'\n' && is_control(given[i])) {
      safe.append(icu::UnicodeString::fromUTF8(replacement(given[i])));
    } else {
      safe.append(given[i]);
    }
  }
  return utf8_of(safe);
}

std::string printable(std::string_view bytes) {
  return replace_controls(bytes, [](char16_t /*control*/) { return std::string{" "}; });
}

std::string printable_line(std::string_view bytes) { return one_line(printable(bytes)); }

}  // namespace epicenter
