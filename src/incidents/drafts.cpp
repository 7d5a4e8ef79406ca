#include "incidents/drafts.hpp"

#include <algorithm>
#include <limits>

#include "pg/table.hpp"

namespace epicenter::incidents {
namespace {

constexpr pg::Table draft_table{"draft"};

void read_range(std::int64_t first_xid, std::int64_t last_xid, std::vector<Draft>& drafts) {
  draft_table.scan_range("draft_pkey", first_xid, last_xid, [&](const pg::Row& row) {
    std::int64_t xid = 0;
    Draft& draft = drafts.emplace_back();
    row.into(xid, draft.id, draft.created_at, draft.alert_ids, draft.decisions);
  });
}

std::vector<Draft> in_order(std::vector<Draft> drafts) {
  std::ranges::sort(drafts, {}, &Draft::id);
  return drafts;
}

}  // namespace

Progress read_progress() {
  Progress progress;
  pg::Table{"settler"}.scan([&](const pg::Row& row) {
    row[0].text().copy(progress.lineage.data(), progress.lineage.size());
    row[1].text().copy(progress.settings.data(), progress.settings.size());
    progress.drafts_from = row.get<std::int64_t>(2);
    progress.swept_at = row.get<std::optional<Time>>(3);
    progress.passes_until = row.get<Time>(4);
  });
  return progress;
}

bool drafts_waiting() { return draft_table.any_from("draft_pkey", read_progress().drafts_from); }

std::vector<Draft> read_drafts(const Progress& progress) {
  std::vector<Draft> drafts;
  read_range(progress.drafts_from, std::numeric_limits<std::int64_t>::max(), drafts);
  return in_order(std::move(drafts));
}

// Each transaction is looked for when it first falls inside the horizon and when it has ended, so one that
// stays open for an hour is not scanned again and again.
std::vector<Draft> read_drafts_between(const pg::Horizon& before, const pg::Horizon& now) {
  std::vector<Draft> drafts;
  for (const std::int64_t xid : before.running) {
    if (!std::ranges::binary_search(now.running, xid)) read_range(xid, xid, drafts);
  }
  if (now.end > before.end) read_range(before.end, now.end - 1, drafts);
  return in_order(std::move(drafts));
}

void append_draft(const Draft& draft) {
  const std::int64_t xid = pg::transaction_id();
  draft_table.write([&](pg::TableSink& rows) {
    rows.add(xid, draft.id, draft.created_at, draft.alert_ids, draft.decisions);
  });
}

}  // namespace epicenter::incidents
