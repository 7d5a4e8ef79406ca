#include "cli/csv_reader.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>

#include "core/base/text.hpp"

namespace epicenter::cli {
namespace {

constexpr unsigned char lenient = CSV_REPALL_NL;
constexpr unsigned char strict = CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI;

struct RowInProgress {
  CsvRow row;
  bool complete = false;
};

// Also drops no-break spaces, and the byte-order mark of a file that was appended to another.
std::string_view trim_cell(std::string_view cell) {
  for (std::size_t before = 0; before != cell.size();) {
    before = cell.size();
    cell = trim(cell);
    for (const std::string_view blank : {"\u00A0", "\uFEFF"}) {
      if (cell.starts_with(blank)) cell.remove_prefix(blank.size());
      if (cell.ends_with(blank)) cell.remove_suffix(blank.size());
    }
  }
  return cell;
}

void end_cell(void* cell, std::size_t size, void* state) {
  static_cast<RowInProgress*>(state)->row.cells.emplace_back(
      trim_cell({static_cast<const char*>(cell), size}));
}

void end_row(int /*terminator*/, void* state) { static_cast<RowInProgress*>(state)->complete = true; }

// Takes the first line from `text`, with its LF, CRLF or CR.
std::string_view take_line(std::string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const auto length = static_cast<std::size_t>(end - text.begin());
  const std::string_view line = text.substr(0, length + (text.substr(length).starts_with("\r\n") ? 2 : 1));
  text.remove_prefix(line.size());
  return line;
}

// A quote inside an unquoted value is just a quote. Inside a quoted one it leaves the value's end in doubt.
bool feed(csv_parser& parser, std::string_view line, RowInProgress& state) {
  while (true) {
    line.remove_prefix(csv_parse(&parser, line.data(), line.size(), end_cell, end_row, &state));
    if (line.empty()) return true;
    if (parser.quoted != 0) return false;
    csv_set_opts(&parser, lenient);
    csv_parse(&parser, line.data(), 1, end_cell, end_row, &state);
    csv_set_opts(&parser, strict);
    line.remove_prefix(1);
  }
}

}  // namespace

Error error_on_line(std::size_t line, const std::string& problem, std::string hint) {
  return {sqlstate::invalid_document, "line " + std::to_string(line) + ": " + problem, {}, std::move(hint)};
}

void read_csv(std::string_view text, char separator, std::size_t first_line,
              const std::function<bool(CsvRow&)>& visit) {
  csv_parser parser{};
  csv_init(&parser, strict);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> freed{&parser, csv_free};
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_blk_size(&parser, 1 << 16);

  for (std::size_t line = 1; line < first_line; ++line) take_line(text);
  RowInProgress state{{first_line, {}}};
  for (std::size_t line = first_line; !text.empty(); ++line) {
    if (!feed(parser, take_line(text), state)) {
      throw error_on_line(state.row.line, "a quoted value goes on after its closing quote",
                          R"(Put the whole value in quotes and double each quote inside it: "say ""hi""".)");
    }
    if (text.empty() && csv_fini(&parser, end_cell, end_row, &state) != 0) {
      throw error_on_line(state.row.line, "a quote is never closed", "The file may have been cut short.");
    }
    if (!state.complete) continue;
    const bool blank = std::ranges::all_of(state.row.cells, &std::string::empty);
    if (!blank && !visit(state.row)) return;
    state.row.cells.clear();
    state.row.line = line + 1;
    state.complete = false;
  }
}

}  // namespace epicenter::cli
