#include "observers/target.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"
#include "lineage/cache.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"

namespace epicenter::observers {
namespace {

using detectors::Kind;
using detectors::Option;

// A shorter name stands for the target only if it can stand for no other observed asset or relation.
bool is_unambiguous(const Target& target, std::string_view suffix) {
  return !pg::query(R"(
      SELECT EXISTS (SELECT FROM epicenter_internal.observer_target t
                     WHERE t.asset <> $1 AND right('.' || lower(t.asset), length($2) + 1) = '.' || lower($2))
          OR $3 NOT IN ('', 'public') AND $2 = $4 AND EXISTS (
                 SELECT FROM pg_class WHERE relname = $4::name AND relnamespace::regnamespace::text = 'public'))",
                    {target.asset, suffix, target.schema, target.table})
              .value<bool>();
}

// Lineage typed by hand may know db.public.orders as orders, and imported lineage may know orders as
// prod.raw.orders. Alerts go out under the name that it knows.
void find_names(Target& target) {
  const auto graph = lineage::current_graph();
  auto known = graph->find(target.asset);
  const std::string longest{known && graph->name(*known).size() > target.asset.size() ? graph->name(*known)
                                                                                      : target.asset};
  target.names = {target.asset};
  for (std::string_view name = longest; !name.empty(); name = names::without_first_part(name)) {
    if (name != longest && !is_unambiguous(target, name)) continue;
    if (!known && target.profiled()) known = graph->directory().find(name, names::Rule::former_name);
    const auto meant = graph->directory().candidates(name);
    if (meant.empty() || (meant.size() == 1 && meant.front() == known)) target.names.emplace_back(name);
  }
  target.alert_name = known ? graph->name(*known) : target.asset;
  target.names.push_back(target.alert_name);
  for (const std::string& name : target.names) target.keys.push_back(names::key(name));
  std::ranges::sort(target.keys);
  target.keys.erase(std::unique(target.keys.begin(), target.keys.end()), target.keys.end());
}

std::optional<Duration> read_interval(std::string_view text) {
  Duration interval{};
  if (pg::attempt([&] { interval = pg::parse_duration(text); })) return std::nullopt;
  return interval;
}

}  // namespace

bool Target::has(Kind kind) const {
  return std::ranges::any_of(rules, [&](const StoredRule& stored) { return stored.rule.kind == kind; });
}

std::string Target::time_column() const {
  for (const StoredRule& stored : rules) {
    if (!stored.rule.time_column.empty()) return stored.rule.time_column;
  }
  return {};
}

detectors::Rule read_rule(Kind kind, std::string_view options) {
  if (!pg::query("SELECT jsonb_typeof($1) = 'object'", {pg::Jsonb{options}}).value<bool>()) {
    throw Error(sqlstate::invalid_value, "options " + in_quotes(options) + " are not a JSON object");
  }
  std::vector<Option> given;
  // A null is as good as no option.
  for (const pg::Row& row : pg::query(R"(
           SELECT key, jsonb_typeof(value),
                  CASE jsonb_typeof(value)
                  WHEN 'array' THEN ARRAY(SELECT coalesce(v, '') FROM jsonb_array_elements_text(o.value) v)
                  WHEN 'object' THEN ARRAY(SELECT coalesce(e.value, '') FROM jsonb_each_text(o.value) e)
                  ELSE ARRAY[value #>> '{}'] END,
                  CASE jsonb_typeof(value) WHEN 'object' THEN ARRAY(SELECT jsonb_object_keys(o.value)) ELSE '{}' END
           FROM jsonb_each($1) o WHERE value <> 'null')",
                                      {pg::Jsonb{options}})) {
    const std::string_view type = row[1].text();
    given.push_back({row.get<std::string>(0),
                     type == "array"    ? Option::Form::list
                     : type == "object" ? Option::Form::object
                                        : Option::Form::scalar,
                     row.get<std::vector<std::string>>(2), row.get<std::vector<std::string>>(3)});
  }
  return detectors::parse_rule(kind, given, read_interval);
}

std::optional<Target> load_target(int id) {
  const pg::Result rows = pg::query(R"(
      SELECT o.name, o.owner, o.every, o.row_budget, o.timeout, o.time_zone, t.asset, coalesce(t.schema_name, ''),
             coalesce(t.table_name, ''), t.failures, t.fingerprint, t.changed_at, o.id
      FROM epicenter_internal.observer_target t JOIN epicenter_internal.observer o ON o.id = t.observer_id
      WHERE t.id = $1)",
                                    {id});
  if (rows.empty()) return std::nullopt;
  Target target{.id = id};
  int observer_id = 0;
  rows[0].into(target.observer, target.owner, target.every, target.row_budget, target.timeout,
               target.time_zone, target.asset, target.schema, target.table, target.failures,
               target.fingerprint, target.changed_at, observer_id);
  for (const pg::Row& row : pg::query("SELECT id, name, kind, options FROM epicenter_internal.observer_rule "
                                      "WHERE observer_id = $1 ORDER BY id",
                                      {observer_id})) {
    target.rules.push_back({row.get<int>(0), target.observer + ":" + row.get<std::string>(1),
                            read_rule(detectors::find_kind(row[2].text()), row[3].text())});
  }
  find_names(target);
  return target;
}

}  // namespace epicenter::observers
