#include "core/schedule/roster.hpp"

#include <algorithm>

#include "core/schedule/backoff.hpp"

namespace epicenter::schedule {
namespace {

using namespace std::chrono_literals;

// Nothing tells us when a slot comes free or a database is wanted, so those are polled for.
constexpr auto poll_interval = 200ms;
// How long a busy worker goes on undisturbed while something waits for it.
constexpr auto grace = 1s;
// Work that does not page queues as if it had come this much later: behind pages, but not for ever.
constexpr auto handicap = 5s;
// How long a page waits for slow work before that is ended. It doubles, so that the slow work ends too.
constexpr auto patience = 2s;
constexpr int max_doublings = 6;
constexpr auto evictions_remembered = 48h;
// A worker that lived this long before it died is not in a crash loop.
constexpr auto stable_after = 1min;

// Lanes of rank r and above share max_workers - r slots.
int rank_of(Lane lane) {
  if (lane == Lane::settle) return 0;
  return is_urgent(lane) ? 1 : 2;
}

}  // namespace

void Roster::set_databases(const std::vector<DatabaseId>& databases, Moment now) {
  for (const DatabaseId database : databases) {
    if (databases_.contains(database)) continue;
    State& state = posts_[{database, Lane::settle}];
    state.due = now;
    state.first_visit = true;
  }
  databases_ = {databases.begin(), databases.end()};
  std::erase_if(posts_, [&](const auto& entry) {
    return !databases_.contains(entry.first.database) && !entry.second.started;
  });
}

void Roster::work_due(Post post, Moment when, Moment now) {
  if (when == never || !databases_.contains(post.database)) return;
  State& state = posts_[post];
  // A backlog's age is no reason to jump the queue.
  state.due = std::min(state.due, std::max(when, now));
  state.first_visit = false;
}

void Roster::worker_left(Post post, bool finished, Moment now) {
  running_.erase(post);
  State& state = posts_.at(post);
  if (finished) {
    state.crashes = 0;
  } else {
    state.due = now;
    if (now - state.started.value_or(now) > stable_after) state.crashes = 0;
    if (!state.terminated) state.not_before = now + backoff(++state.crashes);
  }
  state.started = state.in_the_way_since = std::nullopt;
  state.terminated = false;
  if (state.due == never || !databases_.contains(post.database)) posts_.erase(post);
}

Moment Roster::dispatch(Moment now) {
  for (const Post post : running_) {
    State& state = posts_.at(post);
    make_way(post, state, now);
    if (state.due > now) continue;
    state.due = never;
    crew_.poke(post);
  }

  starved_since_.reset();
  bool server_is_full = false;
  for (const Post post : queue(now)) {
    State& state = posts_.at(post);
    std::optional<int> full = full_rank(post.lane);
    if (!full && !server_is_full) {
      if (crew_.must_be_empty(post.database)) {
        state.not_before = now + poll_interval;
        continue;
      }
      if (crew_.start(post)) {
        state.due = never;
        state.first_visit = false;
        state.started = now;
        running_.insert(post);
        continue;
      }
      server_is_full = true;
    }
    if (is_urgent(post.lane)) starved_since_ = std::min(starved_since_.value_or(never), state.ready_at());
    make_room(post, full.value_or(0), state.first_visit ? 0s : now - state.ready_at(), now);
  }
  return next_dispatch(now);
}

// DROP DATABASE and its like wait five seconds for others to leave, and then fail.
void Roster::make_way(Post post, State& state, Moment now) {
  if (databases_.contains(post.database) && !crew_.must_be_empty(post.database)) {
    state.in_the_way_since.reset();
    return;
  }
  crew_.order(post, Order::leave_after_turn);
  if (!state.in_the_way_since) state.in_the_way_since = now;
  if (now - *state.in_the_way_since >= grace) terminate(post, state);
}

// The posts that want a worker now, in the order in which they get one.
std::vector<Post> Roster::queue(Moment now) const {
  std::vector<std::pair<Moment, Post>> places;
  for (const auto& [post, state] : posts_) {
    if (state.started || state.ready_at() > now) continue;
    const bool pages = is_urgent(post.lane) && !state.first_visit;
    places.emplace_back(state.ready_at() + (pages ? 0s : handicap), post);
  }
  std::sort(places.begin(), places.end());
  std::vector<Post> posts;
  posts.reserve(places.size());
  for (const auto& place : places) posts.push_back(place.second);
  return posts;
}

// The highest rank whose share has no room for this lane.
std::optional<int> Roster::full_rank(Lane lane) const {
  for (int rank = rank_of(lane); rank >= 0; --rank) {
    const auto sharing = std::count_if(running_.begin(), running_.end(),
                                       [&](const Post& post) { return rank_of(post.lane) >= rank; });
    if (sharing >= std::max<std::ptrdiff_t>(1, static_cast<std::ptrdiff_t>(max_workers_) - rank)) return rank;
  }
  return std::nullopt;
}

void Roster::make_room(Post waiting, int from_rank, Clock::duration waited, Moment now) {
  for (const Post post : running_) {
    if (rank_of(post.lane) < from_rank) continue;
    crew_.order(post, waited < grace ? Order::leave_when_idle : Order::leave_after_turn);
  }
  if (!is_urgent(waiting.lane)) return;
  std::erase_if(evictions_, [&](const auto& entry) { return entry.second.forgotten_at <= now; });
  for (const Post post : running_) {
    State& state = posts_.at(post);
    if (state.terminated) return;  // Its slot is about to come free.
    if (is_urgent(post.lane)) continue;
    Evictions& evictions = evictions_[post];
    if (waited < patience * (1 << std::min(evictions.count, max_doublings))) continue;
    evictions = {evictions.count + 1, now + evictions_remembered};
    terminate(post, state);
    return;
  }
}

void Roster::terminate(Post post, State& state) {
  if (!state.terminated) crew_.terminate(post);
  state.terminated = true;
}

Moment Roster::next_dispatch(Moment now) const {
  Moment next = running_.empty() ? never : now + poll_interval;
  for (const auto& [post, state] : posts_)
    next = std::min(next, state.ready_at() > now ? state.ready_at() : now + poll_interval);
  return next;
}

}  // namespace epicenter::schedule
