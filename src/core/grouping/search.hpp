// Finds explainers above a failure, and roots below one, without walking parts of the graph that hold none.
#pragma once

#include <span>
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

  // For two failures in one component.
  bool explains(FailureRef cause, FailureRef effect);

  // The members of root groups that one of these failures may explain.
  std::vector<FailureRef> roots_below(std::span<const FailureRef> causes);

 private:
  // Failures are chained by site and by component, so that adding one allocates nothing.
  struct Links {
    FailureRef next_on_site = none;
    FailureRef next_in_component = none;
  };

  void spread(Site start, KindMask kinds, graph::Direction direction);
  void forget_former_roots();
  // Breadth first from `queue_`, within max_depth, over sites whose mask has one of `kinds`. After each
  // level, stops if `visit` has returned true.
  void walk(graph::Direction direction, KindMask kinds, FunctionRef<bool(Site, std::uint32_t)> visit);

  State& state_;
  Judge judge_;
  std::vector<Links> links_;
  std::vector<FailureRef> first_on_site_;
  std::vector<FailureRef> first_in_component_;
  // These may hold more kinds than are there now, never fewer.
  std::vector<KindMask> failing_above_;  // by site, its own included
  std::vector<KindMask> entering_;       // by component: failing strictly above it
  std::vector<KindMask> roots_below_;    // by site, its own included
  std::size_t steps_since_forgetting_ = 0;
  std::vector<Site> queue_;
  std::vector<std::uint32_t> visited_in_;
  std::uint32_t walk_number_ = 0;
};

}  // namespace epicenter::grouping
