#include "core/inference/account.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/cancel.hpp"

namespace epicenter::inference {

using graph::AssetId;
using graph::Direction;
using grouping::none;

Account::Account(const Scene& scene)
    : scene_(scene),
      graph_(scene.graph),
      weight_(fault_weight(graph_.size())),
      marks_(graph_.size()),
      fault_on_(graph_.size(), none),
      visited_in_(graph_.size()) {
  std::vector<AssetId> firing;
  std::vector<AssetId> refused;
  for (const Symptom& symptom : scene.symptoms) {
    if (symptom.refused) refused.push_back(symptom.asset);
    if (symptom.refused || symptom.cleared_at) continue;
    firing.push_back(symptom.asset);
    fault_on_[symptom.asset] = faults_.size();
    faults_.push_back({symptom.asset, symptom.asset, symptom.began, {.symptoms = 1}});
  }
  mark_graph(firing, refused);
}

void Account::mark_graph(const std::vector<AssetId>& firing, const std::vector<AssetId>& refused) {
  for (const AssetId asset : scene_.standing) marks_[asset].standing = true;
  for (const auto& reached : graph_.walk(refused, Direction::upstream)) marks_[reached.asset].barred = true;
  for (const AssetId asset : scene_.failing) marks_[asset].affected = true;
  for (const auto& reached : graph_.walk(scene_.failing, Direction::downstream, scene_.max_depth)) {
    marks_[reached.asset].affected = true;
  }
  for (const AssetId asset : firing) marks_[asset].above = marks_[asset].affected = true;

  // A counting sort, by falling component.
  std::vector<std::uint32_t> places(graph_.size() + 1);
  const auto place = [&](AssetId asset) -> std::uint32_t& {
    return places[graph_.size() - 1 - graph_.component(asset)];
  };
  std::vector<AssetId> found;
  for (const auto& reached : graph_.walk(firing, Direction::upstream, scene_.max_depth)) {
    Marks& marks = marks_[reached.asset];
    marks.above = true;
    // A seed is a file in the project, which never goes stale.
    if (marks.standing || (!marks.affected && !marks.barred && graph_.type(reached.asset) != "seed")) {
      found.push_back(reached.asset);
      ++place(reached.asset);
    }
  }
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  candidates_.resize(found.size());
  for (const AssetId asset : found) candidates_[place(asset)++] = asset;
}

bool Account::is_connector(AssetId asset) const {
  return graph_.type(asset) == "connector" || graph_.name(asset).starts_with("connector.");
}

double Account::credit(AssetId asset) const {
  return (is_connector(asset) ? connector_credit : 0) + (marks_[asset].standing ? standing_credit : 0);
}

// Like a date dimension, it is only joined to other inputs, or is loaded from nowhere.
bool Account::is_merely_shared(AssetId asset, const Case& grounds) const {
  const auto has_other_input = [&](AssetId child) {
    return !marks_[child].above || graph_.parents(child).size() > 1;
  };
  return !is_connector(asset) && ((grounds.outages < 2 && graph_.parents(asset).empty()) ||
                                  std::ranges::all_of(graph_.children(asset), has_other_input));
}

void Account::begin_walk(AssetId top) {
  visited_in_[top] = ++visit_;
  queue_.assign(1, {top, 0});
}

std::span<const AssetId> Account::cross(AssetId asset) {
  poll();
  const std::span<const AssetId> children = graph_.children(asset);
  steps_ += 1 + children.size();
  return children;
}

std::optional<Fault> Account::estimate(AssetId candidate, std::size_t most_steps) {
  return make_case(candidate, std::nullopt, steps_ + most_steps);
}

Fault Account::weigh(AssetId candidate, std::optional<Time> since) {
  return make_case(candidate, since, unlimited).value();
}

std::optional<Fault> Account::make_case(AssetId candidate, std::optional<Time> since, std::size_t last_step) {
  Fault suspect{.asset = candidate, .grounds = {.credit = credit(candidate)}, .suspected = true};
  Case& grounds = suspect.grounds;
  begin_walk(candidate);
  reach_faults(grounds, since, last_step);
  if (steps_ > last_step) return std::nullopt;
  count_faults(suspect);
  for (const AssetId branch : branches_) {
    if (grounds.is_hopeless(weight_)) break;
    count_branch(grounds, branch, since);
  }
  if (since && grounds.faults > 0 && scene_.last_pass(suspect.witness).sound != Time::min()) {
    grounds.doubt -= grounds.unknown * (unknown_doubt - unwatched_doubt);
  }
  grounds.needs_three = grounds.faults == 2 && is_merely_shared(candidate, grounds);
  return suspect;
}

// Follows the ways that lead to faults, and leaves the other branches for later.
void Account::reach_faults(Case& grounds, std::optional<Time> since, std::size_t last_step) {
  branches_.clear();
  reached_.clear();
  for (std::size_t next = 0; next < queue_.size() && steps_ <= last_step; ++next) {
    const auto [asset, hops] = queue_[next];
    if (hops == scene_.max_depth) break;
    for (const AssetId child : cross(asset)) {
      const Marks marks = marks_[child];
      if ((marks.affected && !marks.above) || !first_visit(child)) continue;
      if (fault_on_[child] != none) reached_.push_back({child, hops + 1});
      if (marks.taken) continue;
      if (marks.healthy) {
        grounds.doubt += most_branch_doubt;
      } else if (!marks.above) {
        branches_.push_back(child);
      } else if (marks.affected || count_silence(grounds, child, since)) {
        queue_.push_back({child, hops + 1});
      }
    }
  }
}

// Counts those of the faults reached that began together.
void Account::count_faults(Fault& suspect) {
  times_.clear();
  std::erase_if(reached_, [&](const graph::Reached& reached) {
    const Fault& fault = faults_[fault_on_[reached.asset]];
    const bool counts =
        fault.needed && (!scene_.max_depth || reached.hops + fault.depth <= *scene_.max_depth);
    if (counts) times_.push_back(fault.began);
    return !counts;
  });
  if (reached_.empty()) return;
  const Stretch together = busiest_stretch(times_, scene_.window);
  suspect.began = together.first;
  for (const graph::Reached& reached : reached_) {
    const Fault& fault = faults_[fault_on_[reached.asset]];
    if (!together.holds(fault.began)) continue;
    if (fault.began == together.first) suspect.witness = fault.witness;
    ++suspect.grounds.faults;
    suspect.grounds.outages += fault.suspected ? 1 : 0;
    suspect.grounds.symptoms += fault.grounds.symptoms;
    suspect.depth = std::max(suspect.depth, reached.hops + fault.depth);
  }
}

void Account::count_branch(Case& grounds, AssetId top, std::optional<Time> since) {
  const double limit = grounds.doubt + most_branch_doubt;
  queue_.assign(1, {top, 0});
  for (std::size_t next = 0; next < queue_.size() && grounds.doubt < limit; ++next) {
    if (!count_silence(grounds, queue_[next].asset, since)) continue;
    for (const AssetId child : cross(queue_[next].asset)) {
      const Marks marks = marks_[child];
      if (!marks.affected && !marks.taken && first_visit(child)) queue_.push_back({child, 0});
    }
  }
}

// Adds an asset that has not failed to the case. False if it is known to be fresh.
bool Account::count_silence(Case& grounds, AssetId asset, std::optional<Time> since) const {
  const LastPass passed = since ? scene_.last_pass(asset) : LastPass{};
  const bool fresh = since && passed.fresh >= *since;
  grounds.not_failing += passed.fresh != Time::min() ? 1 : 0;
  grounds.unknown += passed.sound == Time::min() ? 1 : 0;
  grounds.doubt += fresh ? weight_ : passed.sound != Time::min() ? silent_doubt : unknown_doubt;
  return !fresh;
}

void Account::walk_below(AssetId top, FunctionRef<bool(AssetId)> enter) {
  begin_walk(top);
  for (std::size_t next = 0; next < queue_.size() && queue_[next].hops != scene_.max_depth; ++next) {
    const auto [asset, hops] = queue_[next];
    for (const AssetId child : cross(asset)) {
      if (first_visit(child) && enter(child)) queue_.push_back({child, hops + 1});
    }
  }
}

// Like any failure, a suspect takes in all that is below it.
void Account::choose(const Fault& suspect) {
  walk_below(suspect.asset, [&](AssetId asset) {
    if (fault_on_[asset] != none) faults_[fault_on_[asset]].needed = false;
    Marks& marks = marks_[asset];
    const bool enter = !marks.taken && (marks.above || !marks.affected);
    marks.taken = true;
    return enter;
  });
  marks_[suspect.asset].taken = marks_[suspect.asset].above = true;
  fault_on_[suspect.asset] = faults_.size();
  faults_.push_back(suspect);
}

}  // namespace epicenter::inference
