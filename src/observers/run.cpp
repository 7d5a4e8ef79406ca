// One run of one asset: profile, record, judge, report.
#include "core/base/text.hpp"
#include "observers/job.hpp"
#include "observers/judge.hpp"
#include "observers/record.hpp"
#include "pg/call.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"

namespace epicenter::observers {
namespace {

// One failed run may be a migration holding a lock. This many in a row leave the table unwatched.
constexpr int failures_to_page = 3;

void report_outcome(const Target& target, const std::optional<std::string>& error, Checks& checks) {
  const int failures = error ? target.failures + 1 : 0;
  if (error) {
    checks.report(
        nullptr, "",
        {.severity = failures >= failures_to_page ? alerts::Severity::critical : alerts::Severity::warning,
         .message = "observer " + in_quotes(target.observer) + " could not check it: " + *error});
  } else if (checks.find(nullptr, "") != nullptr) {
    checks.report(nullptr, "", {.message = "observer " + in_quotes(target.observer) + " ran"});
  }
  checks.send();
  pg::query(
      "UPDATE epicenter_internal.observer_target SET ran_at = clock_timestamp(), failures = $2, error = $3 "
      "WHERE id = $1",
      {target.id, failures, error});
}

void observe(const Target& target) {
  const Profile profile = target.profiled() && !target.rules.empty() ? profile_table(target) : Profile{};
  const bool measured = target.profiled() && !profile.error;
  if (target.profiled()) record_measurements(target, profile);
  Checks checks{target};
  for (const StoredRule& rule : target.rules) {
    if (rule.rule.kind == detectors::Kind::schema_drift) {
      judge_schema(target, rule, checks);
    } else {
      judge_metrics(target, rule, measured ? std::optional{profile.at} : std::nullopt, checks);
    }
  }
  if (measured) {
    move_baselines(target, profile);
    pg::query("UPDATE epicenter_internal.observer_target SET sample_percent = $2 WHERE id = $1",
              {target.id, profile.sample_percent});
  }
  report_outcome(target, profile.error, checks);
}

// The caller holds the target's lock. Whatever goes wrong becomes an alert.
void run_target(int id) {
  const std::optional<Target> target = load_target(id);
  if (!target) return;
  if (const auto problem = pg::attempt([&] { observe(*target); })) {
    Checks checks{*target};
    report_outcome(*target, shorten(one_line(problem->message), 500), checks);
  }
}

std::optional<Time> next_due() {
  return pg::query("SELECT min(due_at) FROM epicenter_internal.observer_schedule")
      .value<std::optional<Time>>();
}

// The claim commits before the run, so a run that takes its process down is not tried again at once.
// Turns keep their phase, since detectors learn by the hour.
std::optional<int> claim(Time due_by) {
  return pg::query(R"(
      INSERT INTO epicenter_internal.observer_turn AS t
      SELECT target_id, date_bin(every, clock_timestamp(), due_at) FROM epicenter_internal.observer_schedule
      WHERE due_at <= $1 ORDER BY due_at, target_id LIMIT 1
      ON CONFLICT (target_id) DO UPDATE SET began_at = excluded.began_at WHERE t.began_at < excluded.began_at
      RETURNING target_id)",
                   {due_by})
      .value<std::optional<int>>();
}

void run_due(pg::Transactions& transactions) {
  const Time started = pg::clock_time();
  do {
    std::optional<int> id;
    bool more = false;
    transactions.run([&] {
      id = claim(started);
      more = id || next_due().value_or(Time::max()) <= started;
    });
    if (!more) return;
    if (!id) continue;
    transactions.run([&] {
      // It misses its turn if a person is running or changing it, or has only just run it.
      const pg::Result free = pg::query(R"(
          SELECT FROM epicenter_internal.observer_target t JOIN epicenter_internal.observer o ON o.id = t.observer_id
          WHERE t.id = $1 AND (t.ran_at BETWEEN clock_timestamp() - o.every / 4 AND clock_timestamp()) IS NOT TRUE
          FOR NO KEY UPDATE OF t SKIP LOCKED)",
                                        {id});
      if (free.processed() > 0) run_target(*id);
    });
  } while (!transactions.turn_is_over());
}

}  // namespace

const pg::Job observe_job{"observe", next_due, run_due};

EPICENTER_FUNCTION(run_target)(pg::Call& call) { run_target(call.arg<int>(0)); }

}  // namespace epicenter::observers
