#include "correlation/store.hpp"

#include <algorithm>

#include "core/grouping/figures.hpp"
#include "core/grouping/overrides.hpp"
#include "core/names/names.hpp"
#include "lineage/cache.hpp"
#include "pg/job.hpp"
#include "pg/sql.hpp"
#include "pg/table.hpp"

namespace epicenter::correlation {
namespace {

using grouping::State;

std::string_view text_of(const settings::Stamp& stamp) { return {stamp.data(), stamp.size()}; }

// Returns whether there was any row.
bool store_rows(const char* table, const State& state, void (*changed)(const State&, incidents::SinkFor)) {
  bool any = false;
  pg::Table{table}.write([&](pg::TableSink& rows) {
    changed(state, [&](const grouping::Storage& storage) -> pg::RowSink& {
      any = true;
      rows.replace_existing(storage.stored);
      return rows;
    });
  });
  return any;
}

void delete_removed_failures(const State& state) {
  for (const auto& [id, heir] : state.removed_failures) {
    pg::query("UPDATE epicenter_internal.alert_link SET failure_id = $2 WHERE failure_id = $1", {id, heir});
    pg::query("DELETE FROM epicenter_internal.failure WHERE id = $1", {id});
  }
}

// For incidents that were merged, in an earlier settling, into one that has now been merged itself.
void redirect_older_merges(const State& state) {
  std::vector<std::int64_t> losers;
  std::vector<std::int64_t> survivors;
  for (const grouping::Incident& incident : state.incidents) {
    if (!incident.merged_into || !incident.storage.stored) continue;
    losers.push_back(incident.id);
    survivors.push_back(*incident.merged_into);
  }
  if (losers.empty()) return;
  pg::query_once(R"(UPDATE epicenter_internal.incident i SET merged_into = m.survivor
                    FROM unnest($1, $2) m (loser, survivor) WHERE i.merged_into = m.loser)",
                 {losers, survivors});
}

Time latest_pass(const State& state) {
  Time latest = state.stored_passes_until;
  for (const auto& [key, check] : state.checks) {
    if (check.passed) latest = std::max(latest, check.passed->at);
  }
  return latest;
}

// The lowest xid that a draft left behind can have.
std::int64_t first_unsettled_xid(const pg::Horizon& horizon) {
  return std::min(horizon.running.empty() ? horizon.end : horizon.running.front(), pg::transaction_id());
}

}  // namespace

void rehome_checks() {
  const auto graph = lineage::current_graph();
  std::vector<std::int64_t> ids;
  std::vector<std::string> names;
  std::vector<bool> placed;
  Time passes_until = Time::min();
  pg::Table{"check_state"}.scan(
      [&](const pg::Row& row) {
        passes_until = std::max(passes_until, row.get<std::optional<Time>>(6).value_or(Time::min()));
        const std::string_view stored = row[1].text();
        const auto asset = graph->find(stored);
        if (asset ? row.get<bool>(2) && graph->name(*asset) == stored : !row.get<bool>(2)) return;
        ids.push_back(row.get<std::int64_t>(0));
        names.push_back(asset ? std::string{graph->name(*asset)} : names::key(stored));
        placed.push_back(asset.has_value());
      },
      7);
  pg::query("UPDATE epicenter_internal.settler SET passes_until = $1", {passes_until});
  if (ids.empty()) return;
  pg::query_once(R"(UPDATE epicenter_internal.check_state c SET asset = h.asset, placed = h.placed
                    FROM unnest($1, $2, $3) h (id, asset, placed) WHERE c.id = h.id)",
                 {ids, names, placed});
  // Two names may have turned out to be one check. The row with the latest news stays.
  pg::query_once(R"(DELETE FROM epicenter_internal.check_state WHERE id IN (
                        SELECT id FROM (
                            SELECT id, row_number() OVER (PARTITION BY asset, monitor, lower(column_name)
                                                          ORDER BY greatest(passed_at, resolved_at) DESC, id DESC)
                            FROM epicenter_internal.check_state WHERE asset IN (SELECT unnest($1))) twins
                        WHERE row_number > 1))",
                 {names});
  pg::query("UPDATE epicenter_internal.stamp SET value = DEFAULT WHERE topic = 'incidents'");
}

void store(incidents::Live& live, const settings::Stamp& lineage) {
  State& state = live.state;
  grouping::follow_merges(state);
  redirect_older_merges(state);
  grouping::refresh_figures(state);

  bool changed = !live.draft_ids.empty() || !state.notes.empty();
  changed |= store_rows("incident", state, incidents::changed_incidents);
  changed |= store_rows("failure", state, incidents::changed_failures);
  changed |= store_rows("check_state", state, incidents::changed_checks);
  pg::Table{"alert_link"}.write([&](pg::TableSink& rows) {
    incidents::new_links(state,
                         [&](const grouping::Failure& failure) { rows.add(failure.id, failure.new_alerts); });
  });
  pg::Table{"activity"}.write([&](pg::TableSink& rows) {
    incidents::new_activity(state, rows, [] { return std::optional{pg::next_value("activity_id")}; });
  });
  delete_removed_failures(state);

  if (!live.draft_ids.empty()) {
    pg::query_once("DELETE FROM epicenter_internal.draft WHERE xid >= $1::text::xid8 AND id = ANY ($2)",
                   {live.progress.drafts_from, std::vector(live.draft_ids.begin(), live.draft_ids.end())});
  }
  if (changed || live.progress.lineage != lineage || live.progress.settings != live.stamps.settings) {
    pg::query(R"(UPDATE epicenter_internal.settler
                 SET lineage_stamp = $1, settings_stamp = $2, drafts_from = $3::text::xid8, passes_until = $4)",
              {text_of(lineage), text_of(live.stamps.settings), first_unsettled_xid(live.horizon),
               latest_pass(state)});
    pg::query("UPDATE epicenter_internal.stamp SET value = DEFAULT WHERE topic = 'incidents'");
    pg::wake_workers();
  }
}

}  // namespace epicenter::correlation
