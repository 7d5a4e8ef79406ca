// Takes any text through all of an import that needs no server. It may be refused with a user's error. If it
// is not, importing it again must add no alert.
#include <cstdint>
#include <cstdlib>

#include "core/formats/dbt_checks.hpp"
#include "core/formats/document.hpp"
#include "core/formats/openlineage_job.hpp"

namespace {

using namespace epicenter;
using namespace epicenter::formats;

const graph::Graph& no_lineage() {
  static const graph::Graph graph;
  return graph;
}

void check_edges(const graph::Declaration& lineage) {
  for (const graph::DeclaredEdge& edge : lineage.edges) {
    if (edge.upstream >= lineage.assets.size() || edge.downstream >= lineage.assets.size()) std::abort();
  }
}

// Every node fails before the manifest comes.
void import(const DbtManifest& manifest, Ledger& ledger) {
  const auto graph = []() -> const graph::Graph& { return no_lineage(); };
  const std::string name =
      dbt_project_name(manifest, [](std::string_view text) { return std::string{text}; });
  DbtProject project = plan_dbt_project(manifest, "dbt", name, true);
  check_edges(project.lineage);
  DbtResults run;
  for (const Placement& node : project.placements)
    run.results.push_back({.node = node.node, .status = DbtStatus::fail});
  record_dbt_results(run, {}, "dbt", graph, ledger);
  adopt_reported_names(project, ledger);
  follow_manifest(project, manifest.generated_at, true, graph, ledger);
}

void import(const DbtResults& run, Ledger& ledger) {
  std::vector<Placement> known;
  if (!run.results.empty()) {
    known.push_back({.node = run.results.back().node,
                     .role = DbtRole::test,
                     .asset = "shop.analytics.revenue",
                     .direct = true});
  }
  refuse_other_relations(run, known, "dbt");
  record_dbt_results(
      run, known, "dbt", []() -> const graph::Graph& { return no_lineage(); }, ledger);
}

void import(const std::vector<LineageEvent>& events, Ledger& ledger) {
  std::map<std::string, LineageJob> jobs;
  std::vector<Finding> findings;
  for (const LineageEvent& event : events) {
    jobs.try_emplace(event.job, event.job, std::vector<JobRun>{}).first->second.add(event);
    findings.insert(findings.end(), event.assertions.begin(), event.assertions.end());
  }
  for (auto& [name, job] : jobs) {
    check_edges(job.lineage({}));
    for (const Finding& outcome : job.outcomes({}, {}, ledger)) findings.push_back(outcome);
    job.row_counts();
    job.trim();
  }
  ledger.record(findings);
}

void import(const Webhook& webhook, Ledger& ledger) { record_webhook(webhook, "", ledger); }

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {  // NOLINT
  try {
    const Document document = read_document({reinterpret_cast<const char*>(bytes), size});
    Ledger ledger{{}, std::chrono::sys_days{std::chrono::year{10001} / 1 / 1}};
    const auto once = [&] { std::visit([&](const auto& read) { import(read, ledger); }, document); };
    once();
    const std::size_t alerts = ledger.alerts().size();
    once();
    if (ledger.alerts().size() != alerts) std::abort();
  } catch (const Error& error) {
    if (std::string_view{error.sqlstate()} == sqlstate::internal) std::abort();
  }
  return 0;
}
