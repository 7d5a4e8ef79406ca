// The view suggested_edges.
#include "core/inference/missing_edges.hpp"
#include "incidents/policy.hpp"
#include "lineage/cache.hpp"
#include "pg/call.hpp"
#include "pg/sql.hpp"

namespace epicenter::reports {

EPICENTER_FUNCTION(missing_edges)(pg::Call& call) {
  const auto graph = lineage::current_graph();
  const grouping::Rules rules = incidents::current_policy().rules;
  std::vector<inference::Onset> onsets;
  for (const pg::Row& row : pg::query(R"(SELECT asset, kind, first_seen, is_root OR pinned, coalesce(hops, 0)
                                         FROM epicenter_internal.live_failure ORDER BY first_seen DESC LIMIT 500000)")) {
    // Lineage may have learnt or lost the name since.
    if (const auto asset = graph->find(row[0].text())) {
      onsets.push_back({*asset, rules.id_of(row[1].text()), row.get<Time>(2), row.get<bool>(3),
                        row.get<std::uint32_t>(4)});
    }
  }
  pg::Rows rows{call};
  for (const auto& edge : inference::find_missing_edges(*graph, rules, std::move(onsets))) {
    rows.add(graph->name(edge.upstream), graph->name(edge.downstream), edge.evidence,
             std::int64_t{edge.together});
  }
}

}  // namespace epicenter::reports
