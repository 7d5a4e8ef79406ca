#include "core/schedule/roster.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "core/schedule/backoff.hpp"

namespace epicenter::schedule {
namespace {

using namespace std::chrono_literals;
using Span = Clock::duration;

// A server whose workers behave as the real ones do: they finish the piece in hand, linger when idle, and
// report what is left when they leave. A terminated worker's piece has to be done again.
class Server : public Crew {
 public:
  Server(std::size_t free_slots, std::size_t share, DatabaseId databases)
      : slots(free_slots), roster(*this, share) {
    std::vector<DatabaseId> ids;
    for (DatabaseId id = 1; id <= databases; ++id) ids.push_back(id);
    roster.set_databases(ids, now);
    pass(5s);
    starts = 0;
  }

  void add_work(Post post, Span length) {
    waiting[post].push_back({now, length});
    roster.work_due(post, now, now);
    next_dispatch_ = now;
  }

  void pass(Span span) {
    for (const Moment end = now + span; now < end; now += 50ms) {
      for (const auto& [post, worker] : std::map{workers}) step(post, workers.at(post));
      if (now >= next_dispatch_) next_dispatch_ = roster.dispatch(now);
      most_workers = std::max(most_workers, workers.size());
    }
  }

  bool launcher_sleeps() const { return next_dispatch_ == never; }

  struct Piece {
    Moment added;
    Span length;
  };
  struct Worker {
    Order order = Order::stay;
    bool told = true;  // that there may be work
    bool terminated = false;
    bool has_worked = false;
    std::optional<Moment> busy_until{};
    Moment linger_until{};
  };

  Moment now = Moment{} + 1h;
  std::size_t slots;
  Roster roster;
  std::set<DatabaseId> claimed;
  std::set<Post> crashing;
  std::map<Post, std::vector<Piece>> waiting;
  std::map<Post, Worker> workers;
  std::map<Post, int> done;
  std::map<Lane, Span> longest_wait;
  std::size_t most_workers = 0;
  int starts = 0;
  int terminations = 0;

 private:
  void step(Post post, Worker& worker) {
    if (worker.terminated || crashing.contains(post)) return leave(post, false);
    std::vector<Piece>& pieces = waiting[post];
    if (worker.busy_until) {
      if (now < *worker.busy_until) return;
      pieces.erase(pieces.begin());
      ++done[post];
      worker = {.order = worker.order, .has_worked = true, .linger_until = now + 10s};
    }
    const bool has_work = worker.told && !pieces.empty();
    worker.told = has_work;
    if (has_work && !(worker.has_worked && worker.order == Order::leave_after_turn)) {
      worker.busy_until = now + pieces.front().length;
      longest_wait[post.lane] = std::max(longest_wait[post.lane], now - pieces.front().added);
    } else if (worker.order != Order::stay || now >= worker.linger_until) {
      if (has_work) roster.work_due(post, pieces.front().added, now);
      leave(post, true);
    }
  }

  void leave(Post post, bool finished) {
    workers.erase(post);
    roster.worker_left(post, finished, now);
    next_dispatch_ = now;
  }

  bool start(Post post) override {
    if (workers.size() >= slots) return false;
    EXPECT_TRUE(workers.emplace(post, Worker{}).second) << "two workers at one post";
    ++starts;
    return true;
  }
  void poke(Post post) override { workers.at(post).told = true; }
  void order(Post post, Order order) override {
    workers.at(post).order = std::max(workers.at(post).order, order);
  }
  void terminate(Post post) override {
    workers.at(post).terminated = true;
    ++terminations;
  }
  bool must_be_empty(DatabaseId database) override { return claimed.contains(database); }

  Moment next_dispatch_{};
};

constexpr Post settle{1, Lane::settle};
constexpr Post deliver{1, Lane::deliver};
constexpr Post observe{1, Lane::observe};

TEST(Roster, VisitsEachDatabaseOnceAndThenSleeps) {
  Server server{8, 4, 30};
  EXPECT_TRUE(server.launcher_sleeps());
  server.roster.set_databases({1, 2, 31}, server.now);
  server.roster.dispatch(server.now);
  ASSERT_EQ(server.workers.size(), 1U);
  EXPECT_EQ(server.workers.begin()->first.database, 31U);
}

TEST(Roster, AWokenDatabaseGoesAheadOfFirstVisits) {
  Server server{1, 4, 0};
  server.roster.set_databases({1, 2, 3, 4}, server.now);
  server.add_work({4, Lane::settle}, 1s);
  server.pass(50ms);
  EXPECT_TRUE(server.workers.contains({4, Lane::settle}));
}

TEST(Roster, LateNewsCannotPostponeWork) {
  Server server{8, 4, 1};
  server.add_work(deliver, 100ms);
  server.roster.work_due(deliver, server.now + 1h, server.now);
  server.pass(1s);
  EXPECT_EQ(server.done[deliver], 1);
}

TEST(Roster, SlowWorkLeavesRoomForPages) {
  Server server{8, 4, 5};
  for (DatabaseId id = 1; id <= 5; ++id) {
    for (const Lane lane : {Lane::observe, Lane::advise, Lane::prune}) server.add_work({id, lane}, 10min);
  }
  server.pass(20s);
  server.add_work(settle, 100ms);
  server.add_work(deliver, 100ms);
  server.pass(300ms);
  EXPECT_EQ(server.done[settle] + server.done[deliver], 2);
  EXPECT_EQ(server.terminations, 0);
  EXPECT_EQ(server.most_workers, 4U);
}

TEST(Roster, SlowDestinationsLeaveRoomForSettling) {
  Server server{8, 4, 6};
  for (DatabaseId id = 1; id <= 6; ++id) server.add_work({id, Lane::deliver}, 1min);
  server.pass(20s);
  server.add_work(settle, 100ms);
  server.pass(300ms);
  EXPECT_EQ(server.done[settle], 1);
}

TEST(Roster, WithOneSlotAPageEndsSlowWorkYetThatFinishesToo) {
  Server server{1, 4, 1};
  server.add_work(observe, 20s);
  server.pass(1s);
  server.add_work(settle, 100ms);
  server.pass(3s);
  EXPECT_EQ(server.done[settle], 1);
  for (int second = 0; second < 120; ++second) {
    server.add_work(settle, 100ms);
    server.pass(1s);
  }
  EXPECT_EQ(server.done[observe], 1);
}

TEST(Roster, WorkThatGivesUpWhenEndedIsLeftLongerTheNextTime) {
  Server server{1, 4, 1};
  for (int turn = 0; turn < 4; ++turn) {
    server.add_work(observe, 10s);
    server.pass(100ms);
    server.add_work(settle, 100ms);
    for (int ended = server.terminations; server.terminations == ended && server.done[observe] == 0;)
      server.pass(50ms);
    server.waiting[observe].clear();
    server.pass(1min);
  }
  EXPECT_EQ(server.terminations, 3);  // after 2, 4 and 8 seconds
  EXPECT_EQ(server.done[observe], 1);
}

TEST(Roster, WaitsForASlotAndSaysSo) {
  Server server{1, 4, 1};
  server.slots = 0;
  const Moment asked = server.now;
  server.add_work(settle, 100ms);
  server.pass(1min);
  EXPECT_EQ(server.roster.starved_since(), asked);
  server.slots = 1;
  server.pass(1s);
  EXPECT_EQ(server.done[settle], 1);
  EXPECT_EQ(server.roster.starved_since(), std::nullopt);
}

TEST(Roster, EmptiesAClaimedDatabaseAndReturnsAfterwards) {
  Server server{8, 4, 1};
  server.add_work(settle, 100ms);
  server.add_work(observe, 5s);
  server.pass(1s);
  server.claimed = {1};
  server.pass(1500ms);
  EXPECT_TRUE(server.workers.empty());
  server.claimed = {};
  server.pass(6s);
  EXPECT_EQ(server.done[observe], 1);
}

TEST(Roster, ForgetsADroppedDatabase) {
  Server server{8, 4, 1};
  server.add_work(observe, 1h);
  server.pass(1s);
  server.roster.set_databases({}, server.now);
  server.pass(2s);
  EXPECT_TRUE(server.workers.empty());
  EXPECT_TRUE(server.launcher_sleeps());
}

TEST(Roster, RestartsACrashingWorkerLessAndLessOften) {
  Server server{8, 4, 1};
  server.crashing = {settle};
  for (int second = 0; second < 60; ++second) {
    server.add_work(settle, 50ms);
    server.pass(1s);
  }
  EXPECT_EQ(server.starts, 6);  // after 0, 1, 3, 7, 15 and 31 seconds
  server.crashing = {};
  server.pass(backoff(100));
  EXPECT_EQ(server.done[settle], 60);
}

TEST(Roster, FinishesAllWorkWithAnyNumberOfSlots) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random{seed};
    const DatabaseId databases = 1 + random() % 4;
    Server server{1 + random() % 6, 4, databases};
    std::map<Post, int> added;
    for (int piece = 0; piece < 60; ++piece) {
      const Post post{1 + static_cast<DatabaseId>(random() % databases), lanes[random() % lanes.size()]};
      server.add_work(post, 50ms * (1 + random() % (is_urgent(post.lane) ? 6 : 100)));
      ++added[post];
      server.pass(50ms * (random() % 60));
    }
    server.pass(4min);
    EXPECT_EQ(server.done, added);
    EXPECT_LE(server.most_workers, 4U);
    EXPECT_LT(server.longest_wait[Lane::settle], server.slots >= 4 ? 2s : 1min);
    EXPECT_TRUE(server.launcher_sleeps());
  }
}

}  // namespace
}  // namespace epicenter::schedule
