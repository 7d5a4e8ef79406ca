// CALL epicenter.tick(): the workers' jobs, one after another, in the caller's session.
#include <map>
#include <string>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "worker/jobs.hpp"

namespace epicenter::worker {
namespace {

using namespace std::chrono_literals;
using schedule::Clock;

// How long one job may keep the others waiting, apart from the piece of work that it has in hand.
constexpr auto turn = 5s;
// No further round begins after this, so that a tick usually ends before the next minute's.
constexpr auto budget = 40s;

class Tick {
 public:
  explicit Tick(pg::JobTransactions& transactions) : transactions_(transactions) {
    transactions_.give_way_to([this] { run_urgent_jobs(); });
  }

  // Pages go out first, and again after each turn of slow work, which may have raised alerts.
  void run() {
    transactions_.run([] { pg::query("SELECT epicenter_internal.note_run('tick')"); });
    const auto deadline = Clock::now() + budget;
    do {
      work_left_ = false;
      run_urgent_jobs();
      for (const Assignment& assignment : assignments()) {
        if (!is_urgent(assignment.lane) && give_turn(*assignment.job)) run_urgent_jobs();
      }
    } while (work_left_ && Clock::now() < deadline);
  }

  // What the other jobs did stays committed, but the scheduler should hear of a failure.
  void raise_errors() const {
    if (errors_.empty()) return;
    const auto& [job, message] = *errors_.begin();
    throw Error(sqlstate::wrong_state, "job " + in_quotes(job) + " failed: " + message,
                "The other jobs ran, and their work is committed.",
                "epicenter.health lists every failing job.");
  }

 private:
  void run_urgent_jobs() {
    for (const Assignment& assignment : assignments()) {
      if (is_urgent(assignment.lane)) give_turn(*assignment.job);
    }
  }

  // Returns whether the job had work.
  bool give_turn(const pg::Job& job) {
    if (errors_.contains(job.name)) return false;
    const Outcome outcome =
        run_if_due(job, transactions_, [end = Clock::now() + turn] { return Clock::now() >= end; });
    if (outcome.error) errors_.emplace(job.name, *outcome.error);
    work_left_ = work_left_ || outcome.used_its_turn;
    return outcome.ran;
  }

  pg::JobTransactions& transactions_;
  std::map<std::string, std::string> errors_;
  bool work_left_ = false;
};

}  // namespace

EPICENTER_FUNCTION(tick)(pg::Call& call) {
  pg::JobTransactions transactions{call};
  Tick tick{transactions};
  try {
    tick.run();
  } catch (const pg::Unavailable& closed) {
    pg::notice(std::string{"tick() stopped: "} + closed.what());
  }
  transactions.close();
  tick.raise_errors();
}

}  // namespace epicenter::worker
