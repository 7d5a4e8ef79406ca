// The parts of lineage_gaps that need the graph.
#include <algorithm>

#include "core/base/text.hpp"
#include "core/grouping/wording.hpp"
#include "core/inference/nearest_names.hpp"
#include "core/inference/reach.hpp"
#include "incidents/live.hpp"
#include "lineage/cache.hpp"
#include "pg/call.hpp"
#include "pg/sql.hpp"
#include "settings/settings.hpp"

namespace epicenter::reports {
namespace {

using grouping::Failure;
using grouping::FailureRef;
using grouping::none;
using grouping::State;

const settings::Definition far_reach{
    {.name = "far_reach",
     .type = settings::Type::integer,
     .default_value = "10",
     .description = "How many assets one must feed for lineage_gaps to ask that it has a check and an owner.",
     .can_be_off = true,
     .minimum = 1}};

// Counting further takes quadratic time.
constexpr std::int64_t most_reach_counted = 1000;
constexpr std::size_t nearest_listed = 3;

// Enough for a search: the incidents keep their positions, so the failures still point at them.
void copy_open_failures(const State& from, State& to) {
  for (const grouping::Incident& incident : from.incidents) to.add_incident({.id = incident.id});
  for (const Failure& failure : from.failures) {
    if (failure.open && failure.placed && failure.incident != none) to.add_failure(failure, failure.site);
  }
}

}  // namespace

EPICENTER_FUNCTION(misplaced_names)(pg::Call& call) {
  const auto graph = lineage::current_graph();
  const names::Directory& directory = graph->directory();
  std::optional<inference::NearestNames> nearest;
  pg::Rows rows{call};
  for (const pg::Row& row : pg::query("SELECT * FROM epicenter_internal.unplaced_name")) {
    const std::string_view name = row[0].text();
    const std::vector<graph::AssetId> meanings = directory.candidates(name);
    if (meanings.size() == 1) continue;
    const std::string last = " Last reported at " + format_time(row.get<Time>(1)) + ".";
    if (!meanings.empty()) {
      rows.add("ambiguous_name", name, "It matches " + directory.in_words(meanings) + "." + last);
      continue;
    }
    if (!nearest) nearest.emplace(*graph);
    const std::vector<graph::AssetId> alike = nearest->to(name, nearest_listed);
    rows.add("unknown_name", name,
             "No asset has this name" +
                 (alike.empty() ? ", or one like it" : ". Nearest: " + directory.in_words(alike)) + "." +
                 last);
  }
}

EPICENTER_FUNCTION(depth_splits)(pg::Call& call) {
  pg::Rows rows{call};
  incidents::with_live([&](const incidents::Live& live) {
    grouping::Policy unlimited = live.state.policy();
    const graph::Depth limit = std::exchange(unlimited.max_depth, std::nullopt);
    if (!limit) return;
    State state{lineage::current_graph(), std::move(unlimited), live.state.history()};
    copy_open_failures(live.state, state);
    grouping::Search search{state};
    search.catch_up();
    std::vector<bool> listed(state.incidents.size());
    for (FailureRef ref = 0; ref < state.failures.size(); ++ref) {
      const Failure& root = state.failures[ref];
      if (!root.is_root || root.pinned || listed[root.incident]) continue;
      const FailureRef found = search.nearest_explainer(
          ref, [&](const Failure& other) { return other.incident != root.incident; });
      if (found == none) continue;
      const Failure& cause = state.failures[found];
      const std::int64_t hops = std::ssize(state.graph().path(cause.site, root.site)) - 1;
      if (hops <= *limit) continue;
      listed[root.incident] = true;
      rows.add(root.asset, "Incident " + std::to_string(state.incidents[root.incident].id) +
                               " would join incident " + std::to_string(state.incidents[cause.incident].id) +
                               ", but " + grouping::name_of(cause) + " is " + count_of(hops, "hop") +
                               " upstream and max_depth is " + std::to_string(*limit) + ".");
    }
  });
}

EPICENTER_FUNCTION(far_reaching_assets)(pg::Call& call) {
  pg::Rows rows{call};
  const auto least = far_reach.integer();
  if (!least) return;
  const auto graph = lineage::current_graph();
  const auto most =
      static_cast<std::uint32_t>(std::max(most_reach_counted, std::min<std::int64_t>(*least, none)));
  const std::vector<std::uint32_t> reach = inference::reach_of_assets(*graph, most);
  for (graph::AssetId asset = 0; asset < graph->size(); ++asset) {
    if (reach[asset] < *least) continue;
    rows.add(graph->name(asset), std::int64_t{reach[asset]}, !graph->owner(asset).empty(),
             (reach[asset] == most ? "It feeds at least " : "It feeds ") + count_of(reach[asset], "asset"));
  }
}

}  // namespace epicenter::reports
