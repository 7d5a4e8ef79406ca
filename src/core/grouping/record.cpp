#include "core/grouping/record.hpp"

#include "core/grouping/wording.hpp"
#include "core/names/names.hpp"

namespace epicenter::grouping {
namespace {

using alerts::Alert;
using alerts::Moment;

Check& add_check(State& state, const std::string& key, Site site, Check check) {
  check.asset = state.site_name(site);
  check.placed = state.in_graph(site);
  check.storage.changed = true;
  return state.checks.emplace(key, std::move(check)).first->second;
}

bool passed_after(const Check* check, Moment moment) {
  return check != nullptr && check->passed && *check->passed > moment;
}

void apply_pass(State& state, Failure& failure, Moment pass) {
  if (pass < failure.last_fired || (!failure.firing && failure.cleared_at <= pass.at)) return;
  failure.firing = false;
  failure.cleared_at = pass.at;
  state.changed(failure);
}

std::string key_of(const State& state, Site site, const Alert& alert) {
  const std::string column = alert.column.empty() ? std::string{} : names::column_key(alert.column);
  std::string key = State::check_key(site, alert.monitor, alert.kind, column);
  if (alert.firing || !alert.kind.empty() || state.open_failure(key) != none) return key;
  // A pass need not give the kind, though that is what the monitor was named for.
  std::string as_kind = State::check_key(site, alert.monitor, alert.monitor, column);
  const FailureRef failure = state.open_failure(as_kind);
  return failure != none && state.failures[failure].monitor == alert.monitor ? as_kind : key;
}

// One alert, with what is known of its check.
class Recorder {
 public:
  Recorder(State& state, const Alert& alert)
      : state_(state),
        alert_(alert),
        site_(state.site_of(alert.asset)),
        key_(key_of(state, site_, alert)),
        check_(alert.firing && alert.moment.at > state.stored_passes_until ? state.loaded_check(key_)
                                                                           : state.find_check(site_, key_)),
        failure_(state.open_failure(key_)) {}

  FailureRef record() {
    const FailureRef linked = alert_.firing ? record_firing() : record_pass();
    if (linked != none) state_.failures[linked].new_alerts.push_back(alert_.moment.alert_id);
    return linked;
  }

 private:
  FailureRef record_pass() {
    if (check_ == nullptr) {
      check_ = &add_check(state_, key_, site_,
                          {.id = alert_.moment.alert_id,
                           .monitor = std::string{alert_.monitor},
                           .column = std::string{alert_.column},
                           .kind = alert_.kind.empty() && failure_ != none ? state_.failures[failure_].kind
                                                                           : std::string{alert_.kind}});
    }
    if (!passed_after(check_, alert_.moment)) {
      check_->passed = alert_.moment;
      if (check_->known_error_until && !predates_last_failure()) check_->known_error_until.reset();
      check_->storage.changed = true;
    }
    if (failure_ == none) return none;
    // A check that goes on passing adds nothing to the incident's story.
    const bool was_firing = state_.failures[failure_].firing;
    apply_pass(state_, state_.failures[failure_], alert_.moment);
    return was_firing ? failure_ : none;
  }

  // Whether the check fired after this alert, in its last resolved incident.
  bool predates_last_failure() {
    const FailureRef closed = check_->last_failure_id ? closed_failure(*check_->last_failure_id) : none;
    return closed != none && alert_.moment < state_.failures[closed].last_fired;
  }

  FailureRef record_firing() {
    if (const FailureRef closed = count_in_resolved_incident(); closed != none) return closed;
    if (failure_ != none) {
      repeat();
      return failure_;
    }
    if (check_ != nullptr && check_->known_error_until >= alert_.moment.at) return none;
    return begin_failure();
  }

  // A late alert from a spell that is over and resolved opens nothing.
  FailureRef count_in_resolved_incident() {
    const Time at = alert_.moment.at;
    if (!passed_after(check_, alert_.moment) || !check_->last_failure_id || at > check_->resolved_at)
      return none;
    if (failure_ != none && at >= state_.failures[failure_].first_seen) return none;
    const FailureRef closed = closed_failure(*check_->last_failure_id);
    if (closed == none) return none;
    Failure& failure = state_.failures[closed];
    Incident& incident = state_.incidents[failure.incident];
    ++failure.occurrences;
    failure.first_seen = std::min(failure.first_seen, at);
    failure.last_fired = std::max(failure.last_fired, alert_.moment);
    ++incident.figures.alert_count;
    incident.figures.last_alert_at = std::max(incident.figures.last_alert_at, std::optional{at});
    failure.storage.changed = incident.storage.changed = true;
    return closed;
  }

  FailureRef closed_failure(std::int64_t id) {
    if (const FailureRef loaded = state_.find_failure(id); loaded != none) return loaded;
    auto stored = state_.history().closed_failure(id);
    if (!stored) return none;
    IncidentRef incident = state_.find_incident(stored->second.id);
    if (incident == none) incident = state_.add_incident(std::move(stored->second));
    const FailureRef failure = state_.add_failure(std::move(stored->first), site_);
    state_.attach(failure, incident);
    return failure;
  }

  FailureRef begin_failure() {
    Failure failure{.id = alert_.moment.alert_id,
                    .monitor = std::string{alert_.monitor},
                    .column = alert_.column.empty() ? std::string{} : names::column_display(alert_.column),
                    .kind = std::string{alert_.kind},
                    .first_seen = alert_.moment.at,
                    .occurrences = 1,
                    .joined_at = state_.clock};
    take_as_latest(failure);
    const FailureRef added = state_.add_failure(std::move(failure), site_);
    state_.doubts.unsure.push_back(added);
    state_.doubts.stronger.push_back(added);
    return added;
  }

  void repeat() {
    Failure& failure = state_.failures[failure_];
    ++failure.occurrences;
    if (alert_.moment.at < failure.first_seen) {
      failure.first_seen = alert_.moment.at;
      state_.doubts.unsure.push_back(failure_);
      state_.doubts.stronger.push_back(failure_);
    }
    if (alert_.moment > failure.last_fired) {
      const auto recency = state_.policy().recency_window;
      if (recency && failure.last_fired.at + *recency < state_.latest_first_seen) {
        state_.doubts.stronger.push_back(failure_);
      }
      const std::optional<Time> cleared_at = failure.cleared_at;
      // Getting worse is as much news to its owner as joining.
      if (alert_.severity > failure.severity) failure.joined_at = state_.clock;
      take_as_latest(failure);
      if (cleared_at && failure.firing) notice_relapse(failure, alert_.moment.at - *cleared_at);
      // A monitor that is the kind cannot change it, though it may spell it another way.
      if (failure.kind != alert_.kind && failure.monitor != failure.kind && !alert_.kind.empty()) {
        change_kind(failure);
      }
    }
    state_.changed(failure);
  }

  void take_as_latest(Failure& failure) const {
    failure.reported_as = alert_.asset;
    failure.severity = alert_.severity;
    failure.last_fired = alert_.moment;
    failure.expires_at = alert_.expires_at;
    failure.firing = !passed_after(check_, alert_.moment);
    if (failure.firing) {
      failure.cleared_at.reset();
    } else if (failure.cleared_at < alert_.moment.at) {
      failure.cleared_at = check_->passed->at;
    }
  }

  // After more than a flap, this is news to the people on the incident.
  void notice_relapse(Failure& failure, Duration clear_for) {
    if (failure.incident == none || clear_for <= state_.policy().flap_window.value_or(Duration::zero()))
      return;
    failure.joined_at = state_.clock;
    state_.note(failure.incident, "relapsed",
                name_of(failure) + " fired again after " + format_duration(clear_for) + ".");
  }

  void change_kind(Failure& failure) {
    failure.kind = alert_.kind;
    failure.kind_id = state_.policy().rules.id_of(alert_.kind);
    Doubts& doubts = state_.doubts;
    for (auto* list : {&doubts.unsure, &doubts.stronger, &doubts.unindexed}) list->push_back(failure_);
    if (failure.incident != none) doubts.shaken.push_back(failure.incident);
  }

  State& state_;
  const Alert& alert_;
  Site site_;
  std::string key_;
  Check* check_;
  FailureRef failure_;
};

bool is_incidents_root(const State& state, FailureRef failure) {
  const IncidentRef incident = state.failures[failure].incident;
  return incident != none && state.incidents[incident].root == failure;
}

// Puts a failure where a person had put its twin.
void take_pinned_place(State& state, FailureRef kept, FailureRef twin) {
  if (is_incidents_root(state, kept))
    state.absorb(state.failures[twin].incident, state.failures[kept].incident);
  const IncidentRef home = state.failures[twin].incident;
  state.move(kept, home);
  state.failures[kept].pinned = true;
  if (is_incidents_root(state, twin)) state.set_root(home, kept);
  state.mark_root(kept, state.failures[twin].is_root || is_incidents_root(state, kept));
}

void fold(State& state, FailureRef kept_ref, FailureRef twin_ref) {
  Failure& kept = state.failures[kept_ref];
  const Failure& twin = state.failures[twin_ref];
  kept.occurrences += twin.occurrences;
  kept.first_seen = std::min(kept.first_seen, twin.first_seen);
  if (twin.last_fired > kept.last_fired) {
    const auto latest = [](auto& failure) {
      return std::tie(failure.last_fired, failure.reported_as, failure.severity, failure.firing,
                      failure.cleared_at, failure.expires_at);
    };
    latest(kept) = latest(twin);
  }
  state.changed(kept);
  if (twin.pinned && !kept.pinned) {
    take_pinned_place(state, kept_ref, twin_ref);
  } else if (is_incidents_root(state, twin_ref)) {
    if (kept.incident == none) state.move(kept_ref, twin.incident);
    state.absorb(kept.incident, twin.incident);
  }
  state.remove_failure(twin_ref, kept_ref);
}

}  // namespace

FailureRef record(State& state, const Alert& alert) { return Recorder{state, alert}.record(); }

void record_findably(State& state, const Alert& alert) {
  if (const FailureRef linked = record(state, alert); linked != none)
    state.name_failure(alert.moment.alert_id, linked);
}

Check& check_of(State& state, const Failure& failure) {
  const std::string key = State::check_key(failure);
  if (Check* check = state.find_check(failure.site, key)) return *check;
  return add_check(
      state, key, failure.site,
      {.id = failure.id, .monitor = failure.monitor, .column = failure.column, .kind = failure.kind});
}

void reconcile_names(State& state) {
  for (const auto& [kept, twin] : state.take_twins()) fold(state, kept, twin);
  for (Failure& failure : state.failures) {
    if (!failure.open || !failure.firing || failure.inferred) continue;
    const Check* check = state.find_check(failure.site, State::check_key(failure));
    if (check != nullptr && check->passed) apply_pass(state, failure, *check->passed);
  }
}

}  // namespace epicenter::grouping
