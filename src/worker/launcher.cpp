// The launcher: one process a server, which starts a worker wherever a lane has work.
#include <algorithm>
#include <map>

#include "core/schedule/roster.hpp"
#include "pg/background.hpp"
#include "pg/guard.hpp"

namespace epicenter::worker {
namespace {

using namespace std::chrono_literals;
using pg::switchboard::Desk;
using schedule::Clock;
using schedule::DatabaseId;
using schedule::Lane;
using schedule::Moment;
using schedule::Post;

// While calls lie unread, further commits to the same database signal nobody.
constexpr auto calls_interval = 200ms;
constexpr auto databases_interval = 1min;
constexpr auto complaint_interval = 5min;
constexpr auto complain_after = 10s;

// Parallel queries and logical replication need slots too.
std::size_t our_share_of_slots() { return std::max(4, pg::worker_slots() / 2); }

class Launcher : schedule::Crew {
 public:
  [[noreturn]] void serve() {
    for (;;) {
      const Moment now = Clock::now();
      if (now >= next_calls_) take_calls(now);
      take_reports(now);
      if (now >= next_listing_) list_databases(now);
      Moment next = std::min(roster_.dispatch(now), next_listing_);
      if (next_calls_ > now) next = std::min(next, next_calls_);
      watch_starvation(now);
      pg::sleep_until(next);
    }
  }

 private:
  struct Running {
    Desk desk;
    pg::WorkerProcess process;
  };

  void list_databases(Moment now) {
    roster_.set_databases(pg::list_databases(), now);
    next_listing_ = now + databases_interval;
  }

  void take_calls(Moment now) {
    pg::switchboard::Calls calls = pg::switchboard::take_calls();
    if (calls.databases_changed) list_databases(now);
    if (calls.overflowed) calls.woken.assign(roster_.databases().begin(), roster_.databases().end());
    for (const DatabaseId database : calls.woken) roster_.work_due({database, Lane::settle}, now, now);
    if (!calls.woken.empty()) next_calls_ = now + calls_interval;
  }

  void take_reports(Moment now) {
    for (auto entry = running_.begin(); entry != running_.end();) {
      const auto& [post, worker] = *entry;
      // In this order, so that its last report is not missed.
      const bool stopped = worker.process.stopped();
      const Desk::Report report = worker.desk.take_report();
      for (const Lane lane : schedule::lanes)
        roster_.work_due({post.database, lane}, report.due[index_of(lane)], now);
      if (!stopped) {
        ++entry;
        continue;
      }
      if (report.poked) roster_.work_due(post, now, now);
      // Its database may have gone.
      if (!report.finished) next_listing_ = now;
      roster_.worker_left(post, report.finished, now);
      worker.desk.vacate();
      entry = running_.erase(entry);
    }
  }

  void watch_starvation(Moment now) {
    const std::optional<Moment> since = roster_.starved_since();
    const bool starved = since && now - *since >= complain_after;
    pg::switchboard::publish_starvation(starved);
    if (!starved || now < next_complaint_) return;
    next_complaint_ = now + complaint_interval;
    pg::warning("pg_epicenter is short of background worker slots, and alerts are waiting",
                "Raise max_worker_processes.");
  }

  bool start(Post post) override {
    const std::optional<Desk> desk = Desk::assign(post);
    if (!desk) return false;
    std::optional<pg::WorkerProcess> process = pg::WorkerProcess::start(*desk);
    if (!process) {
      desk->vacate();
      return false;
    }
    running_.emplace(post, Running{*desk, std::move(*process)});
    return true;
  }

  void poke(Post post) override { running_.at(post).desk.poke(); }
  void order(Post post, schedule::Order order) override { running_.at(post).desk.give_order(order); }
  void terminate(Post post) override { running_.at(post).process.terminate(); }
  bool must_be_empty(DatabaseId database) override { return pg::database_is_claimed(database); }

  schedule::Roster roster_{*this, our_share_of_slots()};
  std::map<Post, Running> running_;
  Moment next_calls_{};
  Moment next_listing_{};
  Moment next_complaint_{};
};

}  // namespace
}  // namespace epicenter::worker

extern "C" [[gnu::visibility("default")]] void epicenter_launcher_main(std::uintptr_t /*argument*/) {
  epicenter::pg::enter([] {
    epicenter::pg::become_launcher();
    epicenter::worker::Launcher{}.serve();
  });
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the server looks for this name.
extern "C" [[gnu::visibility("default")]] void _PG_init() {
  epicenter::pg::enter([] { epicenter::pg::set_up_workers(); });
}
