#include "core/grouping/figures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/base/text.hpp"
#include "core/grouping/wording.hpp"

namespace epicenter::grouping {
namespace {

// Who and what lies below a root.
struct Spread {
  std::int32_t assets = 0;
  double weight = 1;
  std::vector<std::string> owners;  // those with most assets first
  std::size_t owner_count = 0;
};

std::vector<std::string> most_affected(const std::map<std::string_view, int>& assets_of_owner) {
  std::vector<std::pair<std::string_view, int>> owners{assets_of_owner.begin(), assets_of_owner.end()};
  std::ranges::stable_sort(owners, std::greater{}, [](const auto& owner) { return owner.second; });
  owners.resize(std::min<std::size_t>(owners.size(), 4));
  std::vector<std::string> names;
  names.reserve(owners.size());
  for (const auto& owner : owners) names.push_back(one_line(shorten(owner.first, 100)));
  return names;
}

Spread spread_of(const graph::Graph& graph, graph::AssetId root, std::span<const graph::Reached> below) {
  Spread spread{.assets = static_cast<std::int32_t>(below.size()), .weight = impact_weight(graph, root)};
  std::map<std::string_view, int> assets_of_owner;
  // Neighbours are mostly alike, so take them a run at a time.
  while (!below.empty()) {
    const graph::AssetId first = below.front().asset;
    const auto unlike = [&](graph::Reached next) { return !graph.alike(first, next.asset); };
    const int run = static_cast<int>(std::ranges::find_if(below, unlike) - below.begin());
    spread.weight += run * impact_weight(graph, first);
    if (!graph.owner(first).empty()) assets_of_owner[graph.owner(first)] += run;
    below = below.subspan(run);
  }
  spread.owners = most_affected(assets_of_owner);
  spread.owner_count = assets_of_owner.size();
  return spread;
}

// `below` is nearest first. A member that a person merged in may not be in it.
void set_hops(State& state, const Incident& incident, std::span<const graph::Reached> below) {
  std::unordered_map<Site, std::optional<std::uint32_t>> hops{{state.failures[incident.root].site, 0}};
  for (const FailureRef member : incident.members) hops.try_emplace(state.failures[member].site);
  for (std::size_t missing = hops.size() - 1; missing > 0 && !below.empty(); below = below.subspan(1)) {
    const auto member = hops.find(below.front().asset);
    if (member == hops.end()) continue;
    member->second = below.front().hops;
    --missing;
  }
  for (const FailureRef member : incident.members) {
    Failure& failure = state.failures[member];
    const auto distance = hops[failure.site];
    if (std::exchange(failure.hops, distance) != distance) failure.storage.changed = true;
  }
}

Spread survey(State& state, const Incident& incident) {
  const Site root = state.failures[incident.root].site;
  if (!state.in_graph(root)) {
    set_hops(state, incident, {});
    return {};
  }
  const std::vector<graph::Reached> below = state.graph().walk(root, graph::Direction::downstream);
  set_hops(state, incident, below);
  return spread_of(state.graph(), root, below);
}

void count_members(const State& state, const Incident& incident, Figures& figures) {
  std::vector<Site> failing;
  std::optional<alerts::Severity> worst_firing;
  for (const FailureRef member : incident.members) {
    const Failure& failure = state.failures[member];
    if (failure.inferred) continue;
    figures.alert_count += failure.occurrences;
    figures.last_alert_at = std::max(figures.last_alert_at, std::optional{failure.last_fired.at});
    figures.severity = std::max(figures.severity, failure.severity);
    if (!failure.firing) continue;
    failing.push_back(failure.site);
    worst_firing = std::max(worst_firing, std::optional{failure.severity});
  }
  figures.severity = worst_firing.value_or(figures.severity);
  std::ranges::sort(failing);
  figures.failing_assets =
      static_cast<std::int32_t>(std::unique(failing.begin(), failing.end()) - failing.begin());
}

std::string describe(const Incident& incident, const Failure& root, const Figures& figures,
                     const Spread& spread) {
  std::string text = figures.title + (root.inferred ? " of failures that began at " : ", first seen at ") +
                     format_time(root.first_seen) + ".";
  const auto others = static_cast<std::int64_t>(incident.members.size()) - 1;
  if (root.inferred) {
    text += " It has no alert of its own, but " + incident.evidence + ".";
  } else if (!root.placed) {
    return text + " Lineage has no single asset of this name, so what it affects is not known.";
  } else if (others > 0) {
    text += " It is the likely cause of " + count_of(others, "other failure") + ".";
  } else {
    text += " No failure upstream explains it.";
  }
  if (spread.assets == 0) return text + " Nothing reads from it.";
  text += " It feeds " + count_of(spread.assets, "asset");
  if (!spread.owners.empty()) text += ", which affects " + list_in_words(spread.owners, spread.owner_count);
  return text + ".";
}

}  // namespace

void refresh_figures(State& state, IncidentRef ref) {
  Incident& incident = state.incidents[ref];
  if (!std::exchange(incident.figures_stale, false) || incident.id == 0) return;
  // An incident whose root is gone keeps the name that it had.
  const Figures& old = incident.figures;
  Figures figures{old.root_failure_id, old.root_asset, old.root_kind, old.root_inferred, {}, old.title};
  count_members(state, incident, figures);
  if (incident.members.empty()) figures.severity = old.severity;
  if (incident.root != none) {
    const Failure& root = state.failures[incident.root];
    figures.root_failure_id = root.id;
    figures.root_asset = root.asset;
    figures.root_kind = root.kind;
    figures.root_inferred = root.inferred;
    figures.title = symptom_of(root);
    if (incident.members.empty()) figures.severity = root.severity;
  }
  if (incident.merged_into) {
    figures.description = "Merged into incident " + std::to_string(*incident.merged_into) + ".";
  } else if (incident.root != none) {
    const Spread spread = survey(state, incident);
    figures.downstream_count = spread.assets;
    figures.impact_score = impact_score(spread.weight);
    figures.description = describe(incident, state.failures[incident.root], figures, spread);
    figures.recovering_since = root_cleared_at(state, incident);
  }
  if (figures == old) return;
  if (incident.storage.stored && !incident.settled_figures) incident.settled_figures = old;
  incident.figures = std::move(figures);
  incident.storage.changed = true;
}

void refresh_figures(State& state) {
  for (IncidentRef incident = 0; incident < state.incidents.size(); ++incident)
    refresh_figures(state, incident);
}

std::optional<Time> root_cleared_at(const State& state, const Incident& incident) {
  std::optional<Time> cleared_at;
  for (const FailureRef member : incident.members) {
    const Failure& failure = state.failures[member];
    if (!failure.is_root) continue;
    if (failure.firing) return std::nullopt;
    cleared_at = std::max(cleared_at, failure.cleared_at);
  }
  return cleared_at;
}

std::string_view status_of(const Incident& incident) {
  if (incident.merged_into) return "merged";
  if (incident.resolved_at) return "resolved";
  if (incident.figures.recovering_since) return "recovering";
  return incident.acknowledged_at ? "acknowledged" : "open";
}

std::vector<Note> notes_on_figures(const State& state) {
  std::vector<Note> notes;
  for (IncidentRef ref = 0; ref < state.incidents.size(); ++ref) {
    const Incident& incident = state.incidents[ref];
    if (!incident.open || !incident.storage.changed) continue;
    const auto add = [&](const char* action, std::string detail) {
      notes.push_back({ref, state.clock, system_actor, action, std::move(detail)});
    };
    const Figures& now = incident.figures;
    const auto& settled = incident.settled_figures;
    if (incident.storage.stored && !settled) continue;
    if (settled && settled->severity != now.severity && now.failing_assets > 0) {
      add("severity", std::string{alerts::severity_name(now.severity)} + ", from " +
                          std::string{alerts::severity_name(settled->severity)} + ".");
    }
    const bool was_recovering = settled && settled->recovering_since;
    if (now.recovering_since && !was_recovering) add("recovering", "The root has cleared.");
    if (!now.recovering_since && was_recovering) add("relapsed", "The root is firing again.");
  }
  return notes;
}

double impact_weight(const graph::Graph& graph, graph::AssetId asset) {
  // People and models read these directly.
  static constexpr std::array<std::string_view, 7> consumers{
      "dashboard", "report", "ml_feature", "ml_model", "ml", "application", "notebook"};
  const std::string_view criticality = graph.criticality(asset);
  const double weight = criticality == "normal"     ? 1
                        : criticality == "critical" ? 10
                        : criticality == "high"     ? 3
                                                    : 0.5;
  return std::ranges::find(consumers, graph.type(asset)) != consumers.end() ? 3 * weight : weight;
}

int impact_score(double weight) {
  return static_cast<int>(std::lround(100 * (1 - std::pow(1 + weight, -0.25))));
}

}  // namespace epicenter::grouping
