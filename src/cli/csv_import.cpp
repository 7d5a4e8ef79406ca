#include "cli/csv_import.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "cli/csv_header.hpp"
#include "core/base/text.hpp"

namespace epicenter::cli {
namespace {

constexpr const char* digits = "0123456789";

// macOS stores an accent apart from its letter.
std::string composed(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  std::string result;
  icu::StringByteSink<std::string> sink{&result};
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFCInstance(status);
  if (normalizer != nullptr) normalizer->normalizeUTF8(0, text, sink, nullptr, status);
  if (U_FAILURE(status) != 0) throw Error(sqlstate::internal, u_errorName(status));
  return result;
}

// Digits become 9 and letters a: "9999-99-99a99:99".
std::string shape_of(std::string_view value) {
  std::string shape{value};
  for (char& c : shape) {
    const auto byte = static_cast<unsigned char>(c);
    c = std::isdigit(byte) != 0 ? '9' : std::isalpha(byte) != 0 ? 'a' : c;
  }
  return shape;
}

// PostgreSQL reads the times. This refuses those that it would have to guess at.
void check_time(const CsvRow& row, const CsvColumn& column, bool order_given) {
  const std::string& value = row.cells[column.position];
  const std::string shape = shape_of(value);
  const std::string named = std::string{column.name} + " " + in_quotes(value);
  const bool compact = shape.starts_with("99999999") && !shape.starts_with("999999999") &&
                       (value.starts_with("19") || value.starts_with("20"));
  if (shape.find_first_not_of("9.,") == std::string::npos && !compact && std::ranges::count(shape, '.') < 2) {
    throw error_on_line(row.line, named + " is a number, not a time", "Write times as 2027-01-31 14:05:00.");
  }
  const bool year_first = shape.starts_with("9999");
  const bool month_by_name = shape.find("aaa") < shape.find(':') && shape.find("9999") != std::string::npos &&
                             std::ranges::count(shape.substr(0, shape.find("aaa")), '9') <= 2;
  const bool word = shape.find('9') == std::string::npos;
  if (!year_first && !month_by_name && !word && !order_given) {
    throw error_on_line(row.line, named + " does not show which number is the day and which the month",
                        "Give --date-order dmy or --date-order mdy, or write times as 2027-01-31 14:05:00.");
  }
}

// Rows in COPY's text format, and the file's line for each.
class CopyRows {
 public:
  CopyRows(const CsvHeader& header, const ImportOptions& options) : header_(header), options_(options) {
    const auto& headings = header.row.cells;
    const auto last = std::find_if_not(headings.rbegin(), headings.rend(), std::mem_fn(&std::string::empty));
    width_ = static_cast<std::size_t>(headings.rend() - last);
    adds_source_ = options.source && std::ranges::count(header.columns, "source", &CsvColumn::name) == 0;
  }

  void add(CsvRow& row) {
    check_width(row);
    if (repeats_header(row)) return;
    check_not_total(row);
    for (const CsvColumn& column : header_.columns) append(value_of(row, column));
    if (adds_source_) append(*options_.source);
    data_.back() = '\n';
    lines_.push_back(row.line);
  }

  std::string statement() const {
    std::string columns;
    for (const CsvColumn& column : header_.columns)
      columns.append(columns.empty() ? "" : ", ").append(column.name);
    return "COPY epicenter." + std::string{header_.table} + " (" + columns +
           (adds_source_ ? ", source" : "") + ") FROM STDIN";
  }

  const std::string& data() const { return data_; }
  const std::vector<std::size_t>& lines() const { return lines_; }

 private:
  void check_width(const CsvRow& row) const {
    const auto& cells = row.cells;
    const bool too_few = cells.size() < width_;
    if (!too_few && std::all_of(cells.begin() + static_cast<std::ptrdiff_t>(width_), cells.end(),
                                std::mem_fn(&std::string::empty))) {
      return;
    }
    throw error_on_line(row.line,
                        "the row that begins " + in_quotes(cells.front()) + " has " +
                            count_of(static_cast<std::int64_t>(cells.size()), "value") +
                            ", but the header has " + std::to_string(width_),
                        too_few
                            ? "Complete the row, or remove it if it is not data."
                            : "Put quotes around a value that holds the separator, and name every column.");
  }

  // As in files that were joined with cat.
  bool repeats_header(const CsvRow& row) const {
    return std::ranges::all_of(header_.columns, [&](const CsvColumn& column) {
      return heading_key(row.cells[column.position]) == heading_key(header_.row.cells[column.position]);
    });
  }

  // A spreadsheet's row of sums would otherwise be an alert on the asset "Total".
  void check_not_total(const CsvRow& row) const {
    const std::string label = keyword(row.cells.front());
    if (label != "total" && label != "totals" && label != "grand_total" && label != "total:") return;
    const auto is_figure = [](const std::string& cell) {
      return cell.find_first_not_of("0123456789., ") == cell.npos;
    };
    if (!std::all_of(row.cells.begin() + 1, row.cells.end(), is_figure)) return;
    throw error_on_line(row.line, in_quotes(row.cells.front()) + " looks like a row of totals",
                        "Remove the row.");
  }

  std::string_view value_of(CsvRow& row, const CsvColumn& column) const {
    std::string& value = row.cells[column.position];
    if (value.empty()) {
      if (column.required) {
        throw error_on_line(row.line, std::string{column.name} + " is empty",
                            "Complete the row, or remove it if it is not data.");
      }
      if (column.name == "source" && options_.source) return *options_.source;
      return value;
    }
    if (column.type == CellType::time) check_time(row, column, options_.date_order.has_value());
    // Confidence ends at 100, so a comma in it marks decimals and never thousands.
    if (column.type == CellType::number) std::ranges::replace(value, ',', '.');
    return value;
  }

  void append(std::string_view value) {
    if (value.empty()) data_ += "\\N";
    for (const char c : value) {
      if (c == '\\' || c == '\t' || c == '\n' || c == '\r') data_ += '\\';
      data_ += c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
    }
    data_ += '\t';
  }

  const CsvHeader& header_;
  const ImportOptions& options_;
  std::size_t width_ = 0;
  bool adds_source_ = false;
  std::string data_;
  std::vector<std::size_t> lines_;
};

// The row that an error's context names, as in `COPY alerts, line 3, column confidence: "high"`; else 0.
std::size_t row_at_fault(const DatabaseError& error, std::string_view table) {
  const std::string& context = error.context();
  const std::size_t number = context.find_first_of(digits, context.find("COPY " + std::string{table}));
  return number == std::string::npos ? 0 : std::strtoull(&context[number], nullptr, 10);
}

}  // namespace

CsvCounts import_csv(Database& database, std::string_view text, const ImportOptions& options) {
  const std::string normal = composed(text);
  const CsvHeader header = find_header(normal);
  CopyRows rows{header, options};
  read_csv(normal, header.separator, header.row.line, [&](CsvRow& row) {
    rows.add(row);
    return true;
  });

  if (options.date_order) database.query("SELECT set_config('DateStyle', $1, true)", {*options.date_order});
  try {
    database.copy_in(rows.statement(), rows.data());
  } catch (const DatabaseError& error) {
    const std::size_t row = row_at_fault(error, header.table);
    if (row == 0 || row > rows.lines().size()) throw;
    throw Error(sqlstate::invalid_document,
                "line " + std::to_string(rows.lines()[row - 1]) + ": " + error.what(), error.detail(),
                error.hint());
  }
  return {header.table, rows.lines().size(), header.ignored};
}

}  // namespace epicenter::cli
