#include "cli/output.hpp"

#include "core/base/rapidjson_checks.hpp"
// After the checks.
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <iostream>
#include <mutex>

#include "core/base/printable.hpp"

namespace epicenter::cli {
namespace {

std::size_t width_of(std::string_view text) {
  const auto characters = icu::UnicodeString::fromUTF8(text);
  std::size_t width = 0;
  for (int i = 0; i < characters.length(); i = characters.moveIndex32(i, 1)) {
    const UChar32 character = characters.char32At(i);
    if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) continue;
    const int kind = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
    width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

void write_to_stderr(const std::string& text, bool is_status) {
  static std::mutex mutex;
  static bool status_showing = false;
  const std::lock_guard lock{mutex};
  std::cerr << (status_showing ? "\r\033[K" : "") + text << std::flush;
  status_showing = is_status;
}

}  // namespace

void print(std::string_view lines) { std::cout << printable(lines) << (lines.ends_with('\n') ? "" : "\n"); }

void print_json(std::string_view json) {
  // JSON may hold DEL, C1 and bidirectional controls unescaped, and then only inside strings.
  std::cout << replace_controls(json, [](char16_t character) {
    if (character < u' ') return std::string{" "};
    std::array<char, 8> escape{};
    static_cast<void>(
        std::snprintf(escape.data(), escape.size(), "\\u%04x", static_cast<unsigned>(character)));
    return std::string{escape.data()};
  }) << '\n';
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
  // One long value must not push its column off the screen in every row.
  constexpr std::size_t widest_column = 80;
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(width_of(printable_line(row[i])), widest_column));
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable_line(row[i]);
      line.append(cell).append(widths[i] - std::min(widths[i], width_of(cell)) + 2, ' ');
    }
    std::cout << line.erase(line.find_last_not_of(' ') + 1) << '\n';
  }
}

void log(std::string_view line) { write_to_stderr("epicenter: " + printable_line(line) + '\n', false); }

void log_error(const Error& error) {
  std::string text = std::string{"epicenter: error: "} + error.what() + '\n';
  if (!error.detail().empty()) text += "detail: " + error.detail() + '\n';
  if (!error.hint().empty()) text += "hint: " + error.hint() + '\n';
  write_to_stderr(printable(text), false);
}

void log_status(std::string_view line) {
  if (isatty(STDERR_FILENO) == 0) return log(line);
  write_to_stderr(printable_line(line), true);
}

void clear_status() { write_to_stderr("", false); }

std::string json_string(std::string_view text) {
  const std::string valid = valid_utf8(text);
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};
  writer.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
  return buffer.GetString();
}

std::string error_members(const Error& error) {
  const auto or_null = [](const std::string& text) { return text.empty() ? "null" : json_string(text); };
  return R"("error":)" + json_string(error.what()) + R"(,"detail":)" + or_null(error.detail()) +
         R"(,"hint":)" + or_null(error.hint());
}

}  // namespace epicenter::cli
