#include "core/names/names.hpp"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <cstdint>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace epicenter::names {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// Spreadsheets leave byte order marks and no-break spaces around names.
std::string_view strip(std::string_view text) {
  for (std::size_t before = nowhere; text.size() != before;) {
    before = text.size();
    text = trim(text);
    for (const std::string_view blank : {"\xEF\xBB\xBF", "\xC2\xA0"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

char closer_of(char opener) {
  if (opener == '[') return ']';
  return opener == '"' || opener == '`' ? opener : '\0';
}

// The first part of a name.
struct Part {
  std::string_view text;  // between the quotes, if any
  std::size_t end = 0;    // of the part: the position of the next dot, or the name's size
  char closer = '\0';     // set when quoted
  bool unclosed = false;  // it opens a quote that never ends
};

// A doubled closer stands for itself.
std::size_t find_closer(std::string_view name, std::size_t from, char closer) {
  std::size_t at = name.find(closer, from);
  while (at != nowhere && at + 1 < name.size() && name[at + 1] == closer) at = name.find(closer, at + 2);
  return at;
}

// Quotes count only around a whole part: "[EU] Sales" is a plain name.
Part first_part(std::string_view name) {
  const auto next_dot = [&](std::size_t from) { return std::min(name.find('.', from), name.size()); };
  const std::size_t open = name.find_first_not_of(' ');
  const char closer = open == nowhere ? '\0' : closer_of(name[open]);
  const std::size_t close = closer == '\0' ? nowhere : find_closer(name, open + 1, closer);
  const std::size_t end = next_dot(close == nowhere ? 0 : close);
  if (close != nowhere && strip(name.substr(close + 1, end - close - 1)).empty()) {
    return {.text = strip(name.substr(open + 1, close - open - 1)), .end = end, .closer = closer};
  }
  return {.text = name.substr(0, end), .end = end, .unclosed = closer != '\0' && close == nowhere};
}

std::string unquoted(const Part& part) {
  std::string text;
  for (std::size_t i = 0; i < part.text.size(); ++i) {
    text += part.text[i];
    if (part.closer != '\0' && part.text[i] == part.closer) ++i;
  }
  return text;
}

bool reads_back(std::string_view text, bool last) {
  const Part part = first_part(text);
  return part.closer == '\0' && part.end == text.size() && (last || !part.unclosed);
}

void append_part(std::string& name, std::string_view text, bool last) {
  if (!reads_back(text, last)) text = strip(text);
  if (reads_back(text, last)) {
    name += text;
    return;
  }
  name += '"';
  for (const char c : text) name.append(c == '"' ? 2 : 1, c);
  name += '"';
}

bool has_quotes(std::string_view name) {
  return std::any_of(name.begin(), name.end(), [](char c) { return closer_of(c) != '\0'; });
}

}  // namespace

std::vector<std::string> parts(std::string_view name) {
  std::vector<std::string> found;
  for (name = strip(name);;) {
    const Part part = first_part(name);
    found.push_back(unquoted(part));
    if (part.end == name.size()) return found;
    name.remove_prefix(part.end + 1);
  }
}

std::string join(const std::vector<std::string>& parts) {
  std::string name;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) name += '.';
    append_part(name, parts[i], i + 1 == parts.size());
  }
  return std::string{strip(name)};
}

std::string display(std::string_view name) {
  // Each unclosed quote is searched to the end, so a name far past the limit is not parsed.
  const bool parse = name.size() <= 8 * max_name_bytes && has_quotes(name);
  return parse ? join(parts(name)) : std::string{strip(name)};
}

std::string key(std::string_view name) { return fold(display(name)); }

std::string column_display(std::string_view column) {
  std::string text{strip(column)};
  if (text.size() > 8 * max_name_bytes) return text;
  for (std::string before; has_quotes(text) && text != before;) {
    before = text;
    text.clear();
    for (const std::string& part : parts(before)) text.append(part).append(".");
    text.pop_back();
  }
  return text;
}

std::string column_key(std::string_view column) { return fold(column_display(column)); }

std::string checked_display(std::string_view name, std::string_view argument) {
  std::string shown = display(name);
  if (shown.empty()) {
    throw Error{sqlstate::invalid_value,
                std::string{argument} + " must name an asset, but is " + in_quotes(name),
                {},
                "Give a name such as \"analytics.orders\"."};
  }
  check_length(shown, argument);
  return shown;
}

void check_length(std::string_view text, std::string_view argument) {
  if (text.size() <= max_name_bytes) return;
  throw Error{sqlstate::limit_exceeded, std::string{argument} + " " + in_quotes(text) + " is too long",
              "It can have " + count_of(max_name_bytes, "byte") + "."};
}

std::string_view without_first_part(std::string_view display_name) {
  return display_name.substr(std::min(first_part(display_name).end + 1, display_name.size()));
}

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return bits < 0x80;
}

std::string fold(std::string_view text) {
  std::string folded;
  if (is_ascii(text)) {
    folded = text;
    for (char& c : folded) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return folded;
  }
  UErrorCode status = U_ZERO_ERROR;
  std::string composed;
  icu::StringByteSink<std::string> to_folded{&folded};
  icu::StringByteSink<std::string> to_composed{&composed};
  icu::CaseMap::utf8Fold(0, {text.data(), static_cast<std::int32_t>(text.size())}, to_folded, nullptr,
                         status);
  const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status);
  if (U_SUCCESS(status) != 0) nfc->normalizeUTF8(0, folded, to_composed, nullptr, status);
  if (U_FAILURE(status) != 0) {
    throw Error{sqlstate::internal, "could not fold the case of " + in_quotes(text), u_errorName(status)};
  }
  return composed;
}

}  // namespace epicenter::names
