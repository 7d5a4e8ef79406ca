// Every background job, and running one so that its failure stops nothing else.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/schedule/lane.hpp"
#include "pg/job_transactions.hpp"

namespace epicenter::worker {

struct Assignment {
  const pg::Job* job;
  schedule::Lane lane;
  // A worker lets this much time pass between the starts of two runs.
  std::chrono::milliseconds spacing{250};
  // Up to this, the spacing grows to ten times what the last run took.
  std::chrono::milliseconds spacing_under_load{};
};

// In the order in which a lane runs them.
std::span<const Assignment> assignments();

// These throw pg::Unavailable when the database is closed to jobs.

// How long until the job should run: zero or less if now. A job that failed waits for its retry.
std::optional<Duration> time_until_due(const pg::Job& job, pg::JobTransactions& transactions);

struct Outcome {
  bool ran = false;
  bool used_its_turn = false;  // so it may have left work
  std::optional<std::string> error;
};

// Runs the job if it has work. An error is logged, kept for the health view, and returned.
Outcome run_if_due(const pg::Job& job, pg::JobTransactions& transactions, std::function<bool()> turn_is_over);

}  // namespace epicenter::worker
