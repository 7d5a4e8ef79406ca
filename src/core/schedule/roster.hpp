// The launcher's decisions: which worker starts next, and which one makes room.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/schedule/lane.hpp"

namespace epicenter::schedule {

// The processes that a roster directs.
class Crew {
 public:
  virtual ~Crew() = default;

  // False when the server has no slot free.
  virtual bool start(Post) = 0;
  // Has a running worker ask its jobs again.
  virtual void poke(Post) = 0;
  virtual void order(Post, Order) = 0;
  virtual void terminate(Post) = 0;
  // Whether a statement such as DROP DATABASE is waiting for everyone to leave.
  virtual bool must_be_empty(DatabaseId) = 0;
};

// News can only bring a post's time forward, and only starting or poking its worker clears it. So news that
// comes late or out of order costs a needless look, and never a missed one.
class Roster {
 public:
  // At most `max_workers` run at once. The last of them is kept for settling, and the last two for paging.
  Roster(Crew& crew, std::size_t max_workers) : crew_(crew), max_workers_(max_workers) {}

  // A database not seen before gets one visit, which tells whether it needs more.
  void set_databases(const std::vector<DatabaseId>& databases, Moment now);
  const std::set<DatabaseId>& databases() const { return databases_; }

  void work_due(Post post, Moment when, Moment now);
  // A worker that did not finish is started again, later each time.
  void worker_left(Post post, bool finished, Moment now);

  // Acts on everything due, and returns when to be called again if there is no news.
  Moment dispatch(Moment now);

  // Since when a lane that pages has been waiting for a slot, as of the last dispatch.
  std::optional<Moment> starved_since() const { return starved_since_; }

 private:
  struct State {
    Moment due = never;
    Moment not_before = Moment::min();
    bool first_visit = false;
    int crashes = 0;

    std::optional<Moment> started;
    bool terminated = false;
    std::optional<Moment> in_the_way_since;

    Moment ready_at() const { return std::max(due, not_before); }
  };

  // How often a post's work was ended for a page's sake. An observer that is ended tries again only in its
  // next turn, so this outlives the worker.
  struct Evictions {
    int count = 0;
    Moment forgotten_at{};
  };

  void make_way(Post post, State& state, Moment now);
  std::vector<Post> queue(Moment now) const;
  std::optional<int> full_rank(Lane lane) const;
  void make_room(Post waiting, int from_rank, Clock::duration waited, Moment now);
  void terminate(Post post, State& state);
  Moment next_dispatch(Moment now) const;

  Crew& crew_;
  std::size_t max_workers_;
  std::set<DatabaseId> databases_;
  std::map<Post, State> posts_;
  std::set<Post> running_;
  std::map<Post, Evictions> evictions_;
  std::optional<Moment> starved_since_;
};

}  // namespace epicenter::schedule
