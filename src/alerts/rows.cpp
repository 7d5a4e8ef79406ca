#include "alerts/rows.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "pg/table.hpp"
#include "pg/transaction.hpp"

namespace epicenter::alerts {

bool is_restored(const pg::Row& row) {
  // Only the table's owner can supply received_at, so a reporter cannot slip past correlation this way.
  return pg::restoring() && row.get<std::optional<Time>>(column::received_at) != pg::transaction_start();
}

Alert read_alert(const pg::Row& row) {
  return {.moment = {row.get<Time>(column::occurred_at), row.get<std::int64_t>(column::id)},
          .asset = row[column::asset].text(),
          .monitor = trim(row[column::monitor].text()),
          .column = trim(row[column::column_name].text()),
          .kind = row[column::kind].text(),
          .firing = parse_firing(row[column::status].text()),
          .severity = parse_severity(row[column::severity].text()),
          .expires_at = row.get<std::optional<Time>>(column::expires_at)};
}

void read_alerts(std::span<const std::int64_t> ids, FunctionRef<void(const Alert&)> visit) {
  while (!ids.empty()) {
    std::size_t run = 1;
    while (run < ids.size() && ids[run] == ids[run - 1] + 1) ++run;
    pg::Table{"alerts", "epicenter"}.scan_range("alerts_pkey", ids.front(), ids[run - 1],
                                                [&](const pg::Row& row) { visit(read_alert(row)); });
    ids = ids.subspan(run);
  }
}

Time default_time() { return std::max(pg::transaction_start(), pg::statement_start()); }

}  // namespace epicenter::alerts
