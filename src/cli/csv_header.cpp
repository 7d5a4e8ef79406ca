#include "cli/csv_header.hpp"

#include <algorithm>
#include <optional>

#include "core/base/text.hpp"

namespace epicenter::cli {
namespace {

// Titles and export details may stand above the header.
constexpr std::size_t last_header_line = 50;

struct Field {
  std::vector<std::string_view> headings;  // the column's own name, then what others call it
  CellType type = CellType::text;
  bool required = false;
};

struct Layout {
  std::string_view table;
  std::vector<Field> fields;
};

const std::vector<Layout>& layouts() {
  using enum CellType;
  static const std::vector<Layout> all{
      {"lineage",
       {{{"upstream", "upstream_asset", "upstream_table", "parent", "from", "src", "source_table", "source"},
         text,
         true},
        {{"downstream", "downstream_asset", "downstream_table", "child", "to", "dst", "target_table",
          "target"},
         text,
         true},
        {{"upstream_column", "source_column", "from_column"}},
        {{"downstream_column", "target_column", "to_column"}},
        {{"source"}}}},
      {"alerts",
       {{{"asset", "asset_name", "table", "table_name"}, text, true},
        {{"monitor", "check"}},
        {{"column_name", "column"}},
        {{"kind"}},
        {{"status", "state"}},
        {{"severity", "level"}},
        {{"confidence"}, number},
        {{"message"}},
        {{"details"}},
        {{"occurred_at", "timestamp", "time"}, time},
        {{"expires_at"}, time},
        {{"source"}}}}};
  return all;
}

// A list of owners or measurements has an asset column too, and must not fire an alert a row.
bool plainly_alerts(const CsvHeader& header) {
  if (header.ignored.empty() && heading_key(header.row.cells[header.columns[0].position]) == "asset")
    return true;
  return std::ranges::any_of(header.columns, [](const CsvColumn& column) {
    return column.name == "monitor" || column.name == "kind" || column.name == "severity" ||
           column.name == "status" || column.name == "message";
  });
}

std::optional<CsvHeader> match(const Layout& layout, const CsvRow& row, char separator) {
  CsvHeader header{layout.table, separator, row, {}, {}};
  std::vector<std::string> unclaimed(row.cells.size());
  std::ranges::transform(row.cells, unclaimed.begin(), heading_key);
  for (const Field& field : layout.fields) {
    auto found = unclaimed.end();
    for (const std::string_view heading : field.headings) {
      if (found == unclaimed.end()) found = std::ranges::find(unclaimed, heading_key(heading));
    }
    if (found == unclaimed.end()) {
      if (field.required) return std::nullopt;
      continue;
    }
    const auto position = static_cast<std::size_t>(found - unclaimed.begin());
    header.columns.push_back({field.headings.front(), position, field.type, field.required});
    found->clear();
  }
  for (std::size_t i = 0; i < unclaimed.size(); ++i) {
    if (!unclaimed[i].empty()) header.ignored.push_back(row.cells[i]);
  }
  if (layout.table == "alerts" && !plainly_alerts(header)) return std::nullopt;
  return header;
}

// Each line is read afresh, so that a stray quote in a title, or under the wrong separator, spoils only
// itself.
std::optional<CsvRow> row_at(std::string_view text, char separator, std::size_t line) {
  std::optional<CsvRow> first;
  try {
    read_csv(text, separator, line, [&](CsvRow& row) {
      first = row;
      return false;
    });
  } catch (const Error&) {
    return std::nullopt;
  }
  return first;
}

void refuse_repeated_headings(const CsvHeader& header) {
  for (const CsvColumn& column : header.columns) {
    for (const std::string& other : header.ignored) {
      if (heading_key(other) != heading_key(header.row.cells[column.position])) continue;
      throw error_on_line(header.row.line, "two columns are named " + in_quotes(other),
                          "Remove or rename one.");
    }
  }
}

}  // namespace

std::string heading_key(std::string_view heading) {
  std::string key = keyword(heading);
  std::erase_if(key, [](char c) { return c == '_' || c == '#' || c == '\xC2' || c == '\xA0'; });
  return key;
}

CsvHeader find_header(std::string_view text) {
  const std::string_view top = text.substr(0, 1 << 16);
  std::optional<CsvHeader> best;
  // The first header wins, or the rows above a second would be lost. A lone "Asset" may still be a title.
  for (std::size_t line = 1; line <= last_header_line && (!best || best->columns.size() < 2); ++line) {
    for (const char separator : {',', ';', '\t', '|'}) {
      const std::optional<CsvRow> row = row_at(top, separator, line);
      if (!row) continue;
      for (const Layout& layout : layouts()) {
        auto header = match(layout, *row, separator);
        if (header && (!best || header->columns.size() > best->columns.size())) best = std::move(header);
      }
    }
  }
  if (!best) {
    const std::string_view start = trim(top);
    throw Error(
        sqlstate::invalid_document, "found no CSV header of edges or alerts",
        "The file begins with " + in_quotes(start.substr(0, start.find_first_of("\r\n"))) + ".",
        "Edges need the columns upstream and downstream. Alerts need asset, with at least one of kind, "
        "monitor, status, severity and message. JSON must begin with { or [.");
  }
  refuse_repeated_headings(*best);
  return *best;
}

}  // namespace epicenter::cli
