// A worker: runs one lane's jobs in one database, and leaves when it has been idle for a while.
#include <algorithm>
#include <map>

#include "pg/background.hpp"
#include "pg/guard.hpp"
#include "worker/jobs.hpp"

namespace epicenter::worker {
namespace {

using namespace std::chrono_literals;
using schedule::Clock;
using schedule::Lane;
using schedule::Moment;
using schedule::never;
using schedule::Order;

// Long enough that a storm does not reload the caches for each alert.
constexpr auto linger = 10s;
// What a job gets before it gives way to another job, or to another worker.
constexpr auto turn = 1s;
// In case something made work without a wake-up.
constexpr auto recheck = 1min;
constexpr auto retry_when_closed = 1s;

class Worker {
 public:
  explicit Worker(pg::switchboard::Desk desk) : desk_(desk), lane_(desk.post().lane) {}

  void serve() {
    for (;;) {
      desk_.answer_poke();
      const Moment next = work();
      const Moment now = Clock::now();
      const bool expects_work = next < now + linger;
      const Order order = desk_.order();
      if (order == Order::stay && (expects_work || now < linger_until_)) {
        pg::show_activity(nullptr);
        pg::sleep_until(expects_work ? next : linger_until_);
      } else if (order == Order::leave_after_turn || next > now) {
        desk_.report(lane_, next);
        desk_.finish();
        return;
      }
    }
  }

 private:
  // Gives each job that is due a turn, and returns when the lane has work next.
  Moment work() {
    try {
      if (!pg::workers_enabled()) return stand_down(Clock::now() + recheck);
      Moment next = never;
      for (const Assignment& assignment : assignments()) {
        if (assignment.lane != lane_) continue;
        Moment due = when_due(assignment);
        if (due <= Clock::now()) {
          run(assignment);
          due = when_due(assignment);
        }
        next = std::min(next, due);
      }
      if (lane_ != Lane::settle) return next;
      // Wake-ups come to this lane, which tells the launcher what the others have to do.
      for (const Assignment& assignment : assignments()) {
        if (assignment.lane != lane_) desk_.report(assignment.lane, when_due(assignment));
      }
      return std::min(next, Clock::now() + recheck);
    } catch (const pg::Unavailable& closed) {
      const bool for_good = closed.reason == pg::Unavailable::Reason::no_extension;
      return for_good ? stand_down(never) : Clock::now() + retry_when_closed;
    }
  }

  Moment stand_down(Moment until) {
    linger_until_ = {};
    return lane_ == Lane::settle ? until : never;
  }

  Moment when_due(const Assignment& assignment) {
    const std::optional<Duration> wait = time_until_due(*assignment.job, transactions_);
    return wait ? std::max(Clock::now() + *wait, not_before_[assignment.job]) : never;
  }

  void run(const Assignment& assignment) {
    pg::show_activity(assignment.job->name);
    const Moment start = Clock::now();
    // Only the settling lane has other jobs to give way to.
    const Outcome outcome = run_if_due(*assignment.job, transactions_, [this, start] {
      return Clock::now() >= start + turn &&
             (lane_ == Lane::settle || desk_.order() == Order::leave_after_turn);
    });
    const auto rest = std::min<Clock::duration>(10 * (Clock::now() - start), assignment.spacing_under_load);
    not_before_[assignment.job] = start + std::max<Clock::duration>(assignment.spacing, rest);
    if (outcome.ran) linger_until_ = Clock::now() + linger;
  }

  pg::switchboard::Desk desk_;
  Lane lane_;
  pg::JobTransactions transactions_;
  std::map<const pg::Job*, Moment> not_before_;
  Moment linger_until_{};
};

}  // namespace
}  // namespace epicenter::worker

// An error that gets this far ends the process, and the launcher starts another.
extern "C" [[gnu::visibility("default")]] void epicenter_worker_main(std::uintptr_t /*argument*/) {
  epicenter::pg::enter([] { epicenter::worker::Worker{epicenter::pg::become_worker()}.serve(); });
}
