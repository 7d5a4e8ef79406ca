#include "core/grouping/search.hpp"

#include <algorithm>

#include "core/base/cancel.hpp"

namespace epicenter::grouping {

using graph::Direction;

void Search::catch_up() {
  const std::size_t sites = state_.site_count();
  for (auto* firsts : {&first_on_site_, &first_in_component_}) firsts->resize(sites, none);
  for (auto* zeros : {&failing_above_, &entering_, &roots_below_, &visited_in_}) zeros->resize(sites);
  for (FailureRef added = links_.size(); added < state_.failures.size(); ++added) {
    const Site site = state_.failures[added].site;
    ++failures_by_column_[state_.failures[added].column_key];
    links_.push_back({std::exchange(first_on_site_[site], added),
                      std::exchange(first_in_component_[state_.component(site)], added)});
  }
  for (const FailureRef ref : state_.doubts.unindexed) {
    const Failure& failure = state_.failures[ref];
    if (failure.column_key.empty()) failing_with_no_column_ |= mask_of(failure.kind_id);
    spread(failure.site, mask_of(failure.kind_id), Direction::downstream);
    if (failure.is_root) spread(failure.site, mask_of(failure.kind_id), Direction::upstream);
  }
  if (!state_.doubts.unindexed.empty()) shortcuts_.clear();
  state_.doubts.unindexed.clear();
}

// It stops where the kind is known already, so each edge is crossed once for each kind.
void Search::spread(Site start, KindMask kinds, Direction direction) {
  const bool down = direction == Direction::downstream;
  std::vector<KindMask>& masks = down ? failing_above_ : roots_below_;
  if ((masks[start] & kinds) != 0) return;
  masks[start] |= kinds;
  if (!state_.in_graph(start)) return;
  level_.assign(1, start);
  while (!level_.empty()) {
    const Site site = level_.back();
    level_.pop_back();
    const std::uint32_t component = state_.component(site);
    for (const Site next : state_.graph().neighbours(site, direction)) {
      poll();
      if (down && state_.component(next) != component) entering_[state_.component(next)] |= kinds;
      if ((masks[next] & kinds) != 0) continue;
      masks[next] |= kinds;
      level_.push_back(next);
    }
  }
}

void Search::forget_former_roots() {
  std::ranges::fill(roots_below_, 0);
  for (const Failure& failure : state_.failures) {
    if (failure.open && failure.is_root) spread(failure.site, mask_of(failure.kind_id), Direction::upstream);
  }
  steps_since_forgetting_ = 0;
}

void Search::next_level(Direction direction, KindMask kinds) {
  const std::vector<KindMask>& masks = direction == Direction::upstream ? failing_above_ : roots_below_;
  next_level_.clear();
  for (const Site site : level_) {
    if (!state_.in_graph(site)) continue;
    for (const Site next : state_.graph().neighbours(site, direction)) {
      poll();
      if ((masks[next] & kinds) != 0 && first_visit(next)) next_level_.push_back(next);
    }
  }
  level_.swap(next_level_);
}

// The readers of one asset would each repeat the walk above it, so the first leaves a shortcut.
void Search::skip_healthy_levels(KindMask kinds, std::uint32_t& hops) {
  const auto healthy = [&](Site site) { return first_on_site_[site] == none; };
  if (!healthy(level_.front())) return;
  const auto [entry, added] = shortcuts_.try_emplace({level_.front(), kinds});
  Shortcut& shortcut = entry->second;
  if (added) {
    for (; !level_.empty() && std::ranges::all_of(level_, healthy); ++shortcut.hops)
      next_level(Direction::upstream, kinds);
    shortcut.sites = level_;
  } else {
    level_ = shortcut.sites;
    for (const Site site : level_) first_visit(site);
  }
  hops += shortcut.hops;
}

void Search::walk(Direction direction, KindMask kinds, FunctionRef<bool(Site, std::uint32_t)> visit) {
  if (++walk_number_ == 0) {
    std::ranges::fill(visited_in_, 0);
    walk_number_ = 1;
  }
  std::erase_if(level_, [&](Site site) { return !first_visit(site); });
  const Site start = level_.empty() ? none : level_.front();
  const std::uint32_t max_depth = state_.policy().max_depth.value_or(none);
  for (std::uint32_t hops = 0; !level_.empty() && hops <= max_depth;) {
    bool done = false;
    for (const Site site : level_) done = visit(site, hops) || done;
    if (done || hops == max_depth) return;
    next_level(direction, kinds);
    if (++hops == 1 && direction == Direction::upstream && level_.size() == 1 &&
        state_.component(level_.front()) != state_.component(start)) {
      skip_healthy_levels(kinds, hops);
    }
  }
}

KindMask Search::possible_causes(const Failure& effect) const {
  const Rules& rules = state_.policy().rules;
  const bool alone_on_its_column = !effect.column_key.empty() && !state_.graph().has_column_edges() &&
                                   failures_by_column_.at(effect.column_key) == 1;
  if (!alone_on_its_column) return rules.causes_of(effect.kind_id);
  return rules.outright_causes_of(effect.kind_id) |
         (rules.causes_of(effect.kind_id) & failing_with_no_column_);
}

std::vector<FailureRef> Search::failures_on(Site site) const {
  std::vector<FailureRef> found;
  for (FailureRef ref = first_on_site_[site]; ref != none; ref = links_[ref].next_on_site) {
    if (state_.failures[ref].open) found.push_back(ref);
  }
  return found;
}

std::vector<FailureRef> Search::failures_in(std::uint32_t component) const {
  std::vector<FailureRef> found;
  for (FailureRef ref = first_in_component_[component]; ref != none; ref = links_[ref].next_in_component) {
    if (state_.failures[ref].open) found.push_back(ref);
  }
  return found;
}

bool Search::may_be_explained_from_above(const Failure& effect) const {
  return (entering_[state_.component(effect.site)] & possible_causes(effect)) != 0;
}

FailureRef Search::nearest_explainer(FailureRef effect_ref, FunctionRef<bool(const Failure&)> eligible) {
  const Failure& effect = state_.failures[effect_ref];
  FailureRef best = none;
  const auto better = [&](const Failure& cause) {
    return best == none || state_.older(cause.incident, state_.failures[best].incident);
  };
  level_.assign(1, effect.site);
  walk(Direction::upstream, possible_causes(effect), [&](Site site, std::uint32_t hops) {
    for (FailureRef ref = first_on_site_[site]; ref != none; ref = links_[ref].next_on_site) {
      poll();
      const Failure& cause = state_.failures[ref];
      if (ref != effect_ref && cause.open && eligible(cause) && better(cause) &&
          judge_.verdict(cause, effect, hops) == Verdict::explains) {
        best = ref;
      }
    }
    return best != none;
  });
  return best;
}

bool Search::explains(FailureRef cause_ref, FailureRef effect_ref) {
  poll();
  const Failure& cause = state_.failures[cause_ref];
  const Failure& effect = state_.failures[effect_ref];
  if (!judge_.plausible(cause, effect)) return false;
  // In a component every asset is below every other, so the distance matters only under a limit.
  std::optional<std::uint32_t> distance = cause.site == effect.site ? 0 : 1;
  if (distance > 0U && state_.policy().max_depth) {
    distance.reset();
    level_.assign(1, effect.site);
    walk(Direction::upstream, mask_of(cause.kind_id), [&](Site site, std::uint32_t hops) {
      if (site == cause.site) distance = hops;
      return site == cause.site;
    });
  }
  return distance && judge_.verdict(cause, effect, *distance) == Verdict::explains;
}

bool Search::related(FailureRef a, FailureRef b) const {
  poll();
  return judge_.plausible(state_.failures[a], state_.failures[b]) ||
         judge_.plausible(state_.failures[b], state_.failures[a]);
}

std::vector<FailureRef> Search::roots_below(std::span<const FailureRef> causes) {
  // Former roots lure walks down for nothing. Clear them out once that has cost more than doing so.
  if (steps_since_forgetting_ > state_.site_count()) forget_former_roots();
  KindMask kinds = 0;
  level_.clear();
  for (const FailureRef cause : causes) {
    kinds |= state_.policy().rules.effects_of(state_.failures[cause].kind_id);
    level_.push_back(state_.failures[cause].site);
  }
  constexpr std::size_t few = 16;
  const auto suspect = [&](const Failure& root) {
    if (causes.size() > few) return (mask_of(root.kind_id) & kinds) != 0;
    return std::ranges::any_of(
        causes, [&](FailureRef cause) { return judge_.plausible(state_.failures[cause], root); });
  };
  std::vector<FailureRef> roots;
  walk(Direction::downstream, kinds, [&](Site site, std::uint32_t /*hops*/) {
    ++steps_since_forgetting_;
    for (FailureRef ref = first_on_site_[site]; ref != none; ref = links_[ref].next_on_site) {
      const Failure& failure = state_.failures[ref];
      if (failure.open && failure.is_root && suspect(failure)) roots.push_back(ref);
    }
    return false;
  });
  return roots;
}

}  // namespace epicenter::grouping
