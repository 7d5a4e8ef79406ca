#include "core/base/text.hpp"

namespace epicenter {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::string with_thousands(std::int64_t number) {
  std::string digits = std::to_string(number);
  const std::size_t sign = number < 0 ? 1 : 0;
  for (std::size_t end = digits.size(); end > sign + 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string keyword(std::string_view text) {
  std::string word{trim(text)};
  for (char& c : word) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    if (c == ' ' || c == '-') c = '_';
  }
  return word;
}

std::string shorten(std::string_view text, std::size_t max_bytes, std::string_view mark) {
  if (text.size() <= max_bytes) return std::string{text};
  if (mark.size() > max_bytes) mark = {};
  std::size_t end = max_bytes - mark.size();
  while (end > 0 && continues_character(text[end])) --end;
  return std::string{text.substr(0, end)}.append(mark);
}

std::string one_line(std::string_view text) {
  std::string line;
  line.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // U+0080 to U+009F steer a terminal as ESC does.
    const bool c1_control =
        byte == 0xC2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xA0;
    if (c1_control) ++i;
    line += c1_control || byte < 0x20 || byte == 0x7F ? ' ' : text[i];
  }
  return line;
}

std::string in_quotes(std::string_view text) { return '"' + one_line(shorten(text, 200)) + '"'; }

std::string count_of(std::int64_t count, std::string_view noun) {
  return with_thousands(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string list_in_words(const std::vector<std::string>& items, std::size_t total,
                          std::string_view conjunction) {
  std::vector<std::string> parts = items;
  if (total > items.size()) {
    parts.push_back(with_thousands(static_cast<std::int64_t>(total - items.size())) + " more");
  }
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += i + 1 < parts.size() ? ", " : std::string{" "}.append(conjunction).append(" ");
    text += parts[i];
  }
  return text;
}

}  // namespace epicenter
