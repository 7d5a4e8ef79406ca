#include "core/grouping/ending.hpp"

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "core/grouping/figures.hpp"
#include "core/grouping/record.hpp"
#include "core/grouping/regroup.hpp"
#include "core/grouping/wording.hpp"

namespace epicenter::grouping {
namespace {

constexpr std::chrono::days known_error_span{30};

std::vector<FailureRef> firing_members(const State& state, const Incident& incident) {
  std::vector<FailureRef> firing;
  for (const FailureRef member : incident.members) {
    if (state.failures[member].firing && !state.failures[member].inferred) firing.push_back(member);
  }
  return firing;
}

// Moves firing members of recovering incidents to incidents that explain them and are still firing.
// Each moves once at most: in a cycle with a person's split, regrouping can send it back.
bool hand_over(State& state, Search& search, std::vector<bool>& handed_over) {
  std::vector<bool> recovering(state.incidents.size());
  std::vector<FailureRef> stranded;
  for (IncidentRef ref = 0; ref < state.incidents.size(); ++ref) {
    const Incident& incident = state.incidents[ref];
    recovering[ref] = incident.open && root_cleared_at(state, incident);
    if (!recovering[ref]) continue;
    for (const FailureRef member : firing_members(state, incident)) {
      if (!state.failures[member].pinned && !handed_over[member]) stranded.push_back(member);
    }
  }
  // From the top, so that a member that has moved can take those below it.
  std::ranges::sort(stranded, {},
                    [&](FailureRef member) { return state.component(state.failures[member].site); });
  bool moved = false;
  for (const FailureRef member : stranded) {
    const FailureRef cause = search.nearest_explainer(
        member, [&](const Failure& candidate) { return !recovering[candidate.incident]; });
    if (cause == none) continue;
    state.move(member, state.failures[cause].incident);
    handed_over[member] = moved = true;
  }
  regroup(state, search);
  return moved;
}

// A check that came back soon after an auto-resolve must now stay clear for as long.
bool held_by_flapping(State& state, const Incident& incident, Time as_of) {
  const auto window = state.policy().flap_window;
  return window && std::ranges::any_of(incident.members, [&](FailureRef member) {
           const Failure& failure = state.failures[member];
           if (failure.inferred || failure.cleared_at <= as_of - *window) return false;
           const Check* check = state.find_check(failure.site, State::check_key(failure));
           return check != nullptr && check->auto_resolved &&
                  check->resolved_at >= failure.first_seen - *window;
         });
}

// With its alerts gone, nothing shows that the members have really cleared.
bool lacks_history(State& state, const Incident& incident) {
  return !incident.members.empty() && std::ranges::none_of(incident.members, [&](FailureRef member) {
    const Failure& failure = state.failures[member];
    return !failure.new_alerts.empty() || state.history().has_alerts(failure);
  });
}

std::string linked_alerts(const Incident& incident) {
  const std::int64_t count = incident.figures.alert_count;
  return count_of(count, "alert") + (count == 1 ? " was linked." : " were linked.");
}

bool resolve_if_over(State& state, IncidentRef ref, Time as_of) {
  const Incident& incident = state.incidents[ref];
  if (!incident.open || incident.snoozed_until > as_of) return false;
  const std::vector<FailureRef> firing = firing_members(state, incident);
  if (firing.empty()) {
    if (held_by_flapping(state, incident, as_of) || lacks_history(state, incident)) return false;
    resolve(state, ref, as_of, auto_resolution);
    state.note(ref, "resolved",
               "Closed by the system, since every failure has cleared. " + linked_alerts(incident));
    return true;
  }
  const auto grace = state.policy().recovery_grace;
  const auto root_cleared = root_cleared_at(state, incident);
  if (!grace || !root_cleared || *root_cleared + *grace > as_of) return false;
  for (const FailureRef member : firing) {
    state.failures[member].pinned = false;
    state.move(member, none);
    state.doubts.stronger.push_back(member);
  }
  resolve(state, ref, as_of, handover_resolution);
  state.note(ref, "resolved",
             "Closed by the system, " + format_duration(as_of - *root_cleared) +
                 " after its root cleared, with " +
                 count_of(static_cast<std::int64_t>(firing.size()), "failure") +
                 " still firing and handed over. " + linked_alerts(incident));
  return true;
}

}  // namespace

void expire_failures(State& state, Time as_of) {
  std::map<IncidentRef, std::vector<FailureRef>> expired;
  for (FailureRef ref = 0; ref < state.failures.size(); ++ref) {
    Failure& failure = state.failures[ref];
    if (!failure.open || !failure.firing || !failure.expires_at || *failure.expires_at > as_of) continue;
    failure.firing = false;
    failure.cleared_at = std::max(*failure.expires_at, failure.last_fired.at);
    state.changed(failure);
    expired[failure.incident].push_back(ref);
  }
  for (const auto& [incident, failures] : expired) {
    state.note(incident, "expired", list_of(state, failures, 5) + " expired.");
  }
}

int end_incidents(State& state, Search& search, Time as_of) {
  std::vector<bool> handed_over(state.failures.size());
  while (hand_over(state, search, handed_over)) {
  }
  int resolved = 0;
  for (IncidentRef incident = 0; incident < state.incidents.size(); ++incident) {
    // One that the handover has just opened gets its id first, and is seen to by the next sweep.
    if (state.incidents[incident].id != 0 && resolve_if_over(state, incident, as_of)) ++resolved;
  }
  regroup(state, search);
  return resolved;
}

void resolve(State& state, IncidentRef ref, Time at, const std::string& resolution) {
  refresh_figures(state, ref);
  Incident& incident = state.incidents[ref];
  for (const FailureRef member : incident.members) {
    Failure& failure = state.failures[member];
    if (!failure.inferred) {
      Check& check = check_of(state, failure);
      check.last_failure_id = failure.id;
      check.resolved_at = at;
      check.auto_resolved = resolution == auto_resolution || resolution == handover_resolution;
      if (resolution == known_error_resolution && failure.firing)
        check.known_error_until = at + known_error_span;
      check.storage.changed = true;
    }
    if (std::exchange(failure.firing, false)) failure.cleared_at = at;
    state.close_failure(member);
  }
  incident.figures.failing_assets = 0;
  state.close_incident(ref, at, resolution);
}

}  // namespace epicenter::grouping
