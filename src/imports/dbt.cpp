// dbt's manifests and results.
#include <algorithm>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/formats/dbt_checks.hpp"
#include "imports/checks.hpp"
#include "imports/import.hpp"
#include "lineage/cache.hpp"
#include "pg/sql.hpp"
#include "pg/table.hpp"

namespace epicenter::imports {
namespace {

using formats::Placement;

struct StoredProject {
  int id = 0;
  bool newest = true;   // no later manifest has been imported
  bool leading = true;  // no other source has a better claim to the project's unique ids
};

StoredProject store_project(const Import& import, const std::string& name,
                            const formats::DbtManifest& manifest) {
  StoredProject stored;
  pg::query(R"(
      INSERT INTO epicenter_internal.dbt_project AS p (source, project, invocation_id, generated_at)
      VALUES ($1, $2, $3, $4)
      ON CONFLICT (source, project) DO UPDATE SET invocation_id = $3, generated_at = greatest(p.generated_at, $4)
      RETURNING id, coalesce(generated_at = $4, true),
                source = 'dbt' OR NOT EXISTS (SELECT FROM epicenter_internal.dbt_project other
                                              WHERE other.project = $2 AND (other.source = 'dbt' OR other.id < p.id)))",
            {import.source, name, manifest.invocation_id, manifest.generated_at})[0]
      .into(stored.id, stored.newest, stored.leading);
  return stored;
}

// The columns are the project's name and then those of dbt_node.
std::vector<Placement> read_placements(const pg::Result& rows) {
  std::vector<Placement> placements(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    poll();
    Placement& node = placements[i];
    int project_id = 0;
    int role = 0;
    rows[i].into(node.project, project_id, node.node, role, node.direct, node.ignored, node.asset, node.name,
                 node.column, node.kind, node.severity);
    node.role = static_cast<formats::DbtRole>(role);
  }
  // A database that is not in UTF-8 sorts in another order.
  if (!std::ranges::is_sorted(placements, {}, &Placement::node))
    std::ranges::sort(placements, {}, &Placement::node);
  return placements;
}

bool holds(const std::vector<Placement>& placements, const Placement& node) {
  poll();
  const Placement* found = formats::find_placement(placements, node.node);
  return found != nullptr && *found == node;
}

void store_placements(int project_id, const std::vector<Placement>& before,
                      const std::vector<Placement>& after) {
  std::vector<std::string_view> outdated;
  for (const Placement& node : before) {
    if (!holds(after, node)) outdated.push_back(node.node);
  }
  if (!outdated.empty()) {
    pg::query_once("DELETE FROM epicenter_internal.dbt_node WHERE project_id = $1 AND node = ANY ($2)",
                   {project_id, outdated});
  }
  pg::Table{"dbt_node"}.write([&](pg::TableSink& rows) {
    for (const Placement& node : after) {
      if (holds(before, node)) continue;
      rows.add(project_id, node.node, static_cast<int>(node.role), node.direct, node.ignored, node.asset,
               node.name, node.column, node.kind, node.severity);
    }
  });
}

// Results do not name their project, and projects that install one package share its nodes' ids. The run's
// own manifest decides, or else the project that knows most of the run's nodes.
std::vector<Placement> placements_of(const Import& import, const formats::DbtResults& run,
                                     const std::vector<std::string_view>& nodes) {
  return read_placements(pg::query_once(R"(
      SELECT DISTINCT ON (n.node) p.project, n.*
      FROM epicenter_internal.dbt_project p JOIN epicenter_internal.dbt_node n ON n.project_id = p.id
      WHERE p.source = $1 AND n.node = ANY ($2)
      ORDER BY n.node, p.invocation_id = $3 DESC, count(*) OVER (PARTITION BY p.id) DESC, p.id)",
                                        {import.source, nodes, run.invocation_id}));
}

class LazyGraph {
 public:
  const graph::Graph& operator()() const { return *(graph_ = lineage::current_graph()); }

 private:
  mutable std::shared_ptr<const graph::Graph> graph_;
};

}  // namespace

void import_manifest(Import& import, const formats::DbtManifest& manifest) {
  import.begin();
  const std::string name = formats::dbt_project_name(manifest, [](std::string_view package) {
    return pg::query("SELECT md5($1)", {package}).value<std::string>();
  });
  const StoredProject stored = store_project(import, name, manifest);
  formats::DbtProject project = formats::plan_dbt_project(manifest, import.source, name, stored.leading);

  const std::vector<Placement> before = read_placements(
      pg::query_once("SELECT $2, * FROM epicenter_internal.dbt_node WHERE project_id = $1 ORDER BY node",
                     {stored.id, name}));
  if (!import.force) formats::refuse_mass_move(before, project.placements, import.source);
  store_placements(stored.id, before, project.placements);

  const std::vector<std::string> waiting =
      pg::query("SELECT subject FROM epicenter_internal.import_check WHERE source = $1 AND project = '?'",
                {import.source})
          .column<std::string>();
  formats::Ledger ledger = load_checks(import, {waiting.begin(), waiting.end()});
  formats::adopt_reported_names(project, ledger);
  import.declare(project.lineage);
  formats::follow_manifest(project, manifest.generated_at, stored.newest, LazyGraph{}, ledger);
  save_checks(import, ledger);
  import.checks = std::ranges::count(project.placements, formats::DbtRole::test, &Placement::role);
}

void import_results(Import& import, const formats::DbtResults& run) {
  import.checks = std::ssize(run.results);
  if (!run.inert.empty()) {
    import.ignored = import.checks;
    import.note = "Nothing changed: " + run.inert + ".";
    return;
  }
  import.begin();
  std::vector<std::string_view> nodes;
  for (const formats::DbtResult& result : run.results) nodes.push_back(result.node);
  const std::vector<Placement> placements = placements_of(import, run, nodes);
  if (!import.force) formats::refuse_other_relations(run, placements, import.source);

  formats::Ledger ledger = load_checks(import, nodes);
  const std::size_t unknown =
      formats::record_dbt_results(run, placements, import.source, LazyGraph{}, ledger);
  save_checks(import, ledger);
  if (unknown == 0) return;
  import.note = "No manifest of source " + in_quotes(import.source) + " describes " +
                count_of(static_cast<std::int64_t>(unknown), "node") + ": import the run's manifest.json.";
}

}  // namespace epicenter::imports
