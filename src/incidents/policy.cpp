// The settings and rules that grouping follows.
#include "incidents/policy.hpp"

#include "core/alerts/alert.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "pg/call.hpp"
#include "pg/sql.hpp"
#include "pg/table.hpp"
#include "settings/settings.hpp"

namespace epicenter::incidents {
namespace {

using grouping::Reach;
using settings::Definition;
using settings::Type;

constexpr std::size_t max_kind_bytes = 200;
constexpr std::int64_t max_user_rules = 500;

const Definition preset{{.name = "grouping",
                         .type = Type::choice,
                         .default_value = "balanced",
                         .description = "The preset of rules on which kind of failure can explain which.",
                         .choices = {"balanced", "strict", "lineage"}}};
const Definition max_depth{{.name = "max_depth",
                            .type = Type::integer,
                            .default_value = "off",
                            .description = "How many hops downstream a failure can explain another.",
                            .can_be_off = true}};

settings::Specification time_limit(std::string_view name, std::string_view default_value,
                                   std::string_view description) noexcept {
  return {name, Type::duration, default_value, description, true};
}

const Definition promotion_window{time_limit(
    "promotion_window", "24 hours", "How long before its cause a failure can have been first seen.")};
const Definition recency_window{
    time_limit("recency_window", "7 days", "How long after it last fired a failure can explain a new one.")};
const Definition recovery_grace{
    time_limit("recovery_grace", "24 hours",
               "How long after a root clears its firing members get incidents of their own.")};
const Definition flap_window{time_limit(
    "flap_window", "1 hour", "How long a check that came back after an auto-resolve must stay clear.")};

grouping::Rules current_rules() {
  std::vector<grouping::Rule> rules;
  pg::Table{"grouping_override"}.scan_index("grouping_override_pkey", [&](const pg::Row& row) {
    const Reach reach = row[2].text() == "none" ? Reach::none : grouping::parse_reach(row[2].text());
    rules.push_back({row.get<std::string>(0), row.get<std::string>(1), reach, row.get<bool>(3), "user"});
  });
  return grouping::Rules{preset.shown(), std::move(rules)};
}

std::string kind_argument(const pg::Call& call, int position) {
  const std::string_view given = call.text(position);
  if (trim(given).empty() || given.size() > max_kind_bytes) {
    const auto& familiar = alerts::familiar_kinds();
    throw Error(sqlstate::invalid_value, "invalid kind " + in_quotes(given), {},
                "Use *, a kind of your own of up to 200 bytes, or one of " +
                    list_in_words({familiar.begin(), familiar.end()}, 0, "or") + ".");
  }
  return grouping::rule_kind(given);
}

void store_rule(const pg::Call& call, Reach reach, bool by_column) {
  pg::query(R"(INSERT INTO epicenter_internal.grouping_override VALUES ($1, $2, $3, $4)
               ON CONFLICT (cause, effect) DO UPDATE SET reach = $3, by_column = $4)",
            {kind_argument(call, 0), kind_argument(call, 1), grouping::reach_name(reach), by_column});
  if (pg::query("SELECT count(*) FROM epicenter_internal.grouping_override").value<std::int64_t>() >
      max_user_rules) {
    throw Error(sqlstate::limit_exceeded, "the limit is " + count_of(max_user_rules, "grouping rule"), {},
                "Use * for any kind, or remove rules with epicenter.reset_grouping().");
  }
}

}  // namespace

grouping::Policy current_policy() {
  const auto depth = max_depth.integer();
  return {.rules = current_rules(),
          .max_depth = depth ? std::optional{static_cast<std::uint32_t>(*depth)} : std::nullopt,
          .promotion_window = promotion_window.duration(),
          .recency_window = recency_window.duration(),
          .recovery_grace = recovery_grace.duration(),
          .flap_window = flap_window.duration()};
}

EPICENTER_FUNCTION(allow_grouping)(pg::Call& call) {
  store_rule(call, grouping::parse_reach(call.text(2)), call.arg<bool>(3));
}

EPICENTER_FUNCTION(forbid_grouping)(pg::Call& call) { store_rule(call, Reach::none, false); }

EPICENTER_FUNCTION(reset_grouping)(pg::Call& call) {
  call.returns(pg::query("DELETE FROM epicenter_internal.grouping_override WHERE cause = $1 AND effect = $2",
                         {kind_argument(call, 0), kind_argument(call, 1)})
                   .processed() > 0);
}

EPICENTER_FUNCTION(list_grouping_rules)(pg::Call& call) {
  const grouping::Rules rules = current_rules();
  pg::Rows rows{call};
  for (const grouping::Rule& rule : rules.in_force()) {
    rows.add(rule.cause, rule.effect, grouping::reach_name(rule.reach), rule.by_column, rule.origin);
  }
}

}  // namespace epicenter::incidents
