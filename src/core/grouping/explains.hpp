// When one failure explains another.
#pragma once

#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "core/graph/graph.hpp"
#include "core/grouping/model.hpp"

namespace epicenter::grouping {

// The first condition that fails, if any does.
enum class Verdict : std::uint8_t {
  explains,
  kind,
  column,
  depth,
  effect_too_early,  // it began over promotion_window before the cause
  cause_too_old,     // it began over recency_window after the cause last fired
};

class Judge {
 public:
  Judge(const graph::Graph& graph, const Policy& policy) : graph_(graph), policy_(policy) {}

  // `hops` is the length of the shortest path from the cause's asset down to the effect's.
  // Calls in a row about one effect share their walk of the column lineage.
  Verdict verdict(const Failure& cause, const Failure& effect, std::uint32_t hops);

  // False if the cause explains the effect from no place at all. It walks nothing.
  bool plausible(const Failure& cause, const Failure& effect) const;

 private:
  using Column = std::pair<Site, std::string_view>;

  Link link(const Failure& cause, const Failure& effect) const;
  Verdict timing(const Failure& cause, const Failure& effect) const;
  bool column_feeds(const Failure& cause, const Failure& effect);

  const graph::Graph& graph_;
  const Policy& policy_;

  // The columns found so far above the last effect's, and those not yet walked from.
  Site traced_site_ = none;
  std::string traced_column_;
  std::set<Column> feeding_;
  std::deque<Column> frontier_;
};

}  // namespace epicenter::grouping
