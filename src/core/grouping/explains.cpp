#include "core/grouping/explains.hpp"

#include "core/base/cancel.hpp"

namespace epicenter::grouping {

// The rule's link, with the column condition dropped unless both failures name one.
Link Judge::link(const Failure& cause, const Failure& effect) const {
  const Link link = policy_.rules.link(cause.kind_id, effect.kind_id, cause.site == effect.site);
  const bool columns = !cause.column_key.empty() && !effect.column_key.empty();
  return link == Link::by_column && !columns ? Link::always : link;
}

Verdict Judge::timing(const Failure& cause, const Failure& effect) const {
  if (policy_.promotion_window && effect.first_seen < cause.first_seen - *policy_.promotion_window) {
    return Verdict::effect_too_early;
  }
  if (policy_.recency_window && effect.first_seen > cause.last_fired.at + *policy_.recency_window) {
    return Verdict::cause_too_old;
  }
  return Verdict::explains;
}

Verdict Judge::verdict(const Failure& cause, const Failure& effect, std::uint32_t hops) {
  const Link allowed = link(cause, effect);
  if (allowed == Link::none) return Verdict::kind;
  if (policy_.max_depth && hops > *policy_.max_depth) return Verdict::depth;
  if (const Verdict time = timing(cause, effect); time != Verdict::explains) return time;
  return allowed == Link::always || column_feeds(cause, effect) ? Verdict::explains : Verdict::column;
}

bool Judge::plausible(const Failure& cause, const Failure& effect) const {
  const Link allowed = link(cause, effect);
  if (allowed == Link::none || timing(cause, effect) != Verdict::explains) return false;
  return allowed == Link::always || cause.column_key == effect.column_key ||
         (graph_.has_column_edges() && cause.site != effect.site);
}

bool Judge::column_feeds(const Failure& cause, const Failure& effect) {
  if (cause.site == effect.site || !graph_.has_column_edges()) return cause.column_key == effect.column_key;
  if (traced_site_ != effect.site || traced_column_ != effect.column_key) {
    traced_site_ = effect.site;
    traced_column_ = effect.column_key;
    feeding_ = {{traced_site_, traced_column_}};
    frontier_.assign(feeding_.begin(), feeding_.end());
  }
  const Column wanted{cause.site, cause.column_key};
  std::vector<std::string_view> sources;
  while (!frontier_.empty() && !feeding_.contains(wanted)) {
    const auto [site, column] = frontier_.front();
    frontier_.pop_front();
    for (const graph::AssetId parent : graph_.parents(site)) {
      poll();
      sources.clear();
      graph_.source_columns(parent, site, column, sources);
      for (const std::string_view source : sources) {
        if (feeding_.emplace(parent, source).second) frontier_.emplace_back(parent, source);
      }
    }
  }
  return feeding_.contains(wanted);
}

}  // namespace epicenter::grouping
