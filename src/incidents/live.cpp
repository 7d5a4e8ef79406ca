#include "incidents/live.hpp"

#include <algorithm>

#include "alerts/rows.hpp"
#include "core/base/cancel.hpp"
#include "core/grouping/record.hpp"
#include "core/grouping/regroup.hpp"
#include "incidents/policy.hpp"
#include "lineage/cache.hpp"
#include "pg/sql.hpp"
#include "pg/table.hpp"

namespace epicenter::incidents {
namespace {

// Empty while it is in use, so an error part way through an update discards it.
std::unique_ptr<Live> cached;

// This transaction's latest draft. Undoing it must discard the cache.
struct OwnDraft {
  std::uint32_t subtransaction;
  std::uint32_t command;
};
std::optional<OwnDraft> own_draft;

const pg::TransactionHooks hooks{.ended =
                                     [](bool committed) {
                                       if (own_draft && !committed) cached.reset();
                                       own_draft.reset();
                                     },
                                 .rolled_back_to =
                                     [](std::uint32_t subtransaction) {
                                       if (own_draft && own_draft->subtransaction >= subtransaction)
                                         cached.reset();
                                     }};

// Whether the cache may hold a draft that the active snapshot cannot see.
bool cache_is_ahead() {
  if (!cached) return false;
  const pg::Horizon snapshot = pg::snapshot_horizon();
  const pg::Horizon& seen = cached->horizon;
  const auto has_seen_end = [&](std::int64_t xid) {
    return xid < seen.end && !std::ranges::binary_search(seen.running, xid);
  };
  return (own_draft && snapshot.command <= own_draft->command) || snapshot.end < seen.end ||
         std::ranges::any_of(snapshot.running, has_seen_end);
}

}  // namespace

Live::Live(const settings::Stamps& loaded_stamps)
    : stamps(loaded_stamps),
      progress(read_progress()),
      state(lineage::current_graph(), current_policy(), history),
      search(state),
      horizon(pg::snapshot_horizon()) {
  state.clock = pg::clock_time();
  state.stored_passes_until = progress.passes_until;
  load_open(state);
  if (progress.lineage != stamps.lineage) {
    for (grouping::Incident& incident : state.incidents) incident.figures_stale = true;
  }
  replay(read_drafts(progress));
}

void Live::catch_up() {
  pg::Horizon now = pg::snapshot_horizon();
  // A lone writer need not read back what it wrote.
  if (horizon.end == own_xid_) ++horizon.end;
  replay(read_drafts_between(horizon, now));
  horizon = std::move(now);
}

Live& Live::readable() {
  if (state.doubts.unsure.empty()) return *this;
  if (!readable_) {
    auto copy = std::make_unique<Live>(stamps);
    grouping::State& placed = copy->state;
    grouping::regroup(placed, copy->search);
    for (const grouping::IncidentRef opened : placed.journal.opened) {
      if (placed.incidents[opened].open)
        placed.name_incident(opened, -placed.failures[placed.incidents[opened].root].id);
    }
    grouping::commit(placed, [] { return 0; });
    readable_ = std::move(copy);
  }
  return *readable_;
}

bool Live::count(const Draft& draft) {
  if (!draft_ids.insert(draft.id).second) return false;
  readable_.reset();
  draft_alerts += draft.alert_ids.size();
  oldest_draft = std::min(oldest_draft, draft.created_at);
  return true;
}

void Live::replay(std::vector<Draft> drafts) {
  std::erase_if(drafts, [&](const Draft& draft) { return !count(draft); });
  std::vector<std::int64_t> alert_ids;
  for (const Draft& draft : drafts)
    alert_ids.insert(alert_ids.end(), draft.alert_ids.begin(), draft.alert_ids.end());
  state.make_room(alert_ids.size());
  const alerts::StoredAlerts alerts{std::move(alert_ids)};
  for (const Draft& draft : drafts) {
    state.clock = draft.created_at;
    for (const std::int64_t id : draft.alert_ids) {
      poll();
      if (const alerts::Alert* alert = alerts.find(id)) grouping::record_findably(state, *alert);
    }
    grouping::replay(state, draft.decisions);
  }
}

void Live::add_draft(std::vector<std::int64_t> alert_ids, grouping::Decisions decisions) {
  const Draft draft{pg::next_value("draft_id"), state.clock, std::move(alert_ids), std::move(decisions)};
  pg::listen(hooks);
  own_draft = {std::max(pg::subtransaction_id(), own_draft ? own_draft->subtransaction : 0),
               pg::current_command()};
  append_draft(draft);
  own_xid_ = pg::transaction_id();
  count(draft);
}

std::unique_ptr<Live> take_live() {
  std::unique_ptr<Live> live = std::move(cached);
  pg::with_snapshot([&] {
    const settings::Stamps stamps = settings::read_stamps();
    if (live && live->stamps == stamps) {
      live->catch_up();
    } else {
      live.reset();  // first, so that two are never in memory
      live = std::make_unique<Live>(stamps);
    }
  });
  return live;
}

void with_live(FunctionRef<void(Live&)> use) {
  with_live_for_writing([&](Live& live) { use(live.readable()); });
}

void with_live_at_snapshot(FunctionRef<void(Live&)> use) {
  pg::with_snapshot([&] {
    if (!cache_is_ahead()) return with_live(use);
    use(std::make_unique<Live>(settings::read_stamps())->readable());
  });
}

void with_live_for_writing(FunctionRef<void(Live&)> use) {
  pg::with_snapshot([&] {
    const settings::Stamps stamps_before = cached ? cached->stamps : settings::Stamps{};
    std::unique_ptr<Live> live = take_live();
    // Catching up never looks for our own drafts, so a state loaded without one of them must not be kept.
    const bool incomplete =
        live->stamps != stamps_before && own_draft && live->horizon.command <= own_draft->command;
    use(*live);
    if (!incomplete) cached = std::move(live);
  });
}

void forget_live() { cached.reset(); }

}  // namespace epicenter::incidents
