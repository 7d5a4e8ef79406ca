// Adding, changing and removing mutes, blackouts and operating hours.
#include <algorithm>

#include "core/alerts/alert.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/routing/weekdays.hpp"
#include "pg/call.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"
#include "routing/arguments.hpp"

namespace epicenter::routing {
namespace {

constexpr std::size_t max_text_bytes = 2000;
constexpr std::size_t max_kinds = 100;
constexpr std::size_t max_time_zone_bytes = 100;

std::string require_asset(std::string_view name) {
  return pg::query("SELECT epicenter_internal.require_asset($1)", {name}).value<std::string>();
}

std::optional<std::string> optional_text(const pg::Call& call, int position, std::string_view argument) {
  if (call.field(position).null()) return std::nullopt;
  return required_text(call.text(position), argument, max_text_bytes);
}

void check_spell(Time starts_at, Time ends_at) {
  if (starts_at == Time::min() || ends_at == Time::max()) {
    throw Error{sqlstate::invalid_value, "a blackout must have a start and an end"};
  }
  if (ends_at <= starts_at) {
    throw Error{sqlstate::invalid_value, "a blackout must end after it starts"};
  }
}

std::optional<std::vector<std::string>> read_kinds(const pg::Call& call, int position) {
  if (call.field(position).null()) return std::nullopt;
  std::vector<std::string> kinds;
  for (const auto& kind : call.arg<std::vector<std::optional<std::string>>>(position)) {
    kinds.emplace_back(alerts::canonical_kind(required_text(kind.value_or(""), "a kind", max_text_bytes)));
  }
  if (kinds.empty() || kinds.size() > max_kinds) {
    throw Error{sqlstate::invalid_value,
                "kinds must list 1 to " + std::to_string(max_kinds) + " kinds",
                {},
                "Leave it NULL for every kind."};
  }
  return kinds;
}

[[noreturn]] void refuse_blackout(std::int64_t id) {
  throw Error{sqlstate::undefined,
              "blackout " + std::to_string(id) + " does not exist",
              {},
              "See epicenter.blackouts."};
}

// An abbreviation ignores daylight saving and depends on the session, and 'UTC+5' lies west of Greenwich.
std::string require_time_zone(std::string_view name) {
  const auto zone = pg::query(R"(SELECT name FROM pg_timezone_names
                                 WHERE lower(name) = lower($1) AND (name LIKE '%/%' OR name IN ('UTC', 'GMT')))",
                              {required_text(name, "time_zone", max_time_zone_bytes)})
                        .value<std::optional<std::string>>();
  if (zone) return *zone;
  throw Error{sqlstate::invalid_value,
              "invalid time zone " + in_quotes(name),
              {},
              "Use UTC, or a full name from pg_timezone_names such as America/New_York."};
}

}  // namespace

EPICENTER_FUNCTION(mute)(pg::Call& call) {
  const auto until = call.arg<Time>(1);
  if (until == Time::max() || until <= pg::transaction_start()) {
    throw Error{sqlstate::invalid_value,
                until == Time::max() ? "a mute must have an end" : "a mute must end in the future",
                {},
                "Give a time such as now() + interval '2 hours'."};
  }
  const std::string reason = required_text(call.text(2), "reason", max_text_bytes);
  call.returns(pg::query(R"(INSERT INTO epicenter_internal.mute (asset, until, reason, monitor)
                            VALUES ($1, $2, $3, $4) RETURNING id)",
                         {require_asset(call.text(0)), until, reason, optional_text(call, 3, "monitor")})
                   .value<std::int64_t>());
}

EPICENTER_FUNCTION(unmute)(pg::Call& call) {
  // The asset may have left lineage, or joined it under a longer name, since it was muted.
  const auto lifted = pg::query(R"(
      UPDATE epicenter_internal.mute SET until = now(), lifted_by = epicenter_internal.actor()
      WHERE until > now() AND ($2 IS NULL OR lower(monitor) = lower($2))
        AND (lower(asset) = lower($1)
             OR epicenter_internal.resolve_asset(asset) = epicenter_internal.resolve_asset($1)))",
                                {trim(call.text(0)), optional_text(call, 1, "monitor")})
                          .processed();
  if (lifted == 0) {
    throw Error{sqlstate::undefined,
                "asset " + in_quotes(call.text(0)) + " has no such mute",
                {},
                "See epicenter.mutes."};
  }
  call.returns(lifted);
}

EPICENTER_FUNCTION(add_blackout)(pg::Call& call) {
  const auto starts_at = call.arg<Time>(0);
  const auto ends_at = call.arg<Time>(1);
  check_spell(starts_at, ends_at);
  const std::string reason = required_text(call.text(2), "reason", max_text_bytes);
  const std::string asset = call.field(3).null() ? "" : require_asset(call.text(3));
  call.returns(pg::query(R"(INSERT INTO epicenter_internal.blackout (starts_at, ends_at, reason, asset, kinds)
                            VALUES ($1, $2, $3, $4, $5) RETURNING id)",
                         {starts_at, ends_at, reason, pg::or_null(asset), read_kinds(call, 4)})
                   .value<std::int64_t>());
}

EPICENTER_FUNCTION(alter_blackout)(pg::Call& call) {
  const auto id = call.arg<std::int64_t>(0);
  const pg::Result changed = pg::query(R"(
      UPDATE epicenter_internal.blackout
      SET starts_at = coalesce($2, starts_at), ends_at = coalesce($3, ends_at), reason = coalesce($4, reason)
      WHERE id = $1 RETURNING starts_at, ends_at)",
                                       {id, call.arg<std::optional<Time>>(1),
                                        call.arg<std::optional<Time>>(2), optional_text(call, 3, "reason")});
  if (changed.empty()) refuse_blackout(id);
  check_spell(changed[0].get<Time>(0), changed[0].get<Time>(1));
}

EPICENTER_FUNCTION(remove_blackout)(pg::Call& call) {
  const auto id = call.arg<std::int64_t>(0);
  if (pg::query("DELETE FROM epicenter_internal.blackout WHERE id = $1", {id}).processed() == 0)
    refuse_blackout(id);
}

EPICENTER_FUNCTION(set_operating_hours)(pg::Call& call) {
  const std::string owner = required_text(call.text(0), "owner", max_owner_bytes);
  pg::query(
      R"(INSERT INTO epicenter_internal.operating_hours VALUES ($1, $2, $3::time, $4::time, $5)
               ON CONFLICT (owner) DO UPDATE SET days = $2, from_time = $3::time, to_time = $4::time, time_zone = $5)",
      {owner, parse_weekdays(call.text(1)), call.text(2), call.text(3), require_time_zone(call.text(4))});
  if (pg::query("SELECT FROM epicenter_internal.route WHERE owner = $1", {owner}).empty()) {
    pg::notice("owner " + in_quotes(owner) + " has no route yet",
               "The hours apply once epicenter.set_route() gives it one.");
  }
}

EPICENTER_FUNCTION(remove_operating_hours)(pg::Call& call) {
  if (pg::query("DELETE FROM epicenter_internal.operating_hours WHERE owner = $1", {trim(call.text(0))})
          .processed() == 0) {
    throw Error{sqlstate::undefined,
                "owner " + in_quotes(call.text(0)) + " has no operating hours",
                {},
                "See epicenter.operating_hours."};
  }
}

}  // namespace epicenter::routing
