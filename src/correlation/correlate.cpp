// The writer's side: the statement trigger on alerts, which correlates against its snapshot and appends a
// draft. It takes no lock and updates no row.
#include "alerts/rows.hpp"
#include "core/grouping/record.hpp"
#include "core/grouping/regroup.hpp"
#include "correlation/settle.hpp"
#include "pg/call.hpp"
#include "pg/job.hpp"

namespace epicenter::correlation {
namespace {

// Bounds the size of a draft, and of what a giant COPY holds in memory.
constexpr std::size_t alerts_per_draft = 100'000;

// Every connection replays the drafts, so a pile that no worker has taken must not be left to grow.
bool drafts_have_piled_up(const incidents::Live& live) {
  return (live.draft_ids.size() >= 200 || live.draft_alerts >= 2000) &&
         live.state.clock - live.oldest_draft > std::chrono::seconds{3};
}

void correlate(std::vector<alerts::Alert>& batch) {
  if (batch.empty()) return;
  incidents::with_live([&](incidents::Live& live) {
    live.state.clock = pg::clock_time();
    if (drafts_have_piled_up(live)) settle_at_commit();
    std::vector<std::int64_t> alert_ids;
    alert_ids.reserve(batch.size());
    for (const alerts::Alert& alert : batch) {
      grouping::record(live.state, alert);
      alert_ids.push_back(alert.moment.alert_id);
    }
    live.add_draft(std::move(alert_ids), regroup_and_commit(live));
  });
  batch.clear();
  pg::wake_workers();
}

}  // namespace

EPICENTER_FUNCTION(correlate_alerts)(pg::Call& call) {
  std::vector<alerts::Alert> batch;
  pg::Trigger{call}.each_new_row([&](const pg::Row& row) {
    if (!alerts::is_restored(row)) batch.push_back(alerts::read_alert(row));
    if (batch.size() == alerts_per_draft) correlate(batch);
  });
  correlate(batch);
}

}  // namespace epicenter::correlation
