// Explanations only run downstream, so failures that explain each other share a strong component of the
// lineage graph, which is nearly always one asset. Components are decided one at a time from the top, each
// when all above it is final.
#include "core/grouping/regroup.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <unordered_set>

#include "core/base/cancel.hpp"

namespace epicenter::grouping {
namespace {

using Failures = std::vector<FailureRef>;

// Moves out of `pool` all that a chain of `leads` reaches from those `reached`, and returns them after those.
Failures flood(Failures reached, Failures& pool, FunctionRef<bool(FailureRef, FailureRef)> leads) {
  for (std::size_t next = 0; next < reached.size() && !pool.empty(); ++next) {
    std::erase_if(pool, [&](FailureRef other) {
      const bool joins = leads(reached[next], other);
      if (joins) reached.push_back(other);
      return joins;
    });
  }
  return reached;
}

FailureRef take_last(Failures& failures) {
  const FailureRef last = failures.back();
  failures.pop_back();
  return last;
}

class Regrouping {
 public:
  Regrouping(State& state, Search& search) : state_(state), search_(search) {}

  void run() {
    search_.catch_up();
    Doubts& doubts = state_.doubts;
    for (const FailureRef failure : std::exchange(doubts.unsure, {})) enqueue(failure);
    for (const FailureRef root : search_.roots_below(std::exchange(doubts.stronger, {}))) enqueue(root);
    enqueue_shaken();
    while (!queue_.empty()) {
      poll();
      component_ = queue_.top().first;
      Failures doubted;
      for (; !queue_.empty() && queue_.top().first == component_; queue_.pop()) {
        if (doubted.empty() || doubted.back() != queue_.top().second) doubted.push_back(queue_.top().second);
      }
      decide_all(with_relatives(std::move(doubted)));
      enqueue_shaken();
    }
  }

 private:
  const Failure& at(FailureRef failure) const { return state_.failures[failure]; }
  bool is_former_root(FailureRef failure) const {
    return at(failure).incident != none && state_.incidents[at(failure).incident].root == failure;
  }

  void enqueue(FailureRef failure) {
    const std::uint32_t component = state_.component(at(failure).site);
    if (at(failure).open && (component_ == none || component > component_))
      queue_.emplace(component, failure);
  }

  void enqueue_shaken() {
    for (const IncidentRef shaken : std::exchange(state_.doubts.shaken, {})) {
      const IncidentRef incident = state_.surviving(shaken);
      if (!enqueued_.insert(incident).second) continue;
      for (const FailureRef member : state_.incidents[incident].members) enqueue(member);
    }
  }

  // The component's other failures, such as those on a wide table's other columns, cannot be affected.
  Failures with_relatives(Failures doubted) {
    Failures others = search_.failures_in(component_);
    std::erase_if(others, [&](FailureRef other) { return std::ranges::binary_search(doubted, other); });
    return flood(std::move(doubted), others,
                 [&](FailureRef a, FailureRef b) { return search_.related(a, b); });
  }

  void decide_all(const Failures& failures) {
    waiting_ = failures;
    std::erase_if(waiting_, [&](FailureRef failure) { return at(failure).pinned; });
    std::ranges::sort(waiting_, [&](FailureRef a, FailureRef b) { return earlier(at(a), at(b)); });
    for (const FailureRef failure : waiting_) state_.failures[failure].undecided = true;

    for (const Failures& group : root_groups(unexplained(failures))) give_incident(group);
    while (!waiting_.empty()) {
      // Members stay if they can. Former roots go first, since their members follow them.
      if (decide([&](FailureRef failure) { return keep(failure); })) continue;
      if (decide([&](FailureRef failure) { return is_former_root(failure) && place(failure); })) continue;
      if (decide([&](FailureRef failure) { return at(failure).incident == none && place(failure); }))
        continue;
      if (restore_split_root() || place_displaced()) continue;
      // Only a person's split can leave a failure with explainers but nowhere to go.
      const auto root =
          std::ranges::find_if(waiting_, [&](FailureRef failure) { return is_former_root(failure); });
      give_incident({root != waiting_.end() ? *root : waiting_.front()});
    }
  }

  // Tries a step on each waiting failure, and says whether it decided any.
  bool decide(FunctionRef<bool(FailureRef)> step) {
    const std::size_t before = waiting_.size();
    std::erase_if(waiting_, [&](FailureRef failure) {
      if (at(failure).undecided && step(failure)) state_.failures[failure].undecided = false;
      return !at(failure).undecided;
    });
    return waiting_.size() < before;
  }

  // The waiting failures that no chain reaches from outside them.
  Failures unexplained(const Failures& entries) {
    Failures pool = waiting_;
    const auto leads = [&](FailureRef cause, FailureRef effect) { return search_.explains(cause, effect); };
    for (const FailureRef failure : entries) {
      if (pool.empty()) break;
      if (at(failure).pinned) {
        flood({failure}, pool, leads);
      } else if (search_.may_be_explained_from_above(at(failure)) && std::ranges::count(pool, failure) > 0 &&
                 search_.nearest_explainer(failure, is_decided) != none) {
        std::erase(pool, failure);
        flood({failure}, pool, leads);
      }
    }
    return pool;
  }

  // The strong components of `explains` that nothing in the pool leads into. After flooding from one
  // failure after another, the last start is in such a component, and so is each earlier start that no
  // later one reaches.
  std::vector<Failures> root_groups(Failures pool) {
    if (pool.size() == 1) return {pool};
    const auto causes = [&](FailureRef from, FailureRef to) { return search_.explains(from, to); };
    Failures starts;
    for (Failures unvisited{pool.rbegin(), pool.rend()}; !unvisited.empty();) {
      starts.push_back(take_last(unvisited));
      flood({starts.back()}, unvisited, causes);
    }
    std::vector<Failures> groups;
    while (!starts.empty()) {
      const FailureRef start = take_last(starts);
      if (std::erase(pool, start) == 0) continue;
      groups.push_back(loop_through(start, pool));
    }
    return groups;
  }

  // `start`, and those in the pool that it both explains and is explained by. All that it explains leave the
  // pool.
  Failures loop_through(FailureRef start, Failures& pool) {
    Failures reached =
        flood({start}, pool, [&](FailureRef from, FailureRef to) { return search_.explains(from, to); });
    reached.erase(reached.begin());
    return flood({start}, reached,
                 [&](FailureRef from, FailureRef to) { return search_.explains(to, from); });
  }

  // The group keeps the oldest incident that was rooted in it, or gets a new one.
  void give_incident(const Failures& group) {
    IncidentRef incident = none;
    for (const FailureRef failure : group) {
      if (!is_former_root(failure)) continue;
      incident = incident == none ? at(failure).incident : absorb(incident, at(failure).incident);
    }
    if (incident == none) incident = state_.open_incident();
    for (const FailureRef failure : group) {
      state_.move(failure, incident);
      state_.mark_root(failure, true);
      state_.failures[failure].undecided = false;
    }
    state_.set_root(
        incident, std::ranges::min(group, [&](FailureRef a, FailureRef b) { return earlier(at(a), at(b)); }));
    std::erase_if(waiting_, [&](FailureRef failure) { return !at(failure).undecided; });
  }

  // A member stays while a chain inside its incident reaches it.
  bool keep(FailureRef failure) {
    const IncidentRef incident = at(failure).incident;
    if (incident == none || is_former_root(failure)) return false;
    const auto inside = [&](const Failure& cause) { return is_decided(cause) && cause.incident == incident; };
    if (search_.nearest_explainer(failure, inside) == none) return false;
    state_.mark_root(failure, false);
    return true;
  }

  // Joins the incident of the nearest explainer. A former root brings its incident along.
  bool place(FailureRef failure) {
    const IncidentRef own = is_former_root(failure) ? at(failure).incident : none;
    const FailureRef cause = search_.nearest_explainer(failure, [&](const Failure& candidate) {
      return is_decided(candidate) && (own == none || !state_.kept_apart(own, candidate.incident));
    });
    if (cause == none) return false;
    if (own != none) {
      absorb(at(cause).incident, own);
    } else {
      state_.move(failure, at(cause).incident);
    }
    state_.mark_root(failure, is_former_root(failure));
    return true;
  }

  // A root that has an explainer and could not be placed is kept from it by a person's split. It stays a
  // root, with those of its members that are in a loop with it, before they can drift to the other side.
  bool restore_split_root() {
    const auto root = std::ranges::find_if(waiting_, [&](FailureRef failure) {
      return is_former_root(failure) && search_.nearest_explainer(failure, is_decided) != none;
    });
    if (root == waiting_.end()) return false;
    Failures members = waiting_;
    std::erase_if(members, [&](FailureRef other) {
      return other == *root || at(other).incident != at(*root).incident;
    });
    give_incident(loop_through(*root, members));
    return true;
  }

  // While a former root waits, one move at a time: it may bring the others' incident over.
  bool place_displaced() {
    const bool one_only =
        std::ranges::any_of(waiting_, [&](FailureRef failure) { return is_former_root(failure); });
    bool placed = false;
    return decide([&](FailureRef failure) {
      if ((placed && one_only) || !place(failure)) return false;
      placed = true;
      return true;
    });
  }

  IncidentRef absorb(IncidentRef host, IncidentRef follower) {
    const IncidentRef survivor = state_.absorb(host, follower);
    // Not all of its members are queued any more.
    enqueued_.erase(survivor);
    return survivor;
  }

  static constexpr auto is_decided = [](const Failure& failure) {
    return !failure.undecided && failure.incident != none;
  };

  State& state_;
  Search& search_;
  using Queued = std::pair<std::uint32_t, FailureRef>;  // with its component first
  std::priority_queue<Queued, std::vector<Queued>, std::greater<>> queue_;
  std::unordered_set<IncidentRef> enqueued_;
  std::uint32_t component_ = none;
  Failures waiting_;  // the component's undecided failures, earliest first
};

// A writer that lost a race can be left with an incident whose alerts all went elsewhere.
void close_empty(State& state, IncidentRef incident) {
  const FailureRef root = state.incidents[incident].root;
  const IncidentRef home = root != none && state.failures[root].open ? state.failures[root].incident : none;
  if (home != none) return state.merge(incident, home);
  state.close_incident(incident, state.clock, auto_resolution);
  state.note(incident, "resolved", "Closed by the system, since it has no members. 0 alerts were linked.");
}

}  // namespace

void regroup(State& state, Search& search) { Regrouping{state, search}.run(); }

void doubt_everything(State& state) {
  for (IncidentRef incident = 0; incident < state.incidents.size(); ++incident) {
    if (!state.incidents[incident].open) continue;
    state.replace_lost_root(incident);
    if (state.incidents[incident].members.empty()) close_empty(state, incident);
  }
  state.doubts.stronger.clear();
  state.doubts.shaken.clear();
  state.doubts.unsure.clear();
  for (FailureRef failure = 0; failure < state.failures.size(); ++failure) {
    if (state.failures[failure].open) state.doubts.unsure.push_back(failure);
  }
}

}  // namespace epicenter::grouping
