#include "worker/jobs.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "advisor/job.hpp"
#include "core/base/text.hpp"
#include "core/schedule/backoff.hpp"
#include "correlation/job.hpp"
#include "delivery/job.hpp"
#include "imports/job.hpp"
#include "observers/job.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"
#include "routing/job.hpp"
#include "worker/retention.hpp"

namespace epicenter::worker {
namespace {

using namespace std::chrono_literals;
using schedule::Lane;

// Each settling makes every other backend reload its cache of open incidents.
constexpr auto settle_spacing = 1s;
constexpr auto settle_spacing_under_load = 4s;
constexpr std::size_t max_error_bytes = 1000;
// Whatever lies further off is asked about again long before, and cannot overflow a clock.
constexpr Duration horizon = 24h;

// The message of what `work` throws, unless that concerns more than one job.
std::optional<std::string> error_of(FunctionRef<void()> work) {
  try {
    work();
    return std::nullopt;
  } catch (const pg::Unavailable&) {
    throw;
  } catch (const pg::ServerError&) {
    throw;
  } catch (const std::exception& error) {
    return shorten(one_line(error.what()), max_error_bytes);
  }
}

// Zero or less when it is due.
std::optional<Duration> ask(const pg::Job& job) {
  const std::optional<Time> due = job.next_due();
  if (!due) return std::nullopt;
  const Time now = pg::clock_time();
  return std::clamp(*due, now, now + horizon) - now;
}

// A lock may come free at any moment, so waiting for one earns no longer pause.
std::optional<Duration> time_until_retry(const pg::Job& job) {
  const pg::Result failing = pg::query(
      R"(SELECT CASE message WHEN $2 THEN 1 ELSE failures END, failed_at
         FROM epicenter_internal.job_error WHERE job = $1 AND failures > 0)",
      {job.name, pg::LockTimeout{}.what()});
  if (failing.empty()) return std::nullopt;
  const Duration wait = schedule::backoff(failing[0].get<int>(0));
  const Duration since = pg::clock_time() - failing[0].get<Time>(1);
  // If the clock was set back, do not wait for it to catch up.
  return since < 0s ? 0s : wait - since;
}

void record(const pg::Job& job, const std::optional<std::string>& error) {
  if (!error) {
    pg::query("UPDATE epicenter_internal.job_error SET failures = 0 WHERE job = $1 AND failures > 0",
              {job.name});
    return;
  }
  pg::warning("pg_epicenter job " + in_quotes(job.name) + " failed: " + *error);
  pg::query(R"(INSERT INTO epicenter_internal.job_error AS e VALUES ($1, 1, clock_timestamp(), $2)
               ON CONFLICT (job) DO UPDATE
               SET failures = e.failures + 1, failed_at = excluded.failed_at, message = excluded.message)",
            {job.name, *error});
}

}  // namespace

std::span<const Assignment> assignments() {
  static const std::vector<Assignment> all{
      {&imports::silence_job, Lane::settle},
      {&correlation::settle_job, Lane::settle, settle_spacing, settle_spacing_under_load},
      {&correlation::sweep_job, Lane::settle},
      {&routing::route_job, Lane::settle},
      {&delivery::deliver_job, Lane::deliver},
      {&observers::observe_job, Lane::observe},
      {&advisor::advise_job, Lane::advise},
      {&prune_job, Lane::prune},
  };
  return all;
}

std::optional<Duration> time_until_due(const pg::Job& job, pg::JobTransactions& transactions) {
  std::optional<Duration> wait;
  const auto error = error_of([&] {
    transactions.run([&] {
      wait = time_until_retry(job);
      if (!wait) wait = ask(job);
    });
  });
  // Its run meets the same error, and records it.
  return error ? 0s : wait;
}

Outcome run_if_due(const pg::Job& job, pg::JobTransactions& transactions,
                   std::function<bool()> turn_is_over) {
  Outcome outcome;
  transactions.begin_turn(std::move(turn_is_over));
  outcome.error = error_of([&] {
    transactions.run([&] { outcome.ran = ask(job).value_or(horizon) <= 0s; });
    if (!outcome.ran) return;
    job.run(transactions);
    outcome.used_its_turn = transactions.turn_is_over();
  });
  transactions.run([&] { record(job, outcome.error); });
  return outcome;
}

}  // namespace epicenter::worker
