#include "correlation/settle.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/grouping/overrides.hpp"
#include "core/grouping/record.hpp"
#include "core/grouping/regroup.hpp"
#include "correlation/infer.hpp"
#include "correlation/store.hpp"
#include "pg/guard.hpp"
#include "pg/job.hpp"
#include "pg/sql.hpp"
#include "pg/table.hpp"

namespace epicenter::correlation {
namespace {

void lock() {
  if (pg::query("SELECT epicenter_internal.restore_in_progress()").value<bool>()) {
    throw Error(sqlstate::wrong_state, "a dump is being restored into this database", {},
                "Try again when it has finished.");
  }
  // Pages wait for this lock, so a transaction that someone forgot must not keep it.
  constexpr const char* idle_limit = "idle_in_transaction_session_timeout";
  if (pg::server_setting(idle_limit) == "0") pg::set_local(idle_limit, "5min");
  pg::query("SELECT epicenter_internal.lock_topic('incidents')");
}

bool try_lock() {
  return !pg::query(
              "SELECT FROM epicenter_internal.stamp WHERE topic = 'incidents' FOR NO KEY UPDATE SKIP LOCKED")
              .empty();
}

bool settle_requested = false;

void settle_before_commit() {
  if (!std::exchange(settle_requested, false)) return;
  // The user's commit must not fail for our housekeeping.
  const auto problem = pg::attempt([] {
    pg::as_extension_owner([] {
      if (try_lock() && needs_settling()) settle();
    });
  });
  if (problem) pg::log("pg_epicenter could not settle alerts: " + problem->message);
}

const pg::TransactionHooks hooks{.before_commit = settle_before_commit,
                                 .ended = [](bool /*committed*/) { settle_requested = false; }};

}  // namespace

grouping::Decisions regroup_and_commit(incidents::Live& live) {
  grouping::regroup(live.state, live.search);
  return grouping::commit(live.state, [] { return pg::next_value("incident_id"); });
}

void settle(FunctionRef<void(incidents::Live&)> act) {
  lock();
  const settings::Stamp lineage = settings::read_stamps().lineage;
  const bool lineage_changed = incidents::read_progress().lineage != lineage;
  if (lineage_changed) {
    rehome_checks();
    incidents::forget_live();
  }

  std::unique_ptr<incidents::Live> live;
  pg::with_snapshot([&] {
    live = incidents::take_live();
    grouping::State& state = live->state;
    state.clock = pg::clock_time();
    if (live->progress.lineage != live->stamps.lineage) grouping::reconcile_names(state);
    CauseKeeper causes{*live};
    const auto restore_invariants = [&] {
      grouping::regroup(state, live->search);
      causes.update();
      regroup_and_commit(*live);
    };
    // Writers that raced could not see each other, so what they decided is only a starting point.
    grouping::doubt_everything(state);
    restore_invariants();
    grouping::carry_assignees(state);
    act(*live);
    restore_invariants();
  });
  // If lineage has changed again since the checks were rehomed, the next settling must see that.
  store(*live, lineage);
}

void settle() {
  settle([](incidents::Live& /*live*/) {});
}

bool needs_settling() {
  bool needed = false;
  pg::with_snapshot([&] {
    const incidents::Progress progress = incidents::read_progress();
    const settings::Stamps stamps = settings::read_stamps();
    const bool changed = progress.lineage != stamps.lineage || progress.settings != stamps.settings;
    needed = incidents::drafts_waiting() || (changed && pg::Table{"incident"}.any_from("incident_open", 0));
  });
  return needed;
}

void settle_at_commit() {
  // With a snapshot older than the lock, settling could fail to serialize.
  if (pg::repeatable_read()) return;
  pg::listen(hooks);
  settle_requested = true;
}

}  // namespace epicenter::correlation
