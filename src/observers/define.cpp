// The checks behind create_observer() and add_rule().
#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"
#include "lineage/cache.hpp"
#include "observers/relation.hpp"
#include "observers/target.hpp"
#include "pg/call.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"

namespace epicenter::observers {
namespace {

struct Local {
  std::string asset;
  std::string schema;
  std::string table;
};

// The relations of this database whose names end in `name`. The exact spelling beats the others.
std::vector<Local> relations_named(const std::string& name) {
  const std::vector<std::string> wanted = names::parts(name);
  std::vector<Local> found;
  std::vector<Local> exact;
  for (const pg::Row& row : pg::query(R"(
           SELECT ARRAY[current_database(), nspname, relname]::text[]
           FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
           WHERE lower(relname::text COLLATE "default") = lower($1) AND relkind IN ('r', 'p', 'm', 'v', 'f')
             AND relpersistence <> 't'
             AND ($2 OR nspname NOT IN ('pg_catalog', 'information_schema', 'epicenter', 'epicenter_internal'))
           ORDER BY 1)",
                                      {wanted.back(), wanted.size() > 1})) {
    const auto parts = row.get<std::vector<std::string>>(0);
    if (wanted.size() > parts.size()) break;
    const std::vector<std::string> ending{parts.end() - std::ssize(wanted), parts.end()};
    if (names::key(names::join(ending)) != names::key(name)) continue;
    found.push_back({names::join(parts), parts[1], parts[2]});
    if (ending == wanted) exact.push_back(found.back());
  }
  return exact.empty() ? found : exact;
}

void check_columns(const detectors::Rule& rule, const std::vector<Relation>& relations) {
  for (const Relation& relation : relations) {
    if (!rule.time_column.empty()) relation.time_column(rule.time_column);
  }
  // A listed column need not be in every table, but one that is in none is a mistake.
  for (const auto* listed : {&rule.columns, &rule.excluded_columns}) {
    for (const std::string& name : *listed) {
      const bool somewhere = std::ranges::any_of(relations, [&](const Relation& relation) {
        return std::ranges::any_of(relation.columns, [&](const Relation::Column& column) {
          return names::column_key(column.name) == names::column_key(name);
        });
      });
      if (!somewhere && !relations.empty()) relations.front().column(name);
    }
  }
}

}  // namespace

EPICENTER_FUNCTION(relation_asset)(pg::Call& call) {
  call.returns(names::join(call.arg<std::vector<std::string>>(0)));
}

// What a name given to an observer means: a relation here, or else an asset that lives elsewhere.
EPICENTER_FUNCTION(find_observed)(pg::Call& call) {
  const std::string name = names::checked_display(call.field(0).text(), "asset");
  const auto graph = lineage::current_graph();
  const auto known = graph->find(name);
  std::vector<Local> found = relations_named(known ? std::string{graph->name(*known)} : name);
  if (found.size() > 1) {
    std::vector<std::string> assets;
    for (const Local& local : found) assets.push_back(local.asset);
    assets.resize(std::min<std::size_t>(assets.size(), 10));
    throw Error(sqlstate::ambiguous, "asset name " + in_quotes(name) + " is ambiguous",
                "It matches " + list_in_words(assets, found.size()) + ".", "Add the schema.");
  }
  if (found.empty()) found = relations_named(name);
  if (found.size() == 1) return call.returns_row({found[0].asset, found[0].schema, found[0].table});
  if (!known && !graph->directory().candidates(name).empty()) throw graph->directory().unresolved(name);
  call.returns_row({name, std::nullopt, std::nullopt});
}

// Checks one rule's options, and returns its kind as we spell it.
EPICENTER_FUNCTION(check_rule)(pg::Call& call) {
  const detectors::Kind kind = detectors::find_kind(call.field(0).text());
  if (read_rule(kind, call.text(1)).band_reverted) {
    pg::notice("a band of 100 to 100 would never alert, so the default of 60 to 80 applies");
  }
  call.returns(kind_name(kind));
}

// Checks that an observer's owner can read its tables, and that they have the columns that a rule names.
// The rule is that of the given id, or with NULL each of them.
EPICENTER_FUNCTION(check_observer)(pg::Call& call) {
  std::vector<Relation> relations;
  bool elsewhere = false;
  for (const pg::Row& row : pg::query(R"(
           SELECT t.schema_name, t.table_name, o.owner
           FROM epicenter_internal.observer_target t JOIN epicenter_internal.observer o ON o.id = t.observer_id
           WHERE o.id = $1 ORDER BY t.id)",
                                      {call.arg<int>(0)})) {
    elsewhere = elsewhere || row[0].null();
    if (row[0].null()) continue;
    auto relation =
        describe_relation(row.get<std::string>(0), row.get<std::string>(1), row.get<std::string>(2));
    if (relation) relations.push_back(std::move(*relation));
  }
  std::string time_column;
  for (const pg::Row& row : pg::query("SELECT kind, options, id FROM epicenter_internal.observer_rule WHERE "
                                      "observer_id = $1 ORDER BY id",
                                      {call.arg<int>(0)})) {
    detectors::Rule rule = read_rule(detectors::find_kind(row[0].text()), row[1].text());
    if (!time_column.empty() && !rule.time_column.empty() &&
        names::column_key(rule.time_column) != names::column_key(time_column)) {
      throw Error(
          sqlstate::invalid_value, "the observer already has time_column " + in_quotes(time_column), {},
          "Its freshness rules share one. Create another observer for " + in_quotes(rule.time_column) + ".");
    }
    if (time_column.empty()) time_column = rule.time_column;
    // A table that lives elsewhere may have the column; and one dropped since must not block other changes.
    if (elsewhere || call.arg<std::optional<int>>(1) != row.get<int>(2))
      rule.columns = rule.excluded_columns = {};
    if (call.field(1).null() || call.arg<int>(1) == row.get<int>(2)) check_columns(rule, relations);
  }
}

}  // namespace epicenter::observers
