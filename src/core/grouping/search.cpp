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
    links_.push_back({std::exchange(first_on_site_[site], added),
                      std::exchange(first_in_component_[state_.component(site)], added)});
  }
  for (const FailureRef ref : state_.doubts.unindexed) {
    const Failure& failure = state_.failures[ref];
    spread(failure.site, mask_of(failure.kind_id), Direction::downstream);
    if (failure.is_root) spread(failure.site, mask_of(failure.kind_id), Direction::upstream);
  }
  state_.doubts.unindexed.clear();
}

// It stops where the kind is known already, so each edge is crossed once for each kind.
void Search::spread(Site start, KindMask kinds, Direction direction) {
  const bool down = direction == Direction::downstream;
  std::vector<KindMask>& masks = down ? failing_above_ : roots_below_;
  if ((masks[start] & kinds) != 0) return;
  masks[start] |= kinds;
  if (!state_.in_graph(start)) return;
  queue_.assign(1, start);
  while (!queue_.empty()) {
    const Site site = queue_.back();
    queue_.pop_back();
    const std::uint32_t component = state_.component(site);
    for (const Site next : state_.graph().neighbours(site, direction)) {
      poll();
      if (down && state_.component(next) != component) entering_[state_.component(next)] |= kinds;
      if ((masks[next] & kinds) != 0) continue;
      masks[next] |= kinds;
      queue_.push_back(next);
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

void Search::walk(Direction direction, KindMask kinds, FunctionRef<bool(Site, std::uint32_t)> visit) {
  if (++walk_number_ == 0) {
    std::ranges::fill(visited_in_, 0);
    walk_number_ = 1;
  }
  const auto seen = [&](Site site) { return std::exchange(visited_in_[site], walk_number_) == walk_number_; };
  std::erase_if(queue_, seen);
  const std::vector<KindMask>& masks = direction == Direction::upstream ? failing_above_ : roots_below_;
  std::size_t level = 0;
  for (std::uint32_t hops = 0; level < queue_.size(); ++hops) {
    const std::size_t level_end = queue_.size();
    bool done = hops == state_.policy().max_depth;
    for (std::size_t i = level; i < level_end; ++i) done = visit(queue_[i], hops) || done;
    if (done) return;
    for (; level < level_end; ++level) {
      if (!state_.in_graph(queue_[level])) continue;
      for (const Site next : state_.graph().neighbours(queue_[level], direction)) {
        poll();
        if ((masks[next] & kinds) != 0 && !seen(next)) queue_.push_back(next);
      }
    }
  }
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
  return (entering_[state_.component(effect.site)] & state_.policy().rules.causes_of(effect.kind_id)) != 0;
}

FailureRef Search::nearest_explainer(FailureRef effect_ref, FunctionRef<bool(const Failure&)> eligible) {
  const Failure& effect = state_.failures[effect_ref];
  FailureRef best = none;
  const auto better = [&](const Failure& cause) {
    return best == none || state_.older(cause.incident, state_.failures[best].incident);
  };
  queue_.assign(1, effect.site);
  walk(Direction::upstream, state_.policy().rules.causes_of(effect.kind_id),
       [&](Site site, std::uint32_t hops) {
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
    queue_.assign(1, effect.site);
    walk(Direction::upstream, mask_of(cause.kind_id), [&](Site site, std::uint32_t hops) {
      if (site == cause.site) distance = hops;
      return site == cause.site;
    });
  }
  return distance && judge_.verdict(cause, effect, *distance) == Verdict::explains;
}

std::vector<FailureRef> Search::roots_below(std::span<const FailureRef> causes) {
  // Former roots lure walks down for nothing. Clear them out once that has cost more than doing so.
  if (steps_since_forgetting_ > state_.site_count()) forget_former_roots();
  KindMask kinds = 0;
  queue_.clear();
  for (const FailureRef cause : causes) {
    kinds |= state_.policy().rules.effects_of(state_.failures[cause].kind_id);
    queue_.push_back(state_.failures[cause].site);
  }
  constexpr std::size_t few = 16;
  const auto suspect = [&](const Failure& root) {
    if (causes.size() > few) return (mask_of(root.kind_id) & kinds) != 0;
    return std::ranges::any_of(
        causes, [&](FailureRef cause) { return judge_.plausible(state_.failures[cause], root); });
  };
  std::vector<FailureRef> roots;
  walk(Direction::downstream, kinds, [&](Site site, std::uint32_t /*hops*/) {
    for (FailureRef ref = first_on_site_[site]; ref != none; ref = links_[ref].next_on_site) {
      const Failure& failure = state_.failures[ref];
      if (failure.open && failure.is_root && suspect(failure)) roots.push_back(ref);
    }
    return false;
  });
  steps_since_forgetting_ += queue_.size();
  return roots;
}

}  // namespace epicenter::grouping
