#include "routing/policy.hpp"

#include "core/names/names.hpp"
#include "pg/sql.hpp"
#include "routing/arguments.hpp"
#include "settings/settings.hpp"

namespace epicenter::routing {
namespace {

const settings::Definition group_wait{
    {.name = "group_wait",
     .type = settings::Type::duration,
     .default_value = "30 seconds",
     .description = "How long a new incident gathers its failures before anyone is told.",
     .can_be_off = true}};

const settings::Definition summary_to{
    {.name = "summary_to",
     .default_value = "off",
     .description = "The destination that gets a short summary of every incident.",
     .can_be_off = true,
     .check = [](std::string_view name) { require_destination(name); }}};

const settings::Definition cooldown{
    {.name = "cooldown",
     .type = settings::Type::duration,
     .default_value = "off",
     .description = "How long after a check was reported a new incident for it is held back.",
     .can_be_off = true}};

const settings::Definition daily_limit{{.name = "daily_limit",
                                        .type = settings::Type::integer,
                                        .default_value = "off",
                                        .description = "How many pages and notices an owner gets in a day. "
                                                       "The rest come as one digest; critical pages pass.",
                                        .can_be_off = true}};

const settings::Definition edit_interval{
    {.name = "edit_interval",
     .type = settings::Type::duration,
     .default_value = "1 minute",
     .description = "The least time between edits of a Slack message as its incident grows.",
     .can_be_off = true}};

// An owner's day follows the time zone of their operating hours.
void load_routes(Policy& policy, Time now) {
  const pg::Result rows = pg::query(R"(
      WITH recent AS (
          SELECT owner, array_agg(created_at) AS times FROM epicenter_internal.message
          WHERE $2 AND created_at > $1 - interval '25 hours' AND purpose IN ('page', 'notice') GROUP BY owner)
      SELECT r.owner, page.name, notify.name, r.page_at,
             epicenter_internal.next_operating_time(r.owner, $1),
             epicenter_internal.next_operating_time(r.owner, (day.today + interval '1 day') AT TIME ZONE day.zone),
             (SELECT count(*) FROM unnest(recent.times) AS at WHERE at >= day.today AT TIME ZONE day.zone)
      FROM epicenter_internal.route r
      LEFT JOIN recent ON recent.owner = r.owner
      LEFT JOIN epicenter_internal.destination page ON page.name = r.page_to
      LEFT JOIN epicenter_internal.destination notify ON notify.name = r.notify_to
      LEFT JOIN epicenter_internal.operating_hours h ON h.owner = r.owner,
           LATERAL (SELECT zone, date_trunc('day', $1 AT TIME ZONE zone) AS today
                    FROM coalesce(h.time_zone, 'UTC') AS zone) AS day
      WHERE coalesce(page.name, notify.name) IS NOT NULL)",
                                    {now, policy.daily_limit.has_value()});
  for (const pg::Row& row : rows) {
    policy.routes[row.get<std::string>(0)] = {row.get<std::string>(0),    std::string{row[1].text()},
                                              std::string{row[2].text()}, stored<Severity>(row[3].text()),
                                              row.get<Time>(4),           row.get<Time>(5),
                                              row.get<std::int64_t>(6)};
  }
}

void load_windows(Policy& policy, const graph::Graph& graph, Time now) {
  const pg::Result rows = pg::query(R"(
      SELECT 'mute', id, until, reason, asset, monitor, '{}'::text[] FROM epicenter_internal.mute WHERE until > $1
      UNION ALL
      SELECT 'blackout', id, ends_at, reason, asset, NULL, coalesce(kinds, '{}') FROM epicenter_internal.blackout
      WHERE starts_at <= $1 AND ends_at > $1)",
                                    {now});
  for (const pg::Row& row : rows) {
    const Silence silence{stored<Reason>(row[0].text()), row.get<std::int64_t>(1), row.get<Time>(2),
                          row.get<std::string>(3)};
    policy.windows.emplace(row[4].null() ? "" : asset_key(graph, row[4].text()),
                           Window{silence, std::string{row[5].text()}, row.get<std::vector<std::string>>(6)});
  }
}

}  // namespace

std::string asset_key(const graph::Graph& graph, std::string_view name) {
  const auto asset = graph.find(name);
  return asset ? std::string{graph.name(*asset)} : names::key(name);
}

Policy load_policy(const graph::Graph& graph, Time now) {
  Policy policy;
  policy.summary_to = summary_to.text().value_or("");
  policy.group_wait = group_wait.duration().value_or(Duration{});
  policy.edit_interval = edit_interval.duration().value_or(Duration{});
  policy.cooldown = cooldown.duration();
  policy.daily_limit = daily_limit.integer();
  policy.unsettled_since = pg::query(R"(SELECT min(created_at) FROM epicenter_internal.draft
                                        WHERE xid >= (SELECT drafts_from FROM epicenter_internal.settler))")
                               .value<std::optional<Time>>();
  for (const pg::Row& row : pg::query("SELECT name, service FROM epicenter_internal.destination")) {
    policy.destinations.emplace(row[0].text(), stored<Service>(row[1].text()));
  }
  load_routes(policy, now);
  load_windows(policy, graph, now);
  return policy;
}

}  // namespace epicenter::routing
