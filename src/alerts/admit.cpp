// The row trigger that checks each new alert and stores its words in our spelling.
#include "alerts/rows.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"
#include "pg/call.hpp"

namespace epicenter::alerts {
namespace {

constexpr std::size_t max_message_bytes = 65'536;
constexpr std::size_t max_details_bytes = 1'048'576;

void check_size(const pg::Row& row, int column, const char* name, std::size_t limit) {
  const std::size_t bytes = row[column].bytes();
  if (bytes <= limit) return;
  throw Error(sqlstate::limit_exceeded,
              std::string{name} + " is " + count_of(static_cast<std::int64_t>(bytes), "byte") +
                  " long, and the limit is " + count_of(static_cast<std::int64_t>(limit), "byte"));
}

void check_sizes(const pg::Row& row) {
  check_size(row, column::monitor, "monitor", names::max_name_bytes);
  check_size(row, column::column_name, "column_name", names::max_name_bytes);
  check_size(row, column::kind, "kind", names::max_name_bytes);
  check_size(row, column::source, "source", names::max_name_bytes);
  check_size(row, column::details, "details", max_details_bytes);
}

void check_confidence(const pg::Row& row) {
  const auto confidence = row.get<std::optional<double>>(column::confidence);
  if (!confidence || (*confidence >= 0 && *confidence <= 100)) return;
  throw Error(sqlstate::invalid_value,
              "confidence " + std::string{row[column::confidence].text()} + " is out of range: use 0 to 100");
}

void check_time(const pg::Row& row) {
  if (in_years_1_to_9999(row.get<Time>(column::occurred_at))) return;
  throw Error(sqlstate::invalid_value, "occurred_at " + in_quotes(row[column::occurred_at].text()) +
                                           " is out of range: use a time in the years 1 to 9999");
}

}  // namespace

EPICENTER_FUNCTION(admit_alert)(pg::Call& call) {
  pg::Trigger trigger{call};
  const pg::Row row = trigger.new_row();
  if (is_restored(row)) return;
  const auto store = [&](int column, std::string_view text) {
    if (text.empty() ? !row[column].null() : row[column].text() != text)
      trigger.set(column, pg::or_null(text));
  };

  names::checked_display(row[column::asset].text(), "asset");
  check_sizes(row);
  check_confidence(row);

  // An empty cell of a CSV file means the default, as a missing column does.
  const std::string_view status = trim(row[column::status].text());
  const std::string_view severity = trim(row[column::severity].text());
  store(column::status, status.empty() || parse_firing(status) ? "firing" : "cleared");
  store(column::severity, severity_name(severity.empty() ? Severity::warning : parse_severity(severity)));
  if (row[column::occurred_at].null()) {
    trigger.set(column::occurred_at, default_time());
  } else {
    check_time(row);
  }

  const std::string_view kind = canonical_kind(row[column::kind].text());
  const std::string_view monitor = trim(row[column::monitor].text());
  store(column::kind, kind);
  store(column::monitor, monitor.empty() ? kind : monitor);

  // Reading text checks its encoding, so nothing is stored that a page could not quote.
  row[column::source].text();
  const std::string_view message = row[column::message].text();
  if (message.size() > max_message_bytes)
    store(column::message, shorten(message, max_message_bytes, " [cut]"));
}

}  // namespace epicenter::alerts
