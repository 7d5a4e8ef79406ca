// The writer's side: the statement trigger on alerts, which correlates against its snapshot and appends a
// draft. It takes no lock and updates no row.
#include "alerts/rows.hpp"
#include "core/grouping/record.hpp"
#include "correlation/settle.hpp"
#include "pg/call.hpp"
#include "pg/job.hpp"

namespace epicenter::correlation {
namespace {

// Bounds the size of a draft.
constexpr std::size_t alerts_per_draft = 100'000;

// Every connection replays the drafts, so a pile that no worker has taken must not be left to grow.
bool drafts_have_piled_up(const incidents::Live& live) {
  return (live.draft_ids.size() >= 200 || live.draft_alerts >= 2000) &&
         live.state.clock - live.oldest_draft > std::chrono::seconds{5};
}

bool next_new_alert(pg::NewRows& rows) {
  while (rows.next()) {
    if (!alerts::is_restored(rows.row())) return true;
  }
  return false;
}

// Correlates the rows from the cursor on, as many as a draft holds.
void write_draft(incidents::Live& live, pg::NewRows& rows) {
  live.state.clock = pg::clock_time();
  if (drafts_have_piled_up(live)) settle_at_commit();
  live.state.make_room(rows.size());
  std::vector<std::int64_t> alert_ids;
  do {
    const alerts::Alert alert = alerts::read_alert(rows.row());
    // raise_alert() asks where its one alert went.
    if (rows.size() == 1) {
      grouping::record_findably(live.state, alert);
    } else {
      grouping::record(live.state, alert);
    }
    alert_ids.push_back(alert.moment.alert_id);
  } while (alert_ids.size() < alerts_per_draft && next_new_alert(rows));
  live.add_draft(std::move(alert_ids), regroup_and_commit(live));
}

}  // namespace

EPICENTER_FUNCTION(correlate_alerts)(pg::Call& call) {
  pg::NewRows rows{pg::Trigger{call}};
  while (next_new_alert(rows)) {
    incidents::with_live_for_writing([&](incidents::Live& live) { write_draft(live, rows); });
    pg::wake_workers();
  }
}

}  // namespace epicenter::correlation
