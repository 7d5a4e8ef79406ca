#include "core/inference/causes.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/base/text.hpp"
#include "core/grouping/ending.hpp"
#include "core/grouping/regroup.hpp"
#include "core/grouping/wording.hpp"
#include "core/inference/evidence.hpp"
#include "core/inference/suspects.hpp"
#include "core/inference/symptoms.hpp"

namespace epicenter::inference {
namespace {

using grouping::Failure;
using grouping::FailureRef;
using grouping::IncidentRef;
using grouping::none;
using grouping::State;

// A cause gets its monitor once grouping has given it symptoms. One that goes before then is not news.
bool is_announced(const Failure& cause) { return !cause.monitor.empty(); }

std::vector<FailureRef> open_causes(const State& state) {
  std::vector<FailureRef> causes;
  for (FailureRef ref = 0; ref < state.failures.size(); ++ref) {
    if (state.failures[ref].open && state.failures[ref].inferred) causes.push_back(ref);
  }
  return causes;
}

// The failure that an incident follows when its suspected root goes: the earliest that is still firing, so
// that the people on the incident stay with something broken.
FailureRef heir_of(const State& state, FailureRef cause) {
  std::vector<FailureRef> members = state.incidents[state.failures[cause].incident].members;
  std::erase(members, cause);
  const auto heir = std::ranges::min_element(members, [&](FailureRef a, FailureRef b) {
    const Failure& one = state.failures[a];
    const Failure& other = state.failures[b];
    if (one.pinned != other.pinned) return other.pinned;
    return one.firing != other.firing ? one.firing : earlier(one, other);
  });
  return heir != members.end() ? *heir : none;
}

// Regrouping then splits the incident up, or joins it to a better cause.
void withdraw(State& state, FailureRef cause, const std::string& reason) {
  const IncidentRef ref = state.failures[cause].incident;
  if (is_announced(state.failures[cause])) {
    state.note(ref, "withdrawn",
               one_line(state.failures[cause].asset) + " is no longer suspected" + reason + ".");
  }
  const FailureRef heir = heir_of(state, cause);
  if (heir != none && state.incidents[ref].root == cause) {
    state.set_root(ref, heir);
    state.mark_root(heir, true);
  }
  state.remove_failure(cause, none);
  if (heir != none) return;
  state.incidents[ref].open = false;
  if (state.incidents[ref].id == 0) return;
  grouping::resolve(state, ref, state.clock, grouping::auto_resolution);
  state.note(ref, "resolved", "Closed by the system, since its failures have all left for other incidents.");
}

class Update {
 public:
  Update(State& state, grouping::Search& search, const Options& options)
      : state_(state), search_(search), options_(options), passes_(state, options.stored_passes) {}

  void run() {
    const std::vector<FailureRef> causes = open_causes(state_);
    if (!options_.enabled && causes.empty()) return;
    symptoms_ = find_symptoms(state_, search_);
    if (symptoms_.size() < 2 && causes.empty()) return;
    sort_symptoms();
    std::vector<Suspect> chosen = options_.enabled ? choose(causes) : std::vector<Suspect>{};

    std::unordered_map<graph::AssetId, Time> wanted;
    for (const Suspect& suspect : chosen) wanted.emplace(suspect.asset, suspect.began);
    for (const FailureRef cause : causes) {
      if (!has_grounds(cause) || wanted.erase(state_.failures[cause].site) == 0)
        withdraw(state_, cause, why_not(cause));
    }
    for (const Suspect& suspect : chosen) {
      if (wanted.contains(suspect.asset)) add(suspect);
    }
    settle_in();
  }

 private:
  const Failure& at(FailureRef failure) const { return state_.failures[failure]; }

  void sort_symptoms() {
    covered_.clear();
    for (const Symptom& symptom : symptoms_) {
      const FailureRef root = state_.incidents[at(symptom.failure).incident].root;
      if (at(root).inferred) covered_[root].push_back(symptom);
    }
  }

  // Empty for a cause that is not its incident's root.
  const std::vector<Symptom>& covered(FailureRef cause) { return covered_[cause]; }

  bool has_grounds(FailureRef cause) { return at(cause).placed && covered(cause).size() >= 2; }

  bool has_passed(FailureRef cause) {
    return std::ranges::any_of(covered(cause), [](const Symptom& symptom) { return !symptom.cleared_at; }) &&
           passes_.on(at(cause).site).sound >= at(cause).first_seen;
  }

  std::vector<Suspect> choose(const std::vector<FailureRef>& causes) {
    Time latest = Time::min();
    for (const Symptom& symptom : symptoms_) latest = std::max(latest, symptom.began);
    const auto last_pass = [&](graph::AssetId asset) { return passes_.on(asset); };
    Scene scene{.graph = state_.graph(),
                .symptoms = symptoms_,
                .failing = failing_assets(state_, latest),
                .window = options_.window,
                .max_depth = state_.policy().max_depth,
                .last_pass = last_pass};
    for (const FailureRef cause : causes) {
      if (!has_grounds(cause) || has_passed(cause)) continue;
      // Once tables recover, passes show that the fault is fixed, not that it was never there.
      if (std::ranges::any_of(covered(cause),
                              [](const Symptom& symptom) { return symptom.cleared_at.has_value(); })) {
        scene.fixed.push_back({at(cause).site, at(cause).first_seen});
      } else {
        scene.standing.push_back(at(cause).site);
      }
    }
    std::vector<Suspect> chosen = choose_suspects(scene);
    // A greedy choice can prefer b while a stands, and a while b does. So a change must survive being made.
    std::vector<graph::AssetId> assets;
    for (const Suspect& suspect : chosen) assets.push_back(suspect.asset);
    std::ranges::sort(assets);
    std::ranges::sort(scene.standing);
    if (assets.empty() || std::ranges::includes(assets, scene.standing)) return chosen;
    scene.standing = std::move(assets);
    return choose_suspects(scene);
  }

  std::string why_not(FailureRef cause) {
    if (!options_.enabled) return ": infer_causes is off";
    if (at(cause).pinned) return ": its incident was merged into this one";
    const FailureRef real =
        search_.nearest_explainer(cause, [](const Failure& other) { return !other.inferred; });
    if (real != none) return ": " + grouping::name_of(at(real)) + " explains its failures";
    if (!has_grounds(cause)) return ": fewer than two failures below it are left unexplained";
    if (has_passed(cause)) return ": a check on it has passed";
    return ": the evidence no longer points to it";
  }

  void add(const Suspect& suspect) {
    const FailureRef cause =
        state_.add_failure({.id = options_.next_id(),
                            .reported_as = std::string{state_.graph().name(suspect.asset)},
                            .kind = std::string{cause_kind},
                            .firing = true,
                            .inferred = true,
                            .first_seen = suspect.began,
                            .last_fired = {state_.latest_first_seen, 0},
                            .joined_at = state_.clock},
                           suspect.asset);
    doubt(cause);
  }

  void doubt(FailureRef cause) {
    state_.doubts.unsure.push_back(cause);
    state_.doubts.stronger.push_back(cause);
  }

  // Grouping decides which symptoms a cause gets, and may leave it too few.
  void settle_in() {
    for (bool changed = true; changed;) {
      grouping::regroup(state_, search_);
      sort_symptoms();
      changed = false;
      for (const FailureRef cause : open_causes(state_)) {
        if (has_grounds(cause)) continue;
        withdraw(state_, cause, why_not(cause));
        changed = true;
      }
    }
    for (const FailureRef cause : open_causes(state_)) keep_in_step(cause);
    grouping::regroup(state_, search_);
  }

  // When the last symptom cleared. But a few that go on firing long after most have cleared are broken in
  // their own right, and must be handed over.
  std::optional<Time> cleared_at(std::span<const Symptom> symptoms, Time last_fired) const {
    std::vector<Time> clears;
    for (const Symptom& symptom : symptoms) {
      if (symptom.cleared_at) clears.push_back(*symptom.cleared_at);
    }
    std::ranges::sort(clears);
    if (clears.size() == symptoms.size()) return clears.back();
    const auto grace = state_.policy().recovery_grace;
    const std::size_t half = symptoms.size() / 2;
    if (grace && clears.size() > half && clears[half] + *grace < last_fired) return clears[half];
    return std::nullopt;
  }

  void keep_in_step(FailureRef ref) {
    const std::vector<Symptom>& symptoms = covered(ref);
    Failure& cause = state_.failures[ref];
    const Time last_fired = std::ranges::max(symptoms, {}, &Symptom::last_fired).last_fired.at;
    const std::optional<Time> cleared = cleared_at(symptoms, last_fired);
    if (last_fired != cause.last_fired.at || cleared != cause.cleared_at) {
      const auto recency = state_.policy().recency_window;
      if (recency && cause.last_fired.at + *recency < state_.latest_first_seen) doubt(ref);
      cause.last_fired.at = last_fired;
      cause.cleared_at = cleared;
      cause.firing = !cleared;
      state_.changed(cause);
    }

    grouping::Incident& incident = state_.incidents[cause.incident];
    std::string evidence = describe_evidence(state_.graph(), cause.site, symptoms, options_.window);
    if (incident.evidence != evidence) {
      incident.evidence = std::move(evidence);
      State::changed(incident);
    }
    if (!is_announced(cause)) {
      cause.monitor = cause_kind;
      state_.note(cause.incident, "inferred",
                  one_line(cause.asset) + " is the suspected cause: " + incident.evidence + ".");
    }
  }

  State& state_;
  grouping::Search& search_;
  const Options& options_;
  Passes passes_;
  std::vector<Symptom> symptoms_;
  std::unordered_map<FailureRef, std::vector<Symptom>> covered_;
};

}  // namespace

void update_causes(State& state, grouping::Search& search, const Options& options) {
  Update{state, search, options}.run();
}

void withdraw_stranded_causes(State& state) {
  for (const FailureRef ref : open_causes(state)) {
    const Failure& cause = state.failures[ref];
    std::unordered_set<grouping::Site> members;
    for (const FailureRef member : state.incidents[cause.incident].members) {
      members.insert(state.failures[member].site);
    }
    const auto below =
        cause.placed ? state.graph().walk(cause.site, graph::Direction::downstream, state.policy().max_depth)
                     : std::vector<graph::Reached>{};
    if (std::ranges::count_if(below, [&](const auto& reached) { return members.contains(reached.asset); }) <
        2) {
      withdraw(state, ref, ": it is no longer above these failures");
    }
  }
}

void refuse_cause(State& state, IncidentRef incident) {
  for (const FailureRef member : state.incidents[incident].members) {
    state.failures[member].inference_refused = true;
    state.changed(state.failures[member]);
  }
  withdraw(state, state.incidents[incident].root, {});
}

}  // namespace epicenter::inference
