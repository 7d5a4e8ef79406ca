#include "observers/relation.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"
#include "pg/sql.hpp"

namespace epicenter::observers {
namespace {

constexpr const char* undefined_column = "42703";
constexpr std::size_t listed_columns = 20;

std::string names_of(const std::vector<Relation::Column>& columns, bool times_only) {
  std::vector<std::string> names;
  std::size_t total = 0;
  for (const Relation::Column& column : columns) {
    if (!column.readable || (times_only && !column.is_time)) continue;
    if (++total <= listed_columns) names.push_back(in_quotes(column.name));
  }
  return total == 0 ? "It has none." : "It has " + list_in_words(names, total) + ".";
}

}  // namespace

const Relation::Column& Relation::column(std::string_view name) const {
  auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) {
    found = std::ranges::find(columns, names::column_key(name),
                              [](const Column& column) { return names::column_key(column.name); });
  }
  if (found == columns.end()) {
    throw Error(undefined_column, "column " + in_quotes(name) + " of " + quoted + " does not exist", {},
                names_of(columns, false));
  }
  if (!found->readable) {
    throw Error(sqlstate::not_permitted, "permission denied for column " + in_quotes(name) + " of " + quoted);
  }
  return *found;
}

const Relation::Column& Relation::time_column(std::string_view name) const {
  const Column& found = column(name);
  if (found.is_time) return found;
  throw Error(sqlstate::invalid_value,
              "time_column " + in_quotes(name) + " of " + quoted + " is not a timestamp or a date", {},
              "Name a column that is. " + names_of(columns, true));
}

std::optional<Relation> describe_relation(const std::string& schema, const std::string& table,
                                          const std::string& role) {
  const pg::Result found = pg::query(R"(
      SELECT c.oid, format('%I.%I', n.nspname, c.relname),
             has_table_privilege($3::name, c.oid, 'SELECT'),
             (SELECT coalesce(jsonb_object_agg(attname, format_type(atttypid, atttypmod)), '{}') FROM pg_attribute
              WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
             has_schema_privilege($3::name, n.oid, 'USAGE') AND has_any_column_privilege($3::name, c.oid, 'SELECT')
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE n.nspname = $1::name AND c.relname = $2::name AND c.relkind IN ('r', 'p', 'm', 'v', 'f'))",
                                     {schema, table, role});
  if (found.empty()) return std::nullopt;
  Relation relation;
  bool readable = false;
  found[0].into(relation.oid, relation.quoted, relation.wholly_readable, relation.schema, readable);
  if (!readable) {
    throw Error(sqlstate::not_permitted,
                "permission denied: role " + in_quotes(role) + " cannot read " + relation.quoted, {},
                "An observer reads tables as the role that owns it.");
  }
  for (const pg::Row& row : pg::query(R"(
           SELECT attname::text, quote_ident(attname), has_column_privilege($2::name, attrelid, attnum, 'SELECT'),
                  t.typoutput IN ('date_out'::regproc, 'timestamp_out'::regproc, 'timestamptz_out'::regproc),
                  EXISTS (SELECT FROM pg_index i
                          WHERE i.indrelid = attrelid AND i.indkey[0] = attnum AND i.indisvalid AND i.indpred IS NULL
                            AND pg_index_column_has_property(i.indexrelid, 1, 'orderable'))
           FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
           WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)",
                                      {relation.oid, role})) {
    Relation::Column& column = relation.columns.emplace_back();
    row.into(column.name, column.quoted, column.readable, column.is_time, column.indexed);
  }
  for (const pg::Row& row : pg::query(R"(
           WITH RECURSIVE family (oid) AS (
               SELECT $1::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid)
           SELECT oid, oid::regclass::text, relkind IN ('r', 'm'),
                  has_table_privilege($2::name, oid, 'SELECT') AND has_schema_privilege($2::name, relnamespace, 'USAGE')
           FROM family JOIN pg_class USING (oid) WHERE relkind <> 'p' AND relpersistence <> 't' ORDER BY 1)",
                                      {relation.oid, role})) {
    Relation::Part& part = relation.parts.emplace_back();
    row.into(part.oid, part.quoted, part.stored, part.readable);
  }
  return relation;
}

}  // namespace epicenter::observers
