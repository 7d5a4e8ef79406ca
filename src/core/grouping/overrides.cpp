#include "core/grouping/overrides.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/base/text.hpp"

namespace epicenter::grouping {

void merge_by_hand(State& state, IncidentRef loser, IncidentRef survivor) {
  follow_merges(state);
  for (const FailureRef member : state.incidents[loser].members) {
    state.failures[member].pinned = true;
    state.mark_root(member, false);
  }
  state.incidents[loser].split_from.reset();
  if (state.incidents[survivor].split_from == state.incidents[loser].id) {
    state.incidents[survivor].split_from.reset();
  }
  state.merge(loser, survivor);
  state.replace_lost_root(survivor);
}

IncidentRef split_by_hand(State& state, std::span<const FailureRef> members, std::int64_t new_incident_id) {
  const IncidentRef whole = state.failures[members.front()].incident;
  const Site site = state.failures[members.front()].site;
  const IncidentRef part = state.open_incident(new_incident_id);
  state.incidents[part].split_from = state.incidents[whole].id;
  for (const FailureRef member : members) {
    state.move(member, part);
    state.mark_root(member, true);
    state.failures[member].pinned = true;
  }
  state.replace_lost_root(part);
  if (!state.in_graph(site)) return part;

  std::unordered_set<Site> below;
  for (const graph::Reached& reached : state.graph().walk(site, graph::Direction::downstream)) {
    below.insert(reached.asset);
  }
  for (const FailureRef member : std::vector{state.incidents[whole].members}) {
    const Failure& failure = state.failures[member];
    if (below.contains(failure.site) && !failure.pinned && !failure.is_root) state.move(member, none);
  }
  return part;
}

void follow_merges(State& state) {
  const auto surviving_id = [&](IncidentRef ref) { return state.incidents[state.surviving(ref)].id; };
  for (IncidentRef ref = 0; ref < state.incidents.size(); ++ref) {
    Incident& incident = state.incidents[ref];
    if (incident.merged_into) incident.merged_into = surviving_id(ref);
    const IncidentRef whole = state.find_incident(incident.split_from.value_or(0));
    if (whole != none && surviving_id(whole) != incident.split_from) {
      incident.split_from = surviving_id(whole);
      incident.storage.changed = true;
    }
  }
}

void carry_assignees(State& state) {
  for (const Incident& loser : state.incidents) {
    if (loser.survivor == none || loser.assignee.empty()) continue;
    const IncidentRef ref = state.surviving(loser.survivor);
    Incident& survivor = state.incidents[ref];
    if (survivor.root != loser.root || !survivor.assignee.empty()) continue;
    survivor.assignee = loser.assignee;
    survivor.storage.changed = true;
    state.note(
        ref, "assigned",
        "Assigned to " + one_line(loser.assignee) + ", as incident " + std::to_string(loser.id) + " was.");
  }
}

}  // namespace epicenter::grouping
