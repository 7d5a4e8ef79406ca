// The reports on one incident.
#include "reports/incident.hpp"

#include <algorithm>

#include "core/base/cancel.hpp"
#include "core/reports/draw.hpp"
#include "core/reports/exposure.hpp"
#include "core/reports/summary.hpp"
#include "incidents/live.hpp"
#include "lineage/cache.hpp"
#include "pg/call.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"
#include "reports/limit_argument.hpp"

namespace epicenter::reports {

// Returns whether the incident is open.
bool LoadedIncident::read_failures() {
  const pg::Result incident = pg::query(
      "SELECT root_failure_id, root_asset, coalesce(root_kind, ''), root_inferred, opened_at, resolved_at IS "
      "NULL "
      "FROM epicenter_internal.live_incident WHERE id = $1",
      {id_});
  // Enough to stand in for a root failure that is no longer stored.
  incident[0].into(root_.id, root_.asset, root_.kind, root_.inferred, root_.first_seen);
  root_.monitor = root_.kind;
  for (const pg::Row& row :
       pg::query_once("SELECT id, asset, coalesce(monitor, ''), coalesce(column_name, ''), coalesce(kind, "
                      "''), firing, is_root,"
                      "       inferred, first_seen, last_seen, last_alert_id, cleared_at "
                      "FROM epicenter_internal.live_failure WHERE incident_id = $1",
                      {id_})) {
    poll();
    grouping::Failure f;
    row.into(f.id, f.asset, f.monitor, f.column, f.kind, f.firing, f.is_root, f.inferred, f.first_seen,
             f.last_fired.at, f.last_fired.alert_id, f.cleared_at);
    if (f.id == root_.id) root_ = f;
    if (!f.inferred) members_.push_back(std::move(f));
  }
  return incident[0].get<bool>(5);
}

LoadedIncident::LoadedIncident(std::int64_t asked_for)
    : id_(pg::query("SELECT epicenter_internal.require_incident($1)", {asked_for}).value<std::int64_t>()),
      graph_(lineage::current_graph()) {
  if (!read_failures()) {
    scene_ = std::make_unique<Scene>(*graph_, root_, members_, [](graph::AssetId /*asset*/) { return 0; });
    return;
  }
  incidents::with_live([&](incidents::Live& live) {
    live.search.catch_up();
    scene_ = std::make_unique<Scene>(*graph_, root_, members_, [&](graph::AssetId asset) {
      Trouble worst;
      for (const grouping::FailureRef ref : live.search.failures_on(asset)) {
        const grouping::Failure& failure = live.state.failures[ref];
        if (is_trouble(failure) && !failure.inferred)
          worst = std::max(worst, trouble_of(live.state, failure));
      }
      return worst.incident;
    });
  });
}

namespace {

std::string message_of(const grouping::Failure& failure) {
  return pg::query("SELECT left(message, 1000) FROM epicenter.alerts WHERE id = $1",
                   {failure.last_fired.alert_id})
      .value<std::optional<std::string>>()
      .value_or("");
}

std::vector<Facts::Quote> latest_quotes(const LoadedIncident& incident) {
  constexpr std::size_t at_most = 3;
  std::vector<const grouping::Failure*> latest;
  for (const grouping::Failure& member : incident.members()) {
    if (member.id != incident.scene().root().id) latest.push_back(&member);
  }
  std::ranges::sort(latest, std::greater{}, [](const auto* member) {
    return std::pair{member->firing, member->last_fired};
  });
  std::vector<Facts::Quote> quotes;
  for (std::size_t i = 0; i < std::min(latest.size(), at_most); ++i) {
    if (std::string message = message_of(*latest[i]); !message.empty())
      quotes.push_back({latest[i], std::move(message)});
  }
  return quotes;
}

Facts facts_of(const LoadedIncident& incident, std::int64_t asked_for) {
  Facts f{.id = incident.id(),
          .asked_for = asked_for,
          .latest = latest_quotes(incident),
          .now = pg::clock_time()};
  pg::query(
      "SELECT status, severity, coalesce(owner, ''), coalesce(evidence, ''),"
      "       CASE description_source WHEN 'model' THEN description ELSE '' END, coalesce(resolution, ''),"
      "       alert_count, downstream_count, impact_score, last_alert_at, acknowledged_at, snoozed_until, "
      "resolved_at "
      "FROM epicenter.incidents WHERE id = $1",
      {f.id})[0]
      .into(f.status, f.severity, f.owner, f.evidence, f.model_description, f.resolution, f.alert_count,
            f.downstream_count, f.impact_score, f.last_alert_at, f.acknowledged_at, f.snoozed_until,
            f.resolved_at);
  // A person's action settles, so it is never in a draft.
  for (const pg::Row& row : pg::query(
           "SELECT DISTINCT ON (action) action, actor, left(detail, 1000) FROM epicenter_internal.activity "
           "WHERE incident_id = $1 AND action IN ('acknowledged', 'commented') ORDER BY action, id DESC",
           {f.id})) {
    const bool comment = row[0].text() == "commented";
    (comment ? f.commented_by : f.acknowledged_by) = row[1].text();
    if (comment) f.last_comment = row[2].text();
  }
  if (!incident.scene().root().inferred) f.root_message = message_of(incident.scene().root());
  return f;
}

// Other encodings have no characters for drawing lines.
bool can_draw_lines() {
  return pg::server_setting("server_encoding") == "UTF8" && pg::server_setting("client_encoding") == "UTF8";
}

}  // namespace

EPICENTER_FUNCTION(summary)(pg::Call& call) {
  const auto id = call.arg<std::int64_t>(0);
  pg::with_snapshot([&] {
    const LoadedIncident incident{id};
    call.returns(summary(facts_of(incident, id), incident.scene()));
  });
}

EPICENTER_FUNCTION(draw)(pg::Call& call) {
  Format format = parse_format(call.text(1));
  if (format == Format::tree && !can_draw_lines()) format = Format::ascii;
  const std::size_t max_assets = limit_argument(call, 2, "max_assets");
  const auto id = call.arg<std::int64_t>(0);
  pg::with_snapshot([&] { call.returns(draw(LoadedIncident{id}.scene(), format, max_assets)); });
}

EPICENTER_FUNCTION(rebuild_order)(pg::Call& call) {
  const LoadedIncident incident{call.arg<std::int64_t>(0)};
  const Scene& scene = incident.scene();
  const std::vector<std::uint32_t> steps = scene.rebuild_steps();
  pg::Rows rows{call};
  for (std::size_t at = 0; at < steps.size(); ++at) {
    rows.add(steps[at], scene.places()[at].name, condition_name(scene.places()[at].condition));
  }
}

}  // namespace epicenter::reports
