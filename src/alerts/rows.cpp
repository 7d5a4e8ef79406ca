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

StoredAlerts::StoredAlerts(std::vector<std::int64_t> ids) {
  std::ranges::sort(ids);
  alerts_.reserve(ids.size());
  const auto keep = [&](const pg::Row& row) {
    Alert& alert = alerts_.emplace_back(read_alert(row));
    for (std::string_view* text : {&alert.asset, &alert.monitor, &alert.column, &alert.kind}) {
      if (text->empty()) continue;
      auto* copy = static_cast<char*>(texts_.allocate(text->size(), 1));
      *text = {copy, text->copy(copy, text->size())};
    }
  };
  constexpr std::int64_t nearby = 8;
  for (auto first = ids.begin(); first != ids.end();) {
    auto last = std::adjacent_find(first, ids.end(),
                                   [](std::int64_t id, std::int64_t next) { return next - id > nearby; });
    if (last == ids.end()) --last;
    pg::Table{"alerts", "epicenter"}.scan_range("alerts_pkey", *first, *last, keep);
    first = last + 1;
  }
}

const Alert* StoredAlerts::find(std::int64_t id) const {
  const auto found =
      std::ranges::lower_bound(alerts_, id, {}, [](const Alert& alert) { return alert.moment.alert_id; });
  return found != alerts_.end() && found->moment.alert_id == id ? &*found : nullptr;
}

Time default_time() { return std::max(pg::transaction_start(), pg::statement_start()); }

}  // namespace epicenter::alerts
