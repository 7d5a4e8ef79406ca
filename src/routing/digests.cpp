#include "routing/digests.hpp"

#include <algorithm>

#include "core/messages/compose.hpp"
#include "pg/sql.hpp"
#include "routing/history.hpp"

namespace epicenter::routing {
namespace {

Message addressed(Address address, Service service, Time now) {
  Message message{std::move(address)};
  message.service = service;
  message.created_at = now;
  message.severity = Severity::info;
  return message;
}

// A digest waits for its owner's hours, and for the end of a blackout of everything.
Time earliest_for(const Route& route, const Policy& policy) {
  Time earliest = route.hours_open_at;
  for (auto [entry, end] = policy.windows.equal_range(""); entry != end; ++entry) {
    if (entry->second.kinds.empty()) earliest = std::max(earliest, entry->second.silence.until);
  }
  return earliest;
}

void send_digest(const Route& route, const Policy& policy, Time now) {
  const pg::Result rows = pg::query(R"(
      WITH held AS (UPDATE epicenter_internal.hold SET outcome = 'digest'
                    WHERE reason = 'daily_limit' AND outcome = 'held' AND owner = $1 RETURNING incident_id)
      SELECT DISTINCT id, title, resolved_at IS NULL AS open, impact_score
      FROM held JOIN epicenter_internal.survivor ON of_id = incident_id
      ORDER BY open DESC, impact_score DESC, id)",
                                    {route.owner});
  std::vector<messages::DigestLine> lines;
  std::vector<std::int64_t> open;
  for (const pg::Row& row : rows) {
    messages::DigestLine& line = lines.emplace_back();
    row.into(line.incident, line.title, line.open);
    if (line.open) open.push_back(line.incident);
  }
  const std::string& destination = route.destination_for(Purpose::summary);
  const Service service = policy.destinations.at(destination);
  const std::int64_t id =
      enqueue(addressed({Purpose::summary, Event::digest, route.owner, destination}, service, now),
              messages::compose_digest(route.owner, lines));
  // A pager alert has to be closed even if it only lists what has ended.
  if (!open.empty() || service == Service::pagerduty) {
    pg::query("UPDATE epicenter_internal.message SET awaited = $2 WHERE id = $1", {id, open});
  }
}

void resolve_digests(Time now) {
  const pg::Result rows = pg::query(R"(
      UPDATE epicenter_internal.message m SET awaited = NULL
      WHERE awaited IS NOT NULL
        AND NOT EXISTS (SELECT FROM epicenter_internal.survivor WHERE of_id = ANY (m.awaited) AND resolved_at IS NULL)
      RETURNING id, owner, destination, service)");
  for (const pg::Row& row : rows) {
    Message message =
        addressed({Purpose::resolved, Event::resolved, row.get<std::string>(1), row.get<std::string>(2)},
                  stored<Service>(row[3].text()), now);
    message.about = {row.get<std::int64_t>(0)};
    enqueue(message, messages::compose_digest_resolved(message.owner));
  }
}

}  // namespace

void send_digests(const Policy& policy, Time now) {
  for (const pg::Row& row : pg::query(R"(SELECT owner, min(held_until) FROM epicenter_internal.hold
                                         WHERE reason = 'daily_limit' AND outcome = 'held' GROUP BY owner)")) {
    const std::string_view owner = row[0].text();
    const Route* route = policy.route_of(owner);
    if (route == nullptr) {
      pg::query(R"(UPDATE epicenter_internal.hold SET outcome = 'superseded'
                   WHERE reason = 'daily_limit' AND outcome = 'held' AND owner = $1)",
                {owner});
    } else if (policy.daily_limit && route->told_today >= *policy.daily_limit && row.get<Time>(1) > now) {
      continue;
    } else if (const Time earliest = earliest_for(*route, policy); earliest > now) {
      pg::query(R"(UPDATE epicenter_internal.hold SET held_until = $2
                   WHERE reason = 'daily_limit' AND outcome = 'held' AND owner = $1 AND held_until <> $2)",
                {owner, earliest});
    } else {
      send_digest(*route, policy, now);
    }
  }
  resolve_digests(now);
}

}  // namespace epicenter::routing
