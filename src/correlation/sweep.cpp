// sweep(), and the jobs that settle and sweep on the clock.
#include "core/base/error.hpp"
#include "core/grouping/ending.hpp"
#include "correlation/job.hpp"
#include "correlation/settle.hpp"
#include "pg/call.hpp"
#include "pg/sql.hpp"
#include "pg/table.hpp"
#include "settings/settings.hpp"

namespace epicenter::correlation {
namespace {

const settings::Definition sweep_interval{
    {.name = "sweep_interval",
     .type = settings::Type::duration,
     .default_value = "15 minutes",
     .description = "How often the worker or tick() resolves incidents that are over.",
     .can_be_off = true,
     .minimum = 1}};

// Returns how many incidents it resolved.
int sweep(Time as_of) {
  int resolved = 0;
  settle([&](incidents::Live& live) {
    grouping::expire_failures(live.state, as_of);
    resolved = grouping::end_incidents(live.state, live.search, as_of);
  });
  pg::query("UPDATE epicenter_internal.settler SET swept_at = clock_timestamp()");
  return resolved;
}

std::optional<Time> settling_due() {
  return needs_settling() ? std::optional{pg::transaction_start()} : std::nullopt;
}

std::optional<Time> sweep_due() {
  const auto interval = sweep_interval.duration();
  if (!interval) return std::nullopt;
  const auto swept_at = incidents::read_progress().swept_at;
  return swept_at ? *swept_at + *interval : pg::transaction_start();
}

void run_settling(pg::Transactions& transactions) {
  transactions.run([] { settle(); });
}

void run_sweep(pg::Transactions& transactions) {
  transactions.run([] {
    // Another clock may have swept while we waited for the lock.
    pg::query("SELECT epicenter_internal.lock_topic('incidents')");
    const auto due = sweep_due();
    if (due && *due <= pg::clock_time()) sweep(pg::clock_time());
  });
}

}  // namespace

const pg::Job settle_job{"settle", settling_due, run_settling};
const pg::Job sweep_job{"sweep", sweep_due, run_sweep};

EPICENTER_FUNCTION(sweep)(pg::Call& call) {
  const Time as_of = call.arg<Time>(0);
  if (!in_years_1_to_9999(as_of)) {
    throw Error(sqlstate::invalid_value, "as_of " + std::string{call.field(0).text()} +
                                             " is out of range: use a time in the years 1 to 9999");
  }
  // The clock has a job for this, but sweep() may be all that someone has scheduled.
  pg::query("SELECT epicenter_internal.check_silence($1)", {as_of});
  call.returns(sweep(as_of));
}

}  // namespace epicenter::correlation
