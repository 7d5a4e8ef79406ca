// Finds explainers above a failure, and roots below one, without walking parts of the graph that hold none.
#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/grouping/explains.hpp"
#include "core/grouping/state.hpp"

namespace epicenter::grouping {

// Lives as long as its state, and follows it through catch_up().
class Search {
 public:
  explicit Search(State& state) : state_(state), judge_(state.graph(), state.policy()) {}

  // Takes in the state's unindexed failures.
  void catch_up();

  // The open failures on one asset, and on the assets of one strong component.
  std::vector<FailureRef> failures_on(Site site) const;
  std::vector<FailureRef> failures_in(std::uint32_t component) const;

  // Whether a failure of a kind that could cause this one lies above its component.
  bool may_be_explained_from_above(const Failure& effect) const;

  // Among the failures that explain this one and are `eligible`: the nearest, then the one in the oldest
  // incident. Eligible failures must have an incident.
  FailureRef nearest_explainer(FailureRef effect, FunctionRef<bool(const Failure&)> eligible);

  // For two failures in one component. The second is quick, and true at least when either explains the other.
  bool explains(FailureRef cause, FailureRef effect);
  bool related(FailureRef a, FailureRef b) const;

  // The members of root groups that one of these failures may explain.
  std::vector<FailureRef> roots_below(std::span<const FailureRef> causes);

 private:
  // Failures are chained by site and by component, so that adding one allocates nothing.
  struct Links {
    FailureRef next_on_site = none;
    FailureRef next_in_component = none;
  };

  // The level at which a walk up from a site first meets a failure.
  struct Shortcut {
    std::uint32_t hops;
    std::vector<Site> sites;
  };

  KindMask possible_causes(const Failure& effect) const;
  void skip_healthy_levels(KindMask kinds, std::uint32_t& hops);
  void spread(Site start, KindMask kinds, graph::Direction direction);
  void forget_former_roots();
  // Breadth first from `level_`, within max_depth, over sites whose mask has one of `kinds`. It may pass
  // over sites with no failure. After each level, it stops if `visit` has returned true.
  void walk(graph::Direction direction, KindMask kinds, FunctionRef<bool(Site, std::uint32_t)> visit);
  void next_level(graph::Direction direction, KindMask kinds);
  bool first_visit(Site site) { return std::exchange(visited_in_[site], walk_number_) != walk_number_; }

  State& state_;
  Judge judge_;
  std::vector<Links> links_;
  std::vector<FailureRef> first_on_site_;
  std::vector<FailureRef> first_in_component_;
  // These may hold more kinds than are there now, never fewer.
  std::vector<KindMask> failing_above_;  // by site, its own included
  std::vector<KindMask> entering_;       // by component: failing strictly above it
  std::vector<KindMask> roots_below_;    // by site, its own included
  std::unordered_map<std::string, std::uint32_t> failures_by_column_;
  KindMask failing_with_no_column_ = 0;
  std::size_t steps_since_forgetting_ = 0;
  std::map<std::pair<Site, KindMask>, Shortcut> shortcuts_;
  std::vector<Site> level_;
  std::vector<Site> next_level_;
  std::vector<std::uint32_t> visited_in_;
  std::uint32_t walk_number_ = 0;
};

}  // namespace epicenter::grouping
