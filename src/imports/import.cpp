// The import functions.
#include "imports/import.hpp"

#include <algorithm>
#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "imports/checks.hpp"
#include "imports/job.hpp"
#include "lineage/replace.hpp"
#include "pg/call.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"

namespace epicenter::imports {
namespace {

constexpr std::size_t max_source_bytes = 100;

using Name = std::optional<std::string_view>;

Import start(std::string_view format, Name source) {
  const std::string_view usual = format.starts_with("dbt") ? "dbt" : format;
  Import import{.format = std::string{format}, .source = source_name(source.value_or(usual))};
  if (import.source == "manual") {
    throw Error{sqlstate::invalid_value,
                "source \"manual\" is kept for lineage that is inserted by hand",
                {},
                "Choose another name, or leave it out to use " + in_quotes(usual) + "."};
  }
  return import;
}

void finish(pg::Call& call, const Import& import) {
  call.returns_row({pg::or_null(import.format), import.source, import.assets, import.edges,
                    import.edges_added, import.edges_removed, import.checks, import.fired, import.cleared,
                    import.measurements, import.ignored, pg::or_null(import.note)});
}

void import_webhook(Import& import, const formats::Webhook& webhook, std::string_view asset_label) {
  import.begin();
  std::vector<std::string_view> subjects;
  for (const formats::LabelledAlert& alert : webhook.alerts) subjects.push_back(alert.identity);
  formats::Ledger ledger = load_checks(import, subjects);
  formats::record_webhook(webhook, trim(asset_label), ledger);
  save_checks(import, ledger);
  import.checks = std::ssize(webhook.alerts);
  if (webhook.truncated == 0) return;
  import.note = "Alertmanager left out " + count_of(static_cast<std::int64_t>(webhook.truncated), "alert") +
                ": set max_alerts to 0 in its webhook_config.";
}

struct Options {
  std::string_view format;
  Name source;
  bool force = false;
  std::string_view asset_label;
};

bool flag(const pg::Call& call, int position) {
  return call.arg<std::optional<bool>>(position).value_or(false);
}

// An emoji in one message must not sink an import into a LATIN1 database.
formats::Storable storable_here() {
  const std::string encoding = pg::server_setting("server_encoding");
  if (encoding == "UTF8" || encoding == "SQL_ASCII") return {};
  return [known = std::map<std::string_view, bool>{}](std::string_view escape) mutable {
    const auto [answer, is_new] = known.try_emplace(escape);
    if (is_new)
      answer->second = !pg::attempt([&] { pg::query(R"(SELECT concat('"', $1, '"')::jsonb)", {escape}); });
    return answer->second;
  };
}

void run_import(pg::Call& call, const Options& options) {
  const formats::Document document = formats::read_document(call.text(0), options.format, storable_here());
  Import import = start(formats::format_of(document), options.source);
  import.force = options.force;
  if (const auto* manifest = std::get_if<formats::DbtManifest>(&document)) {
    import_manifest(import, *manifest);
  } else if (const auto* run = std::get_if<formats::DbtResults>(&document)) {
    import_results(import, *run);
  } else if (const auto* webhook = std::get_if<formats::Webhook>(&document)) {
    import_webhook(import, *webhook, options.asset_label);
  } else {
    import_events(import, std::get<std::vector<formats::LineageEvent>>(document));
  }
  finish(call, import);
}

void require_known(const Import& import, Name scope) {
  const auto known = pg::query(R"(
      SELECT source FROM epicenter.sources WHERE $2 IS NULL
      UNION SELECT source FROM epicenter_internal.origin WHERE $2 IS NULL
      UNION SELECT scope FROM epicenter_internal.origin WHERE source = $1 AND imported AND $2 IS NOT NULL
      UNION SELECT project FROM epicenter_internal.dbt_project WHERE source = $1 AND $2 IS NOT NULL
      UNION SELECT job COLLATE "default" FROM epicenter_internal.openlineage_run WHERE source = $1 AND $2 IS NOT NULL)",
                               {import.source, scope})
                         .column<std::string>();
  if (std::ranges::find(known, scope.value_or(import.source)) != known.end()) return;
  throw Error{sqlstate::undefined,
              "source " + in_quotes(import.source) +
                  (scope ? " has no scope " + in_quotes(*scope) : " does not exist"),
              {},
              scope ? "See epicenter.source_scopes." : "See epicenter.sources."};
}

void remove_checks(Import& import, Name scope) {
  formats::Ledger ledger = load_checks(import, {});
  std::vector<formats::CheckId> removed;
  for (const auto& [id, check] : ledger.checks()) {
    if (!scope || id.project == *scope || id.subject == *scope) removed.push_back(id);
  }
  for (const formats::CheckId& id : removed) ledger.retire(id, "Its source was removed.", ledger.now());
  save_checks(import, ledger);
}

}  // namespace

std::string source_name(std::string_view source) {
  const std::string_view name = trim(source);
  if (!name.empty() && name.size() <= max_source_bytes && one_line(name) == name) return std::string{name};
  throw Error{sqlstate::invalid_value,
              "invalid source name " + in_quotes(source),
              {},
              "Use one line of 1 to " + count_of(max_source_bytes, "byte") + ", such as 'prod'."};
}

void Import::begin() const {
  pg::query(R"(INSERT INTO epicenter_internal.import_source VALUES ($1, $2, clock_timestamp())
               ON CONFLICT (source) DO UPDATE SET format = $2, last_report_at = clock_timestamp())",
            {source, format});
  check_silence_of(source);
}

void Import::declare(graph::Declaration& lineage) {
  lineage.source = source;
  const lineage::Counts counts = lineage::replace(lineage);
  assets += counts.assets;
  edges += counts.edges;
  edges_added += counts.edges_added;
  edges_removed += counts.edges_removed;
}

EPICENTER_FUNCTION(import_document)(pg::Call& call) {
  run_import(call, {call.field(3).text(), call.arg<Name>(1), flag(call, 2), call.field(4).text()});
}

EPICENTER_FUNCTION(import_dbt_manifest)(pg::Call& call) {
  run_import(call, {"dbt_manifest", call.arg<Name>(1), flag(call, 2)});
}

EPICENTER_FUNCTION(import_dbt_results)(pg::Call& call) {
  run_import(call, {"dbt_results", call.arg<Name>(1), flag(call, 2)});
}

EPICENTER_FUNCTION(import_openlineage)(pg::Call& call) {
  run_import(call, {"openlineage", call.arg<Name>(1)});
}

EPICENTER_FUNCTION(import_alertmanager)(pg::Call& call) {
  run_import(call, {"alertmanager", call.arg<Name>(2), false, call.field(1).text()});
}

EPICENTER_FUNCTION(import_catalog_lineage)(pg::Call& call) {
  Import import = start("catalog", call.arg<Name>(0));
  import_catalog(import);
  finish(call, import);
}

EPICENTER_FUNCTION(remove_source)(pg::Call& call) {
  Import import{.source = std::string{trim(call.text(0))}};
  const auto scope = call.arg<Name>(1);
  pg::query("SELECT FROM epicenter_internal.import_source WHERE source = $1 FOR UPDATE", {import.source});
  require_known(import, scope);
  remove_checks(import, scope);
  if (!scope) stop_expecting(import.source);
  pg::query(R"(
      WITH projects AS (DELETE FROM epicenter_internal.dbt_project
                        WHERE source = $1 AND project = coalesce($2, project) RETURNING id),
           nodes AS (DELETE FROM epicenter_internal.dbt_node WHERE project_id IN (TABLE projects)),
           runs AS (DELETE FROM epicenter_internal.openlineage_run WHERE source = $1 AND job = coalesce($2, job)),
           paths AS (DELETE FROM epicenter_internal.openlineage_location WHERE source = $1 AND $2 IS NULL),
           checks AS (DELETE FROM epicenter_internal.import_check
                      WHERE source = $1 AND ($2 IS NULL OR $2 IN (project, subject)))
      DELETE FROM epicenter_internal.import_source WHERE source = $1 AND $2 IS NULL)",
            {import.source, scope});
  const lineage::Counts counts =
      scope ? lineage::replace({import.source, std::string{*scope}}) : lineage::remove_source(import.source);
  import.edges_removed = counts.edges_removed;
  finish(call, import);
}

}  // namespace epicenter::imports
