#include "core/advisor/briefing.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/grouping/wording.hpp"
#include "core/reports/phrases.hpp"

namespace epicenter::advisor {
namespace {

using grouping::FailureRef;
using grouping::none;

Failure facts_of(const grouping::Failure& failure) {
  return {.id = failure.id,
          .alert_id = failure.inferred ? 0 : failure.last_fired.alert_id,
          .asset = failure.asset,
          .column = failure.column,
          .monitor = failure.monitor,
          .kind = failure.kind,
          .severity = std::string{alerts::severity_name(failure.severity)},
          .first_seen = failure.first_seen};
}

// Another kind than the root's counts as much as 15 hops or 15 hours; each doubling of either adds one.
double doubt(const grouping::Failure& member, const grouping::Failure& root) {
  const std::chrono::duration<double, std::ratio<3600>> apart = member.first_seen - root.first_seen;
  return (member.kind != root.kind ? 4 : 0) + std::log2(1.0 + member.hops.value_or(0)) +
         std::log2(1 + std::abs(apart.count()));
}

// The members that are `wanted`, lowest `rank` first.
template <typename Wanted, typename Rank>
std::vector<FailureRef> pick(const grouping::State& state, grouping::IncidentRef incident,
                             std::size_t at_most, Wanted wanted, Rank rank) {
  std::vector<std::tuple<std::invoke_result_t<Rank, const grouping::Failure&>, std::int64_t, FailureRef>>
      ranked;
  for (const FailureRef ref : state.incidents[incident].members) {
    const grouping::Failure& member = state.failures[ref];
    if (ref != state.incidents[incident].root && !member.inferred && wanted(member)) {
      ranked.emplace_back(rank(member), member.id, ref);
    }
  }
  std::ranges::sort(ranked);
  std::vector<FailureRef> picked;
  for (std::size_t i = 0; i < std::min(at_most, ranked.size()); ++i) picked.push_back(std::get<2>(ranked[i]));
  return picked;
}

Member member_of(const grouping::State& state, grouping::Search& search, FailureRef ref) {
  const grouping::Failure& effect = state.failures[ref];
  Member member{facts_of(effect)};
  const FailureRef explainer = search.nearest_explainer(
      ref, [&](const grouping::Failure& cause) { return cause.incident == effect.incident; });
  if (explainer == none) return member;
  const grouping::Failure& cause = state.failures[explainer];
  member.explained_by = grouping::name_of(cause);
  member.rule = reports::rule_between(state.policy(), cause, effect);
  if (cause.site != effect.site) {
    for (const graph::AssetId step : state.graph().path(cause.site, effect.site)) {
      member.path.emplace_back(state.graph().name(step));
    }
  }
  return member;
}

}  // namespace

Incident outline(const grouping::State& state, grouping::IncidentRef incident) {
  const grouping::Incident& whole = state.incidents[incident];
  const grouping::Failure& root = state.failures[whole.root];
  Incident facts{facts_of(root), root.inferred, whole.figures.failing_assets, whole.figures.downstream_count};
  if (root.inferred) facts.root.message = whole.evidence;
  return facts;
}

std::vector<Member> doubtful_members(const grouping::State& state, grouping::Search& search,
                                     grouping::IncidentRef incident,
                                     const std::unordered_set<std::int64_t>& judged, std::size_t at_most) {
  const grouping::Failure& root = state.failures[state.incidents[incident].root];
  const auto open_to_doubt = [&](const grouping::Failure& member) {
    return member.firing && !member.is_root && !member.pinned && !judged.contains(member.id);
  };
  const auto rank = [&](const grouping::Failure& member) { return -doubt(member, root); };
  search.catch_up();
  std::vector<Member> members;
  for (const FailureRef ref : pick(state, incident, at_most, open_to_doubt, rank)) {
    members.push_back(member_of(state, search, ref));
  }
  return members;
}

std::vector<Failure> telling_failures(const grouping::State& state, grouping::IncidentRef incident,
                                      std::size_t at_most) {
  const auto firing = [](const grouping::Failure& member) { return member.firing; };
  const auto rank = [](const grouping::Failure& member) {
    return std::tuple{!member.is_root, -static_cast<int>(member.severity), member.hops};
  };
  std::vector<Failure> failures;
  for (const FailureRef ref : pick(state, incident, at_most, firing, rank)) {
    failures.push_back(facts_of(state.failures[ref]));
  }
  return failures;
}

}  // namespace epicenter::advisor
