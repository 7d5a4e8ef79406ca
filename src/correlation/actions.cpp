// What a person does with an incident.
#include "correlation/actions.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/grouping/ending.hpp"
#include "core/grouping/overrides.hpp"
#include "core/grouping/wording.hpp"
#include "core/inference/causes.hpp"
#include "core/names/names.hpp"
#include "correlation/settle.hpp"
#include "incidents/lookup.hpp"
#include "pg/call.hpp"
#include "pg/table.hpp"

namespace epicenter::correlation {
namespace {

using grouping::FailureRef;
using grouping::IncidentRef;
using grouping::none;
using grouping::State;
using incidents::Live;

constexpr std::size_t max_comment_bytes = 65'536;

IncidentRef find_open(const State& state, std::int64_t id) {
  const IncidentRef incident = state.find_incident(incidents::surviving_id(&state, id));
  return incident != none && state.incidents[incident].open ? incident : none;
}

IncidentRef require_open(const State& state, std::int64_t id) {
  const IncidentRef incident = find_open(state, id);
  if (incident == none)
    throw Error(sqlstate::wrong_state, "incident " + std::to_string(id) + " is already resolved");
  return incident;
}

// Acts, in the caller's name, on the open incident that the first argument stands for.
void act_on_incident(const pg::Call& call, FunctionRef<void(State&, IncidentRef)> act) {
  const auto id = call.arg<std::int64_t>(0);
  settle([&](Live& live) {
    const IncidentRef incident = require_open(live.state, id);
    live.state.actor = pg::actor();
    State::changed(live.state.incidents[incident]);
    act(live.state, incident);
  });
}

std::string checked_text(std::string_view text, const char* name, std::size_t max_bytes) {
  if (trim(text).empty()) throw Error(sqlstate::invalid_value, std::string{name} + " must not be empty");
  if (text.size() > max_bytes) {
    throw Error(sqlstate::limit_exceeded, std::string{name} + " is longer than the limit of " +
                                              count_of(static_cast<std::int64_t>(max_bytes), "byte"));
  }
  return std::string{trim(text)};
}

std::string checked_resolution(std::string_view given) {
  const std::vector<std::string> choices{"fixed", "expected", "false_positive",
                                         grouping::known_error_resolution, "duplicate"};
  std::string resolution = keyword(given);
  if (std::ranges::count(choices, resolution) > 0) return resolution;
  throw Error(sqlstate::invalid_value,
              "unknown resolution " + in_quotes(given) + ": use " + list_in_words(choices, 0, "or"));
}

std::int64_t split(State& state, const std::vector<FailureRef>& members, const std::string& reason) {
  const IncidentRef whole = state.failures[members.front()].incident;
  const std::int64_t id = pg::next_value("incident_id");
  grouping::split_by_hand(state, members, id);
  state.note(whole, "split",
             grouping::list_of(state, members, 5) + " split off as incident " + std::to_string(id) + "." +
                 (reason.empty() ? "" : " " + reason));
  return id;
}

std::vector<FailureRef> members_on(State& state, IncidentRef ref, std::string_view asset) {
  const grouping::Site site = state.site_of(asset);
  const grouping::Incident& incident = state.incidents[ref];
  std::vector<FailureRef> members = incident.members;
  std::erase_if(members, [&](FailureRef member) { return state.failures[member].site != site; });
  const std::string called = "incident " + std::to_string(incident.id);
  if (members.empty()) {
    if (!state.in_graph(site)) state.graph().resolve(asset);  // explains an unknown or ambiguous name
    throw Error(sqlstate::invalid_value, called + " has no failure on " + in_quotes(asset), {},
                "epicenter.incident_members lists its failures.");
  }
  if (std::ranges::count(members, incident.root) > 0) {
    throw Error(sqlstate::invalid_value, in_quotes(asset) + " is the root of " + called, {},
                "Split off the members that do not belong with it.");
  }
  return members;
}

}  // namespace

std::optional<std::int64_t> split_failure(std::int64_t failure_id, const std::string& actor,
                                          const std::string& reason) {
  std::optional<std::int64_t> incident_id;
  settle([&](Live& live) {
    const FailureRef member = live.state.find_failure(failure_id);
    if (member == none) return;
    const grouping::Failure& failure = live.state.failures[member];
    if (!failure.open || failure.is_root || failure.pinned) return;
    live.state.actor = actor;
    incident_id = split(live.state, {member}, reason);
  });
  return incident_id;
}

void add_activity(std::int64_t incident_id, const std::string& actor, const std::string& action,
                  const std::string& detail) {
  settle([&](Live& live) {
    live.state.actor = actor;
    if (const IncidentRef incident = find_open(live.state, incident_id); incident != none) {
      live.state.note(incident, action, detail);
    }
  });
}

EPICENTER_FUNCTION(acknowledge)(pg::Call& call) {
  act_on_incident(call, [](State& state, IncidentRef incident) {
    auto& acknowledged_at = state.incidents[incident].acknowledged_at;
    if (!acknowledged_at) acknowledged_at = state.clock;
    state.note(incident, "acknowledged", {});
  });
}

EPICENTER_FUNCTION(assign)(pg::Call& call) {
  const auto given = call.arg<std::optional<std::string_view>>(1);
  const std::string owner = given ? checked_text(*given, "owner", names::max_name_bytes) : "";
  act_on_incident(call, [&](State& state, IncidentRef incident) {
    state.incidents[incident].assignee = owner;
    state.note(incident, "assigned",
               given ? "Assigned to " + one_line(owner) + "." : "Back with the root's owner.");
  });
}

EPICENTER_FUNCTION(comment)(pg::Call& call) {
  const std::string body = checked_text(call.text(1), "body", max_comment_bytes);
  act_on_incident(call, [&](State& state, IncidentRef incident) { state.note(incident, "commented", body); });
}

EPICENTER_FUNCTION(snooze)(pg::Call& call) {
  const auto duration = call.arg<Duration>(1);
  if (duration < Duration::zero()) {
    throw Error(sqlstate::invalid_value, "duration " + in_quotes(call.field(1).text()) + " is negative", {},
                "Use a length of time, or 0 to end a snooze.");
  }
  act_on_incident(call, [&](State& state, IncidentRef incident) {
    const bool ends = duration == Duration::zero();
    state.incidents[incident].snoozed_until = ends ? std::nullopt : std::optional{state.clock + duration};
    state.note(incident, "snoozed",
               ends ? "The snooze was ended." : "Until " + format_time(state.clock + duration) + ".");
  });
}

EPICENTER_FUNCTION(resolve)(pg::Call& call) {
  const std::string resolution = checked_resolution(call.text(1));
  act_on_incident(call, [&](State& state, IncidentRef incident) {
    grouping::resolve(state, incident, state.clock, resolution);
    state.note(incident, "resolved", "Resolved as " + resolution + ".");
  });
}

EPICENTER_FUNCTION(merge_incidents)(pg::Call& call) {
  const auto into_id = call.arg<std::int64_t>(1);
  act_on_incident(call, [&](State& state, IncidentRef loser) {
    const IncidentRef survivor = require_open(state, into_id);
    if (loser == survivor) {
      throw Error(sqlstate::invalid_value,
                  "incident " + std::to_string(state.incidents[loser].id) + " cannot be merged into itself");
    }
    grouping::merge_by_hand(state, loser, survivor);
    call.returns(state.incidents[survivor].id);
  });
}

EPICENTER_FUNCTION(split_incident)(pg::Call& call) {
  const std::string_view asset = call.text(1);
  act_on_incident(call, [&](State& state, IncidentRef incident) {
    const grouping::FailureRef root = state.incidents[incident].root;
    // Parting an incident from its suspected cause is withdrawing that.
    if (root != none && state.failures[root].inferred && state.failures[root].site == state.site_of(asset)) {
      inference::refuse_cause(state, incident);
      call.returns(state.incidents[incident].id);
    } else {
      call.returns(split(state, members_on(state, incident, asset), {}));
    }
  });
}

EPICENTER_FUNCTION(withdraw_cause)(pg::Call& call) {
  act_on_incident(call, [](State& state, IncidentRef ref) {
    const grouping::Incident& incident = state.incidents[ref];
    if (incident.root == none || !state.failures[incident.root].inferred) {
      throw Error(sqlstate::wrong_state,
                  "incident " + std::to_string(incident.id) + " has no suspected cause", {},
                  "To part a failure from a root that has an alert, use epicenter.split_incident().");
    }
    inference::refuse_cause(state, ref);
  });
}

// Open failures are found by the name that their alerts used, which after a rename may come to mean another
// asset.
EPICENTER_FUNCTION(rename_failures)(pg::Call& call) {
  const std::string_view old_name = call.text(0);
  const std::string_view new_name = call.text(1);
  settle([&](Live& live) {
    for (grouping::Failure& failure : live.state.failures) {
      if (!failure.open || (failure.asset != new_name && failure.asset != old_name)) continue;
      failure.reported_as = new_name;
      live.state.changed(failure);
    }
  });
}

}  // namespace epicenter::correlation
