#include "core/formats/dbt_checks.hpp"

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/formats/fields.hpp"
#include "core/formats/test_kinds.hpp"
#include "core/names/names.hpp"

namespace epicenter::formats {
namespace {

// A node's checks: its own verdict, whether it could be run, and whether a failure above held it back.
constexpr const char* verdict = "verdict";
constexpr const char* broken = "error";
constexpr const char* skipped = "skipped";
// Not a check: a skip whose cause cannot be told until a manifest comes.
constexpr const char* unexplained = "unexplained skip";

bool builds(DbtRole role) { return role == DbtRole::relation || role == DbtRole::step; }

bool stops_the_run(DbtStatus status) { return status == DbtStatus::error || status == DbtStatus::fail; }

// The part of a unique id at `position`, as in "test.package.name.hash".
std::string_view id_part(std::string_view id, int position) {
  for (; position > 0 && id.find('.') != std::string_view::npos; --position)
    id.remove_prefix(id.find('.') + 1);
  return id.substr(0, id.find('.'));
}

// What can be told from the unique id alone.
Placement guess_placement(const std::string& node, const std::string& source, bool freshness) {
  Placement guess{.node = node, .project = std::string{undescribed}, .asset = scoped(source, node)};
  const std::string_view type = id_part(node, 0);
  if (freshness) {
    guess.role = DbtRole::source;
  } else if (type == "test" || type == "unit_test") {
    guess.role = DbtRole::test;
    guess.name = bounded(id_part(node, type == "test" ? 2 : 3), 200);
    guess.kind = kind_of_test_node(guess.name);
  } else if (type != "model" && type != "seed" && type != "snapshot") {
    guess.role = DbtRole::step;
    guess.name = id_part(node, 2);
  }
  return guess;
}

// Sets where a check of this node is reported, and as what.
void place(Finding& check, const Placement& node) {
  check.asset = node.asset;
  check.column = node.column;
  check.monitor = node.role == DbtRole::test ? node.name : builds(node.role) ? "dbt_run" : "dbt_freshness";
  if (node.role == DbtRole::step) check.monitor += ":" + node.name;
  check.kind = !node.kind.empty() ? node.kind : builds(node.role) ? "technical_error" : "freshness";
  if (check.id.aspect == verdict) return;
  check.monitor += ":" + check.id.aspect;
  check.kind = check.id.aspect == broken ? "technical_error" : "skipped";
}

Finding finding_of(const DbtResult& result, const Placement& node, const char* aspect, bool firing) {
  Finding finding{.id = {result.node, node.project, aspect}, .firing = firing, .at = result.at};
  place(finding, node);
  finding.quiet = !firing && (finding.id.aspect != verdict || !(node.direct || node.project == undescribed));
  if (!firing) return finding;
  const bool mild = result.status == DbtStatus::warn || result.status == DbtStatus::skipped;
  finding.severity = !node.severity.empty() ? node.severity : mild ? "warning" : "critical";
  finding.message =
      result.status == DbtStatus::skipped ? "Not built, because something above it failed." : result.message;
  if (finding.message.empty() && !result.failures.empty())
    finding.message = "Failing rows: " + result.failures + ".";
  return finding;
}

// Whether the result fires the node's own check, and whether the node could not be run. Nothing if it says
// nothing on that.
struct Outcome {
  std::optional<bool> fails;
  std::optional<bool> breaks;
};

Outcome outcome_of(DbtStatus status, DbtRole role) {
  if (status == DbtStatus::skipped || status == DbtStatus::unchanged) return {};
  if (builds(role)) return {.fails = stops_the_run(status)};
  if (status == DbtStatus::success) return {};
  if (status == DbtStatus::error) return {.breaks = true};
  return {.fails = status != DbtStatus::pass, .breaks = false};
}

// The assets at or below some that failed.
class Fallout {
 public:
  Fallout(const graph::Graph& graph, const std::vector<std::string>& failed) : graph_(graph) {
    std::vector<graph::AssetId> starts;
    for (const std::string& name : failed) {
      if (const auto asset = graph.find(name)) starts.push_back(*asset);
    }
    assets_.insert(starts.begin(), starts.end());
    for (const auto& below : graph.walk(starts, graph::Direction::downstream)) assets_.insert(below.asset);
  }

  bool covers(std::string_view name) const {
    const auto asset = graph_.find(name);
    return asset && assets_.contains(*asset);
  }

 private:
  const graph::Graph& graph_;
  std::unordered_set<graph::AssetId> assets_;
};

void add_explained_skips(std::vector<Finding> skips, const std::vector<std::string>& failed,
                         GraphLoader graph, std::vector<Finding>& findings, Ledger& ledger) {
  if (skips.empty() || failed.empty()) return ledger.ignore(skips.size());
  const Fallout fallout{graph(), failed};
  for (Finding& skip : skips) {
    if (fallout.covers(skip.asset)) {
      findings.push_back(std::move(skip));
    } else {
      ledger.ignore();
    }
  }
}

// Whether the alerts that came before the manifest are right for the node's asset as they are. One that lacks
// its column would explain failures in any column, and a step's would be taken for its stand-in's.
bool takes_early_alerts(const Placement& node) { return node.role != DbtRole::step && node.column.empty(); }

// A node keeps its name and gets a new id when, say, a test's arguments change. Clearing the old one must not
// outrank the new one's results, which can be older than the manifest.
bool has_successor(const Finding& check, const DbtProject& project) {
  return std::ranges::any_of(project.placements, [&](const Placement& node) {
    poll();
    if (node.asset != check.asset) return false;
    Finding next = check;
    place(next, node);
    return next.monitor == check.monitor;
  });
}

// Text in lower case with no quotes, so that a name reads the same in SQL as in a manifest.
std::string bare(std::string_view text) {
  std::string plain = names::fold(text);
  std::erase_if(plain, [](char c) { return c == '"' || c == '`' || c == '[' || c == ']'; });
  return plain;
}

bool in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '-' || c == '.' ||
         (c & 0x80) != 0;
}

// A table of the same name elsewhere, if a test's SQL reads that and not the relation itself.
std::string namesake_in(std::string_view sql, std::string_view relation) {
  const std::string wanted = "." + bare(relation);
  const std::string table = wanted.substr(wanted.rfind('.'));
  const std::string code = bare(sql);
  std::string namesake;
  for (auto word = code.begin(); word != code.end();) {
    poll();
    const auto end = std::find_if_not(word, code.end(), in_name);
    const std::string_view name{word, end};
    word = std::find_if(end, code.end(), in_name);
    if (!name.ends_with(table)) continue;
    const std::string dotted = "." + std::string{name};
    if (wanted.ends_with(dotted) || dotted.ends_with(wanted)) return {};
    // With fewer parts it may be a column of an alias.
    if (namesake.empty() && std::ranges::count(dotted, '.') >= std::ranges::count(wanted, '.'))
      namesake = name;
  }
  // A name with a space or other punctuation in it is not one word.
  return code.find(wanted.substr(1)) != std::string::npos && !std::ranges::all_of(wanted, in_name) ? ""
                                                                                                   : namesake;
}

std::string other_relation(const DbtResult& result, const Placement& node) {
  if (!node.direct) return {};
  if (node.role == DbtRole::test) return namesake_in(result.code, node.asset);
  // A name with no schema does not say where the run was.
  const bool differs =
      names::parts(result.relation).size() > 1 && names::key(result.relation) != names::key(node.asset);
  return differs && node.role == DbtRole::relation ? names::display(result.relation) : "";
}

}  // namespace

void refuse_other_relations(const DbtResults& run, const std::vector<Placement>& placements,
                            const std::string& source) {
  for (const DbtResult& result : run.results) {
    poll();
    const Placement* node = find_placement(placements, result.node);
    const std::string other = node == nullptr ? "" : other_relation(result, *node);
    if (other.empty()) continue;
    throw Error{
        sqlstate::wrong_state,
        "the results ran against other relations than those of source " + in_quotes(source),
        in_quotes(result.node) + " used " + in_quotes(other) + ", but the manifest has " +
            in_quotes(node->asset) + ".",
        "Import a developer's or pull request's run under a source of its own, such as source => 'ci'. "
        "If this is production, import the run's manifest first, or pass force => true."};
  }
}

std::size_t record_dbt_results(const DbtResults& run, const std::vector<Placement>& placements,
                               const std::string& source, GraphLoader graph, Ledger& ledger) {
  std::vector<Finding> findings;
  std::vector<Finding> skips;
  std::vector<std::string> failed;
  std::size_t unknown = 0;
  for (const DbtResult& result : run.results) {
    poll();
    const Placement* described = find_placement(placements, result.node);
    const Placement node =
        described != nullptr ? *described : guess_placement(result.node, source, run.freshness);
    const auto finding = [&](const char* aspect, bool firing) {
      Finding made = finding_of(result, node, aspect, firing);
      if (firing) {
        made.details = json_object({{"unique_id", result.node},
                                    {"invocation_id", run.invocation_id},
                                    {"failures", result.failures}});
      }
      return made;
    };
    const auto [fails, breaks] = outcome_of(result.status, node.role);
    // A run that a manifest has since overtaken must not bring a removed check back under an unknown name.
    const auto overtaken = [&](const Finding& known) {
      return known.id.project != undescribed && known.at >= result.at;
    };
    const bool removed =
        described == nullptr && std::ranges::any_of(ledger.checks_of(result.node), overtaken);
    const bool was_skipped = result.status == DbtStatus::skipped && node.role == DbtRole::relation;
    if (node.ignored || removed || (!fails && !breaks && !was_skipped)) {
      ledger.ignore();
      continue;
    }
    if (described == nullptr) ++unknown;
    if (stops_the_run(result.status)) failed.push_back(node.asset);
    if (fails) findings.push_back(finding(verdict, *fails));
    if (breaks) findings.push_back(finding(broken, *breaks));
    if (fails && node.role == DbtRole::relation) findings.push_back(finding(skipped, false));
    if (was_skipped && described != nullptr) skips.push_back(finding(skipped, true));
    if (was_skipped && described == nullptr) {
      findings.push_back(finding(unexplained, false));
      ledger.ignore();
    }
  }
  add_explained_skips(std::move(skips), failed, graph, findings, ledger);
  ledger.record(std::move(findings));
  return unknown;
}

void adopt_reported_names(DbtProject& project, const Ledger& ledger) {
  for (const auto& [id, check] : ledger.checks()) {
    const Placement* node =
        id.project == undescribed ? find_placement(project.placements, id.subject) : nullptr;
    if (node == nullptr || !takes_early_alerts(*node)) continue;
    const std::size_t asset = project.assets[static_cast<std::size_t>(node - project.placements.data())];
    if (asset >= project.lineage.assets.size()) continue;
    std::vector<std::string>& aliases = project.lineage.assets[asset].aliases;
    if (std::ranges::find(aliases, check.asset) == aliases.end()) aliases.push_back(check.asset);
  }
}

void follow_manifest(const DbtProject& project, std::optional<Time> generated_at, bool newest,
                     GraphLoader graph, Ledger& ledger) {
  const std::string& name = project.lineage.scope;
  std::vector<Finding> checks;
  for (const auto& [id, check] : ledger.checks()) {
    if (id.project == undescribed || (id.project == name && check.firing)) checks.push_back(check);
  }
  // Passes go first, so that a failure knows of those in its new place.
  std::ranges::stable_sort(checks, {}, &Finding::firing);
  const Time changed_at = generated_at.value_or(ledger.now());
  std::vector<Finding> skips;
  std::vector<std::string> failed;
  for (const Finding& check : checks) {
    poll();
    const bool waiting = check.id.project == undescribed;
    const Placement* node = find_placement(project.placements, check.id.subject);
    if (node == nullptr) {
      const bool ours = !waiting || (id_part(check.id.subject, 1) == name && generated_at > check.at);
      if (!ours || !newest || !check.firing) continue;
      ledger.retire(check.id, "Removed from the dbt project.",
                    has_successor(check, project) ? check.at : changed_at);
    } else if (node->ignored) {
      ledger.retire(check.id, "Ignored through meta.epicenter.", changed_at);
    } else if (check.id.aspect == unexplained) {
      const DbtResult skip{.node = node->node, .status = DbtStatus::skipped, .at = check.at};
      if (node->role == DbtRole::relation) skips.push_back(finding_of(skip, *node, skipped, true));
    } else {
      Finding moved = check;
      moved.id.project = name;
      place(moved, *node);
      tidy(moved);
      if (waiting && check.firing) failed.push_back(moved.asset);
      if (!node->severity.empty()) moved.severity = node->severity;
      const bool same_asset =
          (waiting && takes_early_alerts(*node)) || names::key(check.asset) == names::key(moved.asset);
      const bool same = same_asset && check.monitor == moved.monitor && check.column == moved.column;
      if (waiting || !same) ledger.move(check.id, std::move(moved), !same);
    }
  }
  if (failed.empty()) return;
  std::vector<Finding> findings;
  add_explained_skips(std::move(skips), failed, graph, findings, ledger);
  ledger.record(std::move(findings));
}

}  // namespace epicenter::formats
