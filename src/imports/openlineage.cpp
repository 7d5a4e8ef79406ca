// OpenLineage events.
#include <algorithm>
#include <map>
#include <set>

#include "core/base/cancel.hpp"
#include "core/formats/openlineage_job.hpp"
#include "core/names/names.hpp"
#include "imports/checks.hpp"
#include "imports/import.hpp"
#include "pg/sql.hpp"

namespace epicenter::imports {
namespace {

using formats::Fact;
using formats::JobRun;
using formats::LineageEvent;
using formats::LineageJob;

constexpr std::size_t fields_in_fact = 5;

std::vector<JobRun> load_runs(const Import& import, const std::string& job) {
  std::vector<JobRun> runs;
  for (const pg::Row& row : pg::query(
           R"(SELECT run, arrival, parent, began_at, completed_at, failed_at, declaration, error, facts
              FROM epicenter_internal.openlineage_run WHERE source = $1 AND job = $2)",
           {import.source, job})) {
    JobRun& run = runs.emplace_back();
    std::vector<std::string> facts;
    row.into(run.id, run.arrival, run.parent, run.began, run.completed, run.failed, run.declaration,
             run.error, facts);
    for (std::size_t i = 0; i + fields_in_fact <= facts.size(); i += fields_in_fact) {
      run.facts.insert(
          {static_cast<Fact::Kind>(facts[i].at(0)), facts[i + 1], facts[i + 2], facts[i + 3], facts[i + 4]});
    }
  }
  return runs;
}

void save_runs(const Import& import, const std::string& job, const std::vector<JobRun>& before,
               std::map<std::string, JobRun> after) {
  for (const JobRun& run : before) {
    const auto now = after.find(run.id);
    if (now != after.end() && now->second == run) {
      after.erase(now);
    } else {
      pg::query("DELETE FROM epicenter_internal.openlineage_run WHERE (source, job, run) = ($1, $2, $3)",
                {import.source, job, run.id});
    }
  }
  for (const auto& [id, run] : after) {
    std::vector<std::string> facts;
    for (const Fact& fact : run.facts) {
      facts.insert(
          facts.end(),
          {{static_cast<char>(fact.kind)}, fact.dataset, fact.other, fact.column, fact.other_column});
    }
    pg::query(
        "INSERT INTO epicenter_internal.openlineage_run VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, "
        "$11)",
        {import.source, job, id, run.arrival, run.parent, run.began, run.completed, run.failed,
         run.declaration, run.error, facts});
  }
}

// Records where the events put tables, and returns the jobs that named a path before it was known as one.
std::vector<std::string> learn_locations(const Import& import, const std::vector<LineageEvent>& events) {
  formats::Locations learnt;
  for (const LineageEvent& event : events) {
    for (const Fact& fact : event.facts) {
      if (fact.kind == Fact::Kind::location) learnt[fact.other] = fact.dataset;
    }
  }
  std::vector<std::string_view> news;
  for (const auto& [path, dataset] : learnt) {
    const pg::Result changed =
        pg::query(R"(INSERT INTO epicenter_internal.openlineage_location AS l VALUES ($1, $2, $3)
                                            ON CONFLICT (source, path) DO UPDATE SET dataset = $3 WHERE l.dataset <> $3)",
                  {import.source, path, dataset});
    if (changed.processed() > 0) news.push_back(path);
  }
  if (news.empty()) return {};
  return pg::query_once(R"(SELECT DISTINCT o.scope FROM epicenter_internal.asset a
                           JOIN epicenter_internal.asset_claim c ON c.asset_id = a.id
                           JOIN epicenter_internal.origin o ON o.id = c.origin_id
                           WHERE a.name = ANY ($2) AND o.source = $1)",
                        {import.source, news})
      .column<std::string>();
}

struct Job {
  std::vector<JobRun> stored;
  LineageJob runs;
};

class EventImport {
 public:
  EventImport(Import& import, const std::vector<LineageEvent>& events) : import_(import), events_(events) {}

  void run() {
    // They let go of their paths first, so that the tables are not taken for those.
    for (const std::string& name : learn_locations(import_, events_)) job(name);
    for (const LineageEvent& event : events_) job(event.job).runs.add(event);
    revisit_parents();
    load_locations();
    declare_lineage();
    record_checks();
    record_row_counts();
    for (auto& [name, job] : jobs_) {
      job.runs.trim();
      save_runs(import_, name, job.stored, job.runs.runs());
    }
  }

 private:
  Job& job(const std::string& name) {
    poll();
    if (const auto known = jobs_.find(name); known != jobs_.end()) return known->second;
    order_.push_back(name);
    const std::vector<JobRun> stored = load_runs(import_, name);
    return jobs_.emplace(name, Job{stored, {name, stored}}).first->second;
  }

  // A parent's failure can arrive before the child's that explains it.
  void revisit_parents() {
    for (const LineageEvent& event : events_) {
      const JobRun& run = jobs_.at(event.job).runs.runs().at(event.run);
      if (!run.failed || run.parent.empty()) continue;
      for (const pg::Row& row : pg::query("SELECT job FROM epicenter_internal.openlineage_run WHERE source = "
                                          "$1 AND run = $2 AND failed_at IS NOT NULL",
                                          {import_.source, run.parent})) {
        job(row.get<std::string>(0)).runs.revisit(run.parent);
      }
    }
  }

  void load_locations() {
    std::set<std::string_view> paths;
    for (const auto& [name, job] : jobs_) {
      for (const auto& [id, run] : job.runs.runs()) {
        for (const Fact& fact : run.facts) {
          if (fact.kind == Fact::Kind::type) paths.insert(fact.dataset);
        }
      }
    }
    if (paths.empty()) return;
    for (const pg::Row& row :
         pg::query_once("SELECT path, dataset FROM epicenter_internal.openlineage_location WHERE source = $1 "
                        "AND path = ANY ($2)",
                        {import_.source, std::vector(paths.begin(), paths.end())})) {
      locations_.emplace(row[0].text(), row[1].text());
    }
  }

  void declare_lineage() {
    std::set<std::string> assets;
    for (const std::string& name : order_) {
      graph::Declaration lineage = jobs_.at(name).runs.lineage(locations_);
      if (!lineage.assets.empty()) import_.declare(lineage);
      for (const graph::DeclaredAsset& asset : lineage.assets) assets.insert(names::key(asset.name));
    }
    import_.assets = std::ssize(assets);
  }

  // The runs that have a failed child, as an Airflow DAG's has a failed task.
  std::set<std::string> explained_runs() const {
    std::set<std::string> parents;
    std::vector<std::string_view> failed;
    for (const auto& [name, job] : jobs_) {
      for (const auto& [id, run] : job.runs.runs()) {
        if (!run.failed) continue;
        failed.push_back(id);
        if (run.parent != id) parents.insert(run.parent);
      }
    }
    if (failed.empty()) return parents;
    for (const pg::Row& row : pg::query_once(R"(SELECT parent FROM epicenter_internal.openlineage_run
                                                WHERE source = $1 AND parent = ANY ($2) AND parent <> run AND failed_at IS NOT NULL)",
                                             {import_.source, failed})) {
      parents.emplace(row[0].text());
    }
    return parents;
  }

  void record_checks() {
    std::vector<std::string_view> subjects(order_.begin(), order_.end());
    std::vector<formats::Finding> findings;
    for (const LineageEvent& event : events_) {
      for (const formats::Finding& assertion : event.assertions) {
        subjects.push_back(assertion.id.subject);
        findings.push_back(assertion);
      }
    }
    formats::Ledger ledger = load_checks(import_, subjects);
    const std::set<std::string> explained = explained_runs();
    for (const auto& [name, job] : jobs_) {
      for (formats::Finding& outcome : job.runs.outcomes(locations_, explained, ledger))
        findings.push_back(std::move(outcome));
    }
    import_.checks = std::ranges::count(findings, false, &formats::Finding::quiet);
    ledger.record(std::move(findings));
    save_checks(import_, ledger);
  }

  // Rows written stand in for a table's size until that is measured. One series must not mix the two.
  void record_row_counts() {
    constexpr std::string_view insert = R"(
        INSERT INTO epicenter.measurements (asset, metric, value, measured_at, source, details)
        SELECT asset, CASE WHEN $5 AND latest.is_size THEN 'rows_written' ELSE 'row_count' END, $3, $4, $1,
               CASE WHEN $5 THEN '{"facet": "outputStatistics"}'::jsonb END
        FROM coalesce(epicenter_internal.resolve_asset($2), $2) asset
        CROSS JOIN epicenter_internal.measurement_key(asset.asset) key
        LEFT JOIN LATERAL (SELECT m.details ->> 'facet' IS DISTINCT FROM 'outputStatistics' AS is_size
                           FROM epicenter_internal.measurement m
                           WHERE m.asset_key = key.key AND m.metric = 'row_count' AND m.column_name = ''
                           ORDER BY m.measured_at DESC LIMIT 1) latest ON true
        WHERE NOT EXISTS (SELECT FROM epicenter_internal.measurement m
                          WHERE m.asset_key = key.key AND m.metric IN ('row_count', 'rows_written')
                            AND m.column_name = '' AND m.measured_at = $4 AND m.value = $3 OFFSET 0)
          AND $4 < clock_timestamp() + interval '23 hours')";
    std::vector<formats::RowCount> counts;
    for (const auto& [name, job] : jobs_)
      std::ranges::copy(job.runs.row_counts(), std::back_inserter(counts));
    std::ranges::stable_sort(counts, {}, &formats::RowCount::at);
    for (const formats::RowCount& count : counts) {
      const pg::Result added = pg::query(insert, {import_.source, formats::located(locations_, count.dataset),
                                                  count.rows, count.at, count.written});
      import_.measurements += static_cast<std::int64_t>(added.processed());
    }
  }

  Import& import_;
  const std::vector<LineageEvent>& events_;
  std::map<std::string, Job> jobs_;
  std::vector<std::string> order_;
  formats::Locations locations_;
};

}  // namespace

void import_events(Import& import, const std::vector<LineageEvent>& events) {
  if (events.empty()) return;
  import.begin();
  EventImport{import, events}.run();
}

}  // namespace epicenter::imports
