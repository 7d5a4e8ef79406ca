// This database's own lineage.
#include <unordered_map>

#include "core/base/cancel.hpp"
#include "core/names/names.hpp"
#include "imports/import.hpp"
#include "pg/call.hpp"
#include "pg/sql.hpp"
#include "pg/view_columns.hpp"

namespace epicenter::imports {
namespace {

constexpr std::string_view users_relations = R"(
    SELECT c.oid::bigint, n.nspname::text, c.relname::text,
           CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized_view' ELSE 'table' END
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
      AND NOT EXISTS (SELECT FROM pg_depend d
                      WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
    ORDER BY c.oid)";

// A view also reads what its functions do, where the catalog knows their bodies. A partition feeds its
// parent.
constexpr std::string_view dependencies = R"(
    WITH RECURSIVE rule AS (SELECT oid, ev_class, ev_action FROM pg_rewrite WHERE ev_type = '1' AND ev_class = ANY ($1::oid[])),
    used (view_id, classid, objid) AS (
        SELECT ev_class, 'pg_rewrite'::regclass::oid, oid FROM rule
        UNION
        SELECT view_id, d.refclassid, d.refobjid FROM used JOIN pg_depend d USING (classid, objid)
        WHERE classid <> 'pg_class'::regclass AND d.refclassid IN ('pg_class'::regclass, 'pg_proc'::regclass))
    SELECT objid::bigint, view_id::bigint, NULL, NULL FROM used WHERE classid = 'pg_class'::regclass
    UNION ALL
    SELECT inhrelid::bigint, inhparent::bigint, NULL, NULL FROM pg_inherits
    UNION ALL
    SELECT c.relation, ev_class::bigint, up.attname::text, down.attname::text
    FROM rule CROSS JOIN epicenter_internal.view_columns(ev_action) c
    JOIN pg_attribute up ON up.attrelid = c.relation::oid AND c.relation_column IN (0, up.attnum)
                        AND up.attnum > 0 AND NOT up.attisdropped
    JOIN pg_attribute down ON down.attrelid = ev_class AND down.attnum = c.view_column)";

}  // namespace

void import_catalog(Import& import) {
  import.begin();
  graph::Declaration lineage{.scope = "this database"};
  const auto database = pg::query("SELECT current_database()::text").value<std::string>();
  std::unordered_map<std::int64_t, std::size_t> positions;
  std::vector<std::int64_t> relations;
  for (const pg::Row& row : pg::query_once(users_relations)) {
    poll();
    relations.push_back(row.get<std::int64_t>(0));
    positions.emplace(relations.back(), lineage.assets.size());
    lineage.assets.push_back(
        {.name = names::join({database, row.get<std::string>(1), row.get<std::string>(2)}),
         .type = row.get<std::string>(3),
         .builds = true});
  }
  for (const pg::Row& row : pg::query_once(dependencies, {relations})) {
    poll();
    const auto upstream = positions.find(row.get<std::int64_t>(0));
    const auto downstream = positions.find(row.get<std::int64_t>(1));
    if (upstream == positions.end() || downstream == positions.end() || upstream == downstream) continue;
    lineage.edges.push_back(
        {upstream->second, downstream->second, std::string{row[2].text()}, std::string{row[3].text()}});
  }
  import.declare(lineage);
}

EPICENTER_FUNCTION(view_columns)(pg::Call& call) {
  const std::vector<pg::ColumnUse> uses = pg::view_columns(call.text(0));
  pg::Rows rows{call};
  for (const pg::ColumnUse& use : uses) rows.add(use.view_column, use.relation, use.relation_column);
}

}  // namespace epicenter::imports
