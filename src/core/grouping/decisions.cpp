#include "core/grouping/decisions.hpp"

#include <algorithm>
#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/grouping/wording.hpp"

namespace epicenter::grouping {
namespace {

enum Verb : std::int64_t { opened = 1, merged = 2, moved = 3, rooted = 4, marked = 5 };
constexpr std::size_t decision_width = 4;

class Commit {
 public:
  explicit Commit(State& state) : state_(state), journal_(std::exchange(state.journal, {})) {}

  Decisions run(FunctionRef<std::int64_t()> next_incident_id) {
    write_openings(next_incident_id);
    write_merges();
    write_moves();
    write_roots();
    return std::move(decisions_);
  }

 private:
  std::int64_t id(IncidentRef incident) const { return incident == none ? 0 : state_.incidents[incident].id; }
  std::string called(IncidentRef incident) const { return "incident " + std::to_string(id(incident)); }
  const Failure& root_of(IncidentRef incident) const {
    return state_.failures[state_.incidents[incident].root];
  }

  void decide(Verb verb, std::int64_t a, std::int64_t b = 0, std::int64_t c = 0) {
    decisions_.insert(decisions_.end(), {verb, a, b, c});
  }

  void write_openings(FunctionRef<std::int64_t()> next_incident_id) {
    // One that was opened and absorbed in the same breath was never seen.
    std::erase_if(journal_.opened, [&](IncidentRef incident) {
      return (id(incident) == 0 && !state_.incidents[incident].open) ||
             state_.incidents[incident].root == none;
    });
    std::ranges::sort(journal_.opened,
                      [&](IncidentRef a, IncidentRef b) { return earlier(root_of(a), root_of(b)); });
    for (const IncidentRef incident : journal_.opened) {
      if (id(incident) == 0) state_.name_incident(incident, next_incident_id());
      decide(opened, id(incident));
      state_.note(incident, "opened", "Opened with " + name_of(root_of(incident)) + " as its root.");
    }
  }

  void write_merges() {
    std::map<IncidentRef, std::vector<std::string>> taken_in;
    for (const auto& [loser, survivor] : journal_.merges) {
      state_.incidents[loser].merged_into = id(survivor);
      decide(merged, id(loser), id(survivor));
      state_.note(loser, "merged", "Merged into " + called(survivor) + ".");
      taken_in[survivor].push_back(std::to_string(id(loser)));
    }
    for (auto& [survivor, ids] : taken_in) {
      const std::size_t total = ids.size();
      ids.resize(std::min<std::size_t>(total, 10));
      state_.note(
          survivor, "absorbed",
          (total == 1 ? "Took in incident " : "Took in incidents ") + list_in_words(ids, total) + ".");
    }
  }

  void write_moves() {
    std::map<std::pair<IncidentRef, IncidentRef>, std::vector<FailureRef>> moves;
    for (const Journal::Before& before : journal_.failures) {
      const FailureRef ref = before.failure;
      Failure& failure = state_.failures[ref];
      failure.in_journal = false;
      if (failure.incident == none) continue;
      const IncidentRef from = state_.surviving(before.incident);
      if (from != failure.incident) {
        decide(moved, failure.id, id(from), id(failure.incident));
        // A new root is announced as one.
        const bool announced = from == none && state_.incidents[failure.incident].root == ref;
        if (!announced) moves[{from, failure.incident}].push_back(ref);
      }
      if (failure.is_root != before.is_root) decide(marked, failure.id, failure.is_root ? 1 : 0);
    }
    for (const auto& [route, failures] : moves) {
      const auto [from, to] = route;
      // Arrivals can be read from the members, but a move leaves no other trace.
      const std::string names = list_of(state_, failures, from == none ? 5 : 100);
      if (from != none) state_.note(from, "left", names + " left for " + called(to) + ".");
      state_.note(to, "joined", names + " joined" + (from != none ? " from " + called(from) : "") + ".");
    }
  }

  void write_roots() {
    for (const auto& [incident, former] : journal_.roots) {
      if (id(incident) == 0 || state_.incidents[incident].root == former) continue;
      decide(rooted, id(incident), root_of(incident).id);
      if (former != none && state_.incidents[incident].open) {
        state_.note(incident, "promoted",
                    "The root moved from " + name_of(state_.failures[former]) + " to " +
                        name_of(root_of(incident)) + ".");
      }
    }
  }

  State& state_;
  Journal journal_;
  Decisions decisions_;
};

class Replay {
 public:
  explicit Replay(State& state) : state_(state) {}

  void apply(std::span<const std::int64_t> decision) {
    switch (decision[0]) {
      case opened:
        if (state_.find_incident(decision[1]) == none) state_.open_incident(decision[1]);
        return;
      case merged:
        return merge(incident(decision[1]), incident(decision[2]));
      case moved:
        return move(failure(decision[1]), incident(decision[2]), incident(decision[3]));
      case rooted:
        return set_root(state_.find_incident(decision[1]), state_.find_failure(decision[2]));
      case marked:
        return mark(failure(decision[1]), decision[2] != 0);
      default:
        throw Error(sqlstate::internal, "unknown decision " + std::to_string(decision[0]) + " in a draft");
    }
  }

 private:
  // These give none for what has ended since.
  IncidentRef incident(std::int64_t id) const {
    const IncidentRef found = state_.surviving(state_.find_incident(id));
    return found != none && state_.incidents[found].open ? found : none;
  }
  FailureRef failure(std::int64_t id) const {
    const FailureRef found = state_.find_failure(id);
    return found != none && state_.failures[found].open ? found : none;
  }

  bool was_split_off(IncidentRef incident) const { return state_.incidents[incident].split_from.has_value(); }

  void merge(IncidentRef loser, IncidentRef survivor) {
    if (loser == none || survivor == none || loser == survivor) return;
    // A person may have split them since the writer looked.
    if (state_.kept_apart(loser, survivor) || (was_split_off(loser) && was_split_off(survivor))) return;
    state_.merge(loser, survivor);
  }

  void move(FailureRef failure, IncidentRef from, IncidentRef to) {
    if (failure == none || to == none || state_.failures[failure].pinned) return;
    const IncidentRef now = state_.failures[failure].incident;
    if (now == none || (now == from && state_.incidents[now].root != failure)) state_.move(failure, to);
  }

  void set_root(IncidentRef incident, FailureRef root) {
    if (incident == none || root == none) return;
    const Incident& target = state_.incidents[incident];
    if (!target.open && target.survivor == none) return;
    const IncidentRef home = state_.failures[root].incident;
    // A person may have merged or split since the writer looked.
    const bool overruled = (state_.failures[root].pinned && !state_.failures[root].is_root) ||
                           (target.root != none && state_.failures[target.root].pinned);
    // An incident that has no say over the failure still takes its name from it, if it has no other.
    if ((home == incident && !overruled) || target.root == none || target.survivor != none)
      state_.set_root(incident, root);
    // Another writer opened an incident for the same failure.
    if (target.open && target.root == root && home != incident && home != none &&
        state_.failures[root].open) {
      state_.absorb(home, incident);
    }
  }

  void mark(FailureRef failure, bool is_root) {
    if (failure != none && !state_.failures[failure].pinned) state_.mark_root(failure, is_root);
  }

  State& state_;
};

}  // namespace

Decisions commit(State& state, FunctionRef<std::int64_t()> next_incident_id) {
  return Commit{state}.run(next_incident_id);
}

void replay(State& state, std::span<const std::int64_t> decisions) {
  Replay replay{state};
  for (; decisions.size() >= decision_width; decisions = decisions.subspan(decision_width)) {
    replay.apply(decisions.first(decision_width));
  }
  for (const IncidentRef incident : state.journal.opened) {
    if (state.incidents[incident].open) state.replace_lost_root(incident);
  }
  commit(state, []() -> std::int64_t { throw Error(sqlstate::internal, "a draft's incident has no id"); });
  // The writer has looked at all the rest.
  std::erase_if(state.doubts.unsure,
                [&](FailureRef failure) { return state.failures[failure].incident != none; });
  state.doubts.stronger = state.doubts.unsure;
  state.doubts.shaken.clear();
}

}  // namespace epicenter::grouping
