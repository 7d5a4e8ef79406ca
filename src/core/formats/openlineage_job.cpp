#include "core/formats/openlineage_job.hpp"

#include <algorithm>

#include "core/base/cancel.hpp"
#include "core/formats/fields.hpp"
#include "core/names/names.hpp"

namespace epicenter::formats {
namespace {

using Kind = Fact::Kind;

constexpr std::size_t max_open_runs = 100;
constexpr std::size_t max_ended_runs = 10;

struct FactRange {
  Facts::const_iterator first;
  Facts::const_iterator last;

  auto begin() const { return first; }
  auto end() const { return last; }
};

FactRange facts_of(const Facts& facts, Kind kind) {
  const auto next = static_cast<Kind>(static_cast<char>(kind) + 1);
  return {facts.lower_bound({kind, {}}), facts.lower_bound({next, {}})};
}

bool has(const JobRun& run, Kind kind) {
  const FactRange found = facts_of(run.facts, kind);
  return found.first != found.last;
}

bool names_datasets(const JobRun& run) { return has(run, Kind::input) || has(run, Kind::output); }

bool succeeded(const JobRun& run) { return run.declaration || run.completed > run.failed; }

double number_in(const std::string& text) { return Json{.text = text}.number().value_or(0); }

// Counts grow while a run goes on, so only the latest is kept.
void keep_latest(Facts& facts, const Fact& count) {
  const auto old = facts.lower_bound({Kind::rows_written, count.dataset});
  if (old != facts.end() && old->kind == Kind::rows_written && old->dataset == count.dataset) {
    if (number_in(old->column) > number_in(count.column)) return;
    facts.erase(old);
  }
  facts.insert(count);
}

void end_run(JobRun& run, const LineageEvent& event) {
  const bool fail = event.type == LineageEvent::Type::fail;
  // Spark follows a failed query's FAIL with a COMPLETE at once, and that is no recovery.
  const auto echoes = [&](std::optional<Time> completed, std::optional<Time> failed) {
    return event.from_spark && completed && failed && *completed - *failed < std::chrono::seconds{5};
  };
  if (!fail && echoes(event.at, run.failed)) return;
  const Time at =
      fail && echoes(run.completed, event.at) ? std::max(event.at, run.completed.value()) : event.at;
  std::optional<Time>& ending = fail ? run.failed : run.completed;
  std::optional<Time>& other = fail ? run.completed : run.failed;
  // Spark also completes a run twice, and that is one ending.
  if (!ending || *ending <= other) ending = std::max(ending.value_or(at), at);
  if (ending == other) other.reset();
}

std::vector<std::string> outputs_of(const std::vector<const JobRun*>& runs, const Locations& locations) {
  std::vector<std::string> outputs;
  for (const JobRun* run : runs) {
    for (const Fact& output : facts_of(run->facts, Kind::output))
      outputs.push_back(located(locations, output.dataset));
  }
  return outputs;
}

std::string job_monitor(const std::string& job) { return bounded(job, 200); }

Finding pass(const std::string& job, const std::string& asset, Time at, bool quiet) {
  poll();
  return {.id = {job, {}, bounded("write " + names::key(asset))},
          .asset = asset,
          .monitor = job_monitor(job),
          .kind = "technical_error",
          .quiet = quiet,
          .at = at};
}

Finding failure(const std::string& job, const std::string& asset, const JobRun& run) {
  Finding finding = pass(job, asset, run.failed.value(), false);
  finding.firing = true;
  finding.severity = "critical";
  finding.message = run.error.empty() ? "Job " + job + " failed." : run.error;
  finding.details = json_object({{"job", job}, {"run", run.id}});
  return finding;
}

class Declarer {
 public:
  explicit Declarer(const Locations& locations) : locations_(locations) {}

  // Of several runs, the first to give an owner or a type has its way.
  void add(const Facts& facts) {
    for (const Fact& fact : facts) add(fact);
    for (const Fact& output : facts_of(facts, Kind::output)) {
      for (const Fact& owner : facts_of(facts, Kind::job_owner))
        set_once(asset(output.dataset).owner, owner.other);
      if (facts.contains({Kind::listed_inputs, output.dataset})) continue;
      for (const Fact& input : facts_of(facts, Kind::input))
        add_edge({Kind::edge, output.dataset, input.dataset});
    }
  }

  graph::Declaration take() { return std::move(lineage_); }

 private:
  static void set_once(std::string& field, const std::string& value) {
    if (field.empty()) field = value;
  }

  std::size_t position(const std::string& dataset) {
    const std::string& name = located(locations_, dataset);
    const auto [known, is_new] = positions_.emplace(names::key(name), lineage_.assets.size());
    if (is_new) lineage_.assets.push_back({.name = name});
    return known->second;
  }

  graph::DeclaredAsset& asset(const std::string& dataset) { return lineage_.assets[position(dataset)]; }

  void add_edge(const Fact& edge) {
    poll();
    const std::size_t upstream = position(edge.other);
    const std::size_t downstream = position(edge.dataset);
    if (upstream != downstream)
      lineage_.edges.push_back({upstream, downstream, edge.other_column, edge.column});
    check_edge_count(lineage_.edges.size());
  }

  void add(const Fact& fact) {
    poll();
    if (fact.kind == Kind::input) position(fact.dataset);
    if (fact.kind == Kind::output) asset(fact.dataset).builds = true;
    if (fact.kind == Kind::edge) add_edge(fact);
    if (fact.kind == Kind::owner) set_once(asset(fact.dataset).owner, fact.other);
    if (fact.kind == Kind::alias || fact.kind == Kind::location)
      asset(fact.dataset).aliases.push_back(fact.other);
    if (fact.kind == Kind::type && !locations_.contains(fact.dataset))
      set_once(asset(fact.dataset).type, fact.other);
  }

  const Locations& locations_;
  std::map<std::string, std::size_t> positions_;
  graph::Declaration lineage_;
};

}  // namespace

const std::string& located(const Locations& locations, const std::string& dataset) {
  const auto table = locations.find(dataset);
  return table == locations.end() ? dataset : table->second;
}

LineageJob::LineageJob(std::string name, const std::vector<JobRun>& runs) : name_(std::move(name)) {
  for (const JobRun& run : runs) {
    arrivals_ = std::max(arrivals_, run.arrival);
    runs_.emplace(run.id, run);
  }
}

void LineageJob::add(const LineageEvent& event) {
  const auto [known, is_new] = runs_.try_emplace(event.run);
  JobRun& run = known->second;
  if (is_new) run = {.id = event.run, .arrival = ++arrivals_, .began = event.at};
  touched_.push_back(event.run);
  run.began = std::min(run.began, event.at);
  if (!event.parent_run.empty()) run.parent = event.parent_run;
  if (!event.error.empty()) run.error = event.error;
  if (event.type == LineageEvent::Type::declaration) {
    run.declaration = true;
    run.facts.clear();
  } else if (event.type != LineageEvent::Type::other) {
    end_run(run, event);
  }
  for (const Fact& fact : event.facts) {
    poll();
    if (fact.kind == Kind::rows_written) {
      keep_latest(run.facts, fact);
    } else if (run.facts.insert(fact).second && fact.kind == Kind::rows_held) {
      rows_held_.push_back({fact.dataset, number_in(fact.other), event.at});
    }
  }
}

std::vector<const JobRun*> LineageJob::newest_first() const {
  std::vector<const JobRun*> runs;
  for (const auto& [id, run] : runs_) runs.push_back(&run);
  std::ranges::sort(runs, std::greater{}, [](const JobRun* run) {
    return std::pair{run->began, run->arrival};
  });
  return runs;
}

std::vector<const JobRun*> LineageJob::current() const {
  std::vector<const JobRun*> chosen;
  for (const JobRun* run : newest_first()) {
    if (!names_datasets(*run)) continue;
    if (succeeded(*run)) {
      chosen.push_back(run);
      break;
    }
    if (chosen.empty()) {
      chosen.push_back(run);
    } else if (chosen.size() == 1 && !(has(*chosen[0], Kind::input) && has(*chosen[0], Kind::output))) {
      // A run that has named only one side does not stand in for an earlier one that named both.
      chosen.push_back(run);
    }
  }
  return chosen;
}

graph::Declaration LineageJob::lineage(const Locations& locations) const {
  Declarer declarer{locations};
  for (const JobRun* run : current()) declarer.add(run->facts);
  graph::Declaration declared = declarer.take();
  declared.scope = name_;
  return declared;
}

std::vector<const JobRun*> LineageJob::touched() const {
  std::vector<const JobRun*> runs;
  std::set<std::string_view> seen;
  for (auto id = touched_.rbegin(); id != touched_.rend(); ++id) {
    if (seen.insert(*id).second) runs.push_back(&runs_.at(*id));
  }
  std::ranges::reverse(runs);
  return runs;
}

std::vector<Finding> LineageJob::outcomes(const Locations& locations, const std::set<std::string>& explained,
                                          const Ledger& ledger) const {
  const std::vector<std::string> usual = outputs_of(current(), locations);
  const std::string on_job = job_asset(name_);
  std::vector<Finding> findings;
  for (const JobRun* run : touched()) {
    std::vector<std::string> outputs = outputs_of({run}, locations);
    if (outputs.empty()) outputs = usual;
    if (run->failed) {
      // The job's own name is the last resort. An output, a failed child or a failed assertion says more.
      const bool said = !outputs.empty() || explained.contains(run->id) || has(*run, Kind::failed_assertion);
      for (const std::string& output : outputs) findings.push_back(failure(name_, output, *run));
      findings.push_back(said ? pass(name_, on_job, *run->failed, true) : failure(name_, on_job, *run));
    }
    if (run->completed) {
      findings.push_back(pass(name_, on_job, *run->completed, true));
      for (const std::string& output : outputs)
        findings.push_back(pass(name_, output, *run->completed, false));
    }
  }
  const std::vector<const JobRun*> runs = newest_first();
  const auto good = std::ranges::find_if(runs, [&](const JobRun* run) {
    return run->completed > run->failed && run->began <= ledger.horizon();
  });
  if (good == runs.end()) return findings;
  const JobRun* last_good = *good;

  // A failure on a dataset that the job no longer writes ends with its next good run. A run that was going
  // already does not count: it may be a sibling that writes something else.
  std::vector<Finding> earlier = ledger.checks_of(name_);
  earlier.insert(earlier.end(), findings.begin(), findings.end());
  std::map<std::string, Time> failed_at;
  for (const Finding& check : earlier) {
    if (check.firing && check.monitor == job_monitor(name_))
      failed_at[check.asset] = std::max(failed_at[check.asset], check.at);
  }
  std::vector<Finding> all;
  for (const auto& [asset, at] : failed_at) {
    if (at < last_good->began) all.push_back(pass(name_, asset, last_good->completed.value(), true));
  }
  all.insert(all.end(), findings.begin(), findings.end());
  return all;
}

std::vector<RowCount> LineageJob::row_counts() const {
  std::vector<RowCount> counts = rows_held_;
  for (const JobRun* run : touched()) {
    if (!run->completed) continue;
    for (const Fact& fact : facts_of(run->facts, Kind::rows_written)) {
      counts.push_back({fact.dataset, number_in(fact.other), *run->completed, true});
    }
  }
  return counts;
}

void LineageJob::trim() {
  const std::vector<const JobRun*> needed = current();
  const Time settled = !needed.empty() && succeeded(*needed.back()) ? needed.back()->began : Time::min();
  std::size_t open = 0;
  std::size_t ended = 0;
  for (const JobRun* run : newest_first()) {
    if (std::ranges::find(needed, run) != needed.end()) continue;
    const bool over = run->declaration || run->completed || run->failed;
    const bool keep = over ? run->began >= settled && ++ended <= max_ended_runs : ++open <= max_open_runs;
    if (!keep) runs_.erase(std::string{run->id});
  }
  touched_.clear();
}

}  // namespace epicenter::formats
