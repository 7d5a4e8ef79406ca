#include "imports/job.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "imports/import.hpp"
#include "pg/call.hpp"
#include "pg/sql.hpp"

namespace epicenter::imports {
namespace {

std::optional<Time> next_due() {
  return pg::query("SELECT min(check_at) FROM epicenter_internal.report_deadline")
      .value<std::optional<Time>>();
}

void run(pg::Transactions& transactions) {
  transactions.run([] { pg::query("SELECT epicenter_internal.check_silence(clock_timestamp())"); });
}

}  // namespace

const pg::Job silence_job{"silence", next_due, run};

void check_silence_of(std::string_view source) {
  pg::query(R"(SELECT epicenter_internal.check_silence(clock_timestamp(), source)
               FROM epicenter_internal.expected_report WHERE source = $1 AND silent_after IS NOT NULL)",
            {source});
}

void stop_expecting(std::string_view source) {
  pg::query(
      R"(WITH gone AS (DELETE FROM epicenter_internal.expected_report WHERE source = $1 RETURNING silent_after)
               SELECT epicenter_internal.tell_silence($1, 'cleared', $1 || ' is no longer expected to report.')
               FROM gone WHERE silent_after IS NOT NULL)",
      {source});
}

EPICENTER_FUNCTION(expect_report)(pg::Call& call) {
  const std::string source = source_name(call.text(0));
  if (call.field(1).null()) return stop_expecting(source);
  const auto every = call.arg<Duration>(1);
  if (every <= Duration::zero() || every > std::chrono::years{10}) {
    throw Error{sqlstate::invalid_value,
                "every is out of range: " + in_quotes(call.text(1)),
                {},
                "Give a positive interval of up to 10 years, or NULL to stop expecting the source."};
  }
  pg::query(R"(INSERT INTO epicenter_internal.expected_report (source, every) VALUES ($1, $2::interval)
               ON CONFLICT (source) DO UPDATE SET every = excluded.every)",
            {source, call.text(1)});
  // A longer interval can end a silence.
  pg::query(R"(UPDATE epicenter_internal.expected_report e SET silent_after = '-infinity'
               FROM epicenter_internal.report_deadline d
               WHERE e.source = $1 AND d.source = $1 AND e.silent_after IS NOT NULL AND d.deadline > clock_timestamp())",
            {source});
  check_silence_of(source);
  pg::wake_workers();
}

}  // namespace epicenter::imports
