#include "core/reports/why.hpp"

#include <algorithm>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/grouping/wording.hpp"
#include "core/reports/phrases.hpp"

namespace epicenter::reports {
namespace {

using grouping::Failure;
using grouping::name_of;
using grouping::none;
using grouping::Verdict;

// A failure on the asset or above it.
struct Nearby {
  const Failure* failure;
  std::uint32_t hops;
};

// Nearest first, then earliest.
std::vector<Nearby> failures_at_or_above(const grouping::State& state, const grouping::Search& search,
                                         grouping::Site site) {
  std::vector<graph::Reached> places{{site, 0}};
  if (state.in_graph(site)) {
    std::ranges::copy(state.graph().walk(site, graph::Direction::upstream), std::back_inserter(places));
  }
  std::vector<Nearby> found;
  for (const graph::Reached& place : places) {
    poll();
    for (const grouping::FailureRef ref : search.failures_on(place.asset)) {
      if (state.failures[ref].incident != none) found.push_back({&state.failures[ref], place.hops});
    }
  }
  std::ranges::sort(found, [](const Nearby& a, const Nearby& b) {
    return a.hops != b.hops ? a.hops < b.hops : grouping::earlier(*a.failure, *b.failure);
  });
  return found;
}

class Explanation {
 public:
  Explanation(const grouping::State& state, std::size_t max_listed)
      : state_(state), judge_(state.graph(), state.policy()), max_listed_(max_listed) {}

  void line(const std::string& text) { text_.append(text_.empty() ? "" : "\n").append(text); }
  const std::string& text() const { return text_; }

  void no_failure(std::string_view name, std::vector<Nearby> nearby) {
    line(one_line(name) + " has no open failure.");
    std::erase_if(nearby, [](const Nearby& near) { return !near.failure->firing; });
    list("It may be affected by:", nearby, [&](const Nearby& near) { return located(near) + "."; });
  }

  void failure(const Failure& effect, const std::vector<Nearby>& nearby) {
    if (!text_.empty()) line("");
    const grouping::Incident& incident = state_.incidents[effect.incident];
    line(standing(effect, incident));
    if (effect.inferred) return line("  It has no alert of its own, but " + incident.evidence + ".");

    std::vector<Nearby> explainers;
    std::vector<Nearby> other_causes;
    std::vector<Nearby> apart;
    for (const Nearby& near : nearby) {
      poll();
      const Failure& cause = *near.failure;
      const bool together = cause.incident == effect.incident;
      if (&cause == &effect || (cause.inferred && !together)) continue;
      if (cause.inferred || judge_.verdict(cause, effect, near.hops) == Verdict::explains) {
        (together ? explainers : other_causes).push_back(near);
      } else if (!together && cause.firing) {
        apart.push_back(near);
      }
    }
    placement(effect, incident, explainers, !other_causes.empty());
    list("Other causes:", other_causes, [&](const Nearby& near) {
      return located(near) + ": " + rule_between(state_.policy(), *near.failure, effect) + ".";
    });
    list("Not grouped with:", apart,
         [&](const Nearby& near) { return located(near) + ".\n      " + objection(near, effect) + "."; });
  }

 private:
  static std::string distance(std::uint32_t hops) {
    return hops == 0 ? "on the same asset" : count_of(hops, "hop") + " upstream";
  }

  std::string located(const Nearby& near) const {
    return name_of(*near.failure) + ", " + distance(near.hops) + (near.failure->firing ? "" : ", cleared") +
           ", in incident " + std::to_string(state_.incidents[near.failure->incident].id);
  }

  bool is_root(const Failure& failure) const {
    const grouping::FailureRef root = state_.incidents[failure.incident].root;
    return root != none && &state_.failures[root] == &failure;
  }

  std::string standing(const Failure& effect, const grouping::Incident& incident) const {
    const std::string subject = name_of(effect) + (effect.firing ? " is " : " has cleared, and is ");
    const std::string which = "incident " + std::to_string(incident.id);
    if (is_root(effect)) return subject + "the root cause of " + which + ".";
    if (incident.root == none) return subject + "in " + which + ".";
    return subject + "in " + which + ", whose root cause is " + name_of(state_.failures[incident.root]) + ".";
  }

  void placement(const Failure& effect, const grouping::Incident& incident,
                 const std::vector<Nearby>& explainers, bool other_causes) {
    if (effect.pinned) {
      line(effect.is_root && incident.split_from
               ? "  It was split from incident " + std::to_string(*incident.split_from) + ", and stays apart."
               : "  A merge or split put it here, and regrouping leaves it here.");
    }
    if (is_root(effect)) {
      if (!effect.placed) {
        line(
            "  Lineage has no single asset of this name, so it can group only with other checks on the same "
            "name.");
      } else if (!explainers.empty()) {
        line("  It and " + name_of(*explainers.front().failure) + " explain each other, and it comes first.");
      } else if (!other_causes) {
        line("  No failure upstream explains it.");
      }
    } else if (!explainers.empty()) {
      explained_by(most_telling(effect, explainers), effect);
    }
    if (effect.pinned || (!explainers.empty() && !other_causes) || (is_root(effect) && !other_causes)) return;
    line(explainers.empty()
             ? "  The next sweep will look at its place again."
             : "  It has several causes, and stays with the one that was nearest when it was placed.");
  }

  // Two checks on one table can explain each other, which tells nobody where the trouble came from.
  Nearby most_telling(const Failure& effect, const std::vector<Nearby>& explainers) const {
    return std::ranges::min(explainers, {}, [&](const Nearby& near) {
      const bool circular = state_.component(near.failure->site) == state_.component(effect.site);
      return std::pair{near.failure->inferred, circular && !is_root(*near.failure)};
    });
  }

  void explained_by(const Nearby& near, const Failure& effect) {
    const Failure& cause = *near.failure;
    line("  Explained by: " + name_of(cause) + ", " + distance(near.hops) +
         (cause.firing ? "" : ", since cleared"));
    if (near.hops > 0) line("  Path: " + path(cause.site, effect.site));
    line("  Rule: " + rule_between(state_.policy(), cause, effect));
  }

  std::string path(graph::AssetId from, graph::AssetId to) const {
    constexpr std::size_t at_each_end = 6;
    const std::vector<graph::AssetId> assets = state_.graph().path(from, to);
    std::string text;
    for (std::size_t i = 0; i < assets.size(); ++i) {
      if (i == at_each_end && assets.size() > 2 * at_each_end + 1) {
        text += " -> (" + number(assets.size() - 2 * at_each_end) + " more)";
        i = assets.size() - at_each_end;
      }
      text.append(i > 0 ? " -> " : "").append(brief_name(state_.graph().name(assets[i])));
    }
    return text;
  }

  std::string objection(const Nearby& near, const Failure& effect) {
    const Failure& cause = *near.failure;
    const grouping::Policy& policy = state_.policy();
    switch (judge_.verdict(cause, effect, near.hops)) {
      case Verdict::kind:
        return "Wrong kind: no rule lets " + kind_in_rules(policy, cause) + " cause " +
               kind_in_rules(policy, effect) + (near.hops == 0 ? " on the same asset" : " downstream");
      case Verdict::column:
        return "Another column: " + brief(cause.column) + (near.hops == 0 ? " is not " : " does not feed ") +
               brief(effect.column);
      case Verdict::depth:
        return "Too far: max_depth is " + std::to_string(policy.max_depth.value_or(0));
      case Verdict::effect_too_early:
        return "Wrong time: it began " + format_duration(cause.first_seen - effect.first_seen) +
               " after this failure, and promotion_window is " +
               format_duration(policy.promotion_window.value_or(Duration{}));
      case Verdict::cause_too_old:
        return "Wrong time: it last fired " + format_duration(effect.first_seen - cause.last_fired.at) +
               " before this failure began, and recency_window is " +
               format_duration(policy.recency_window.value_or(Duration{}));
      case Verdict::explains:
        break;
    }
    return {};
  }

  void list(const char* heading, const std::vector<Nearby>& items,
            FunctionRef<std::string(const Nearby&)> describe) {
    if (items.empty()) return;
    line(std::string{"  "} + heading);
    const std::size_t shown = std::min(items.size(), max_listed_);
    for (std::size_t i = 0; i < shown; ++i) line("    " + describe(items[i]));
    if (shown < items.size())
      line("    and " + number(items.size() - shown) + " more; raise max_listed to see them.");
  }

  const grouping::State& state_;
  grouping::Judge judge_;
  std::size_t max_listed_;
  std::string text_;
};

}  // namespace

std::string why(const grouping::State& state, const grouping::Search& search, grouping::Site site,
                std::string_view name, std::size_t max_listed, Remarks remarks) {
  const std::vector<Nearby> nearby = failures_at_or_above(state, search, site);
  Explanation explanation{state, max_listed};
  if (nearby.empty() || nearby.front().hops > 0) explanation.no_failure(name, nearby);
  for (std::size_t i = 0; i < nearby.size() && nearby[i].hops == 0; ++i) {
    explanation.failure(*nearby[i].failure, nearby);
    for (const std::string& remark : remarks(*nearby[i].failure)) explanation.line("  " + remark);
  }
  return explanation.text();
}

}  // namespace epicenter::reports
