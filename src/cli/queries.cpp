// The subcommands that are one or two SQL statements.
#include <algorithm>
#include <cctype>

#include "cli/commands.hpp"
#include "cli/database.hpp"
#include "cli/output.hpp"

namespace epicenter::cli {
namespace {

class Session {
 public:
  explicit Session(const CommonOptions& common) : database_(common.database), json_(common.json) {
    database_.cancel_on_interrupt();
  }

  Result query(const std::string& sql, const Parameters& parameters = {}) {
    return database_.query(sql, parameters);
  }

  // Scripts get every column of `rows`; people get the `shown` ones, or `when_empty`.
  void list(const std::string& rows, const Parameters& parameters, const std::string& shown,
            std::string_view when_empty) {
    const std::string from = " FROM (" + rows + ") r";
    if (json_) return print_json(query("SELECT coalesce(json_agg(r), '[]')" + from, parameters).text());
    const Result result = query("SELECT " + shown + from, parameters);
    if (result.rows() == 0) return print(when_empty);
    std::vector<std::vector<std::string>> table(static_cast<std::size_t>(result.rows()) + 1);
    for (int column = 0; column < result.columns(); ++column) {
      std::string heading = result.name(column);
      std::ranges::transform(heading, heading.begin(), [](unsigned char c) { return std::toupper(c); });
      table.front().push_back(heading);
      for (int row = 0; row < result.rows(); ++row) {
        table[static_cast<std::size_t>(row) + 1].push_back(result.text(row, column));
      }
    }
    print_table(table);
  }

 private:
  Database database_;
  bool json_;
};

constexpr const char* incident_columns =
    R"(id, status, severity, owner, alert_count AS alerts, failing_assets AS failing,
       downstream_count AS downstream, to_char(opened_at, 'YYYY-MM-DD HH24:MI TZ') AS opened, title)";

// The incidents whose ids are in the array $1, each followed through its merges.
constexpr const char* surviving_incidents = R"(
  WITH RECURSIVE followed AS (
    SELECT id, merged_into FROM epicenter.incidents WHERE id = ANY ($1::bigint[])
    UNION SELECT i.id, i.merged_into FROM epicenter.incidents i JOIN followed f ON i.id = f.merged_into)
  SELECT * FROM epicenter.incidents WHERE id IN (SELECT id FROM followed WHERE merged_into IS NULL) ORDER BY id)";

std::string array_of(const std::vector<std::string>& ids) {
  std::string items;
  for (const std::string& id : ids) items += (items.empty() ? "" : ",") + id;
  return "{" + items + "}";
}

// One statement, so that a wrong id among several changes nothing.
void act_on(const CommonOptions& common, const std::vector<std::string>& ids, const std::string& call,
            Parameters more = {}) {
  Session session{common};
  const std::string array = array_of(ids);
  more.insert(more.begin(), array);
  session.query("SELECT " + call + " FROM (SELECT DISTINCT unnest($1::bigint[]) AS id) given", more);
  session.list(surviving_incidents, {array}, incident_columns, "");
}

}  // namespace

void list_incidents(const CommonOptions& common, const ListOptions& options) {
  const std::string rows = std::string{"SELECT * FROM epicenter."} +
                           (options.all ? "incidents" : "open_incidents") +
                           " WHERE $1 IS NULL OR lower(owner) = lower($1)" +
                           (options.all ? " ORDER BY id DESC" : "") + " LIMIT $2::bigint";
  Session{common}.list(rows, {options.owner, options.limit}, incident_columns,
                       options.all ? "No incidents." : "No open incidents.");
}

void show_incident(const CommonOptions& common, const std::string& id, const Optional& drawing) {
  Session session{common};
  session.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  if (drawing) {
    const std::string text = session.query("SELECT epicenter.draw($1::bigint, $2)", {id, drawing}).text();
    return common.json ? print_json(json_string(text)) : print(text);
  }
  const std::string summary = session.query("SELECT epicenter.summary($1::bigint)", {id}).text();
  const std::string ids = array_of({id});
  const std::string incident = std::string{"("} + surviving_incidents + ") i";
  if (common.json) {
    return print_json(session
                          .query(R"(
      SELECT to_json(r) FROM (
        SELECT i.*, $2 AS summary,
               (SELECT coalesce(json_agg(m ORDER BY m.hops, m.asset), '[]')
                FROM epicenter.incident_members m WHERE m.incident_id = i.id) AS members,
               (SELECT coalesce(json_agg(a ORDER BY a.at), '[]')
                FROM epicenter.incident_activity a WHERE a.incident_id = i.id) AS activity
        FROM )" + incident + ") r",
                                 {ids, summary})
                          .text());
  }
  print(summary);
  print("");
  print(session.query("SELECT epicenter.draw($1::bigint)", {id}).text());
  print("");
  session.list("SELECT * FROM (SELECT a.* FROM epicenter.incident_activity a JOIN " + incident +
                   " ON i.id = a.incident_id ORDER BY a.at DESC LIMIT 20) latest ORDER BY at",
               {ids}, "to_char(at, 'YYYY-MM-DD HH24:MI TZ') AS at, actor, action, detail",
               "No activity yet.");
}

void acknowledge(const CommonOptions& common, const std::vector<std::string>& ids) {
  act_on(common, ids, "epicenter.acknowledge(id)");
}

void resolve(const CommonOptions& common, const std::vector<std::string>& ids,
             const std::string& resolution) {
  act_on(common, ids, "epicenter.resolve(id, $2)", {resolution});
}

void blast_radius(const CommonOptions& common, const WalkOptions& options) {
  Session{common}.list("SELECT * FROM epicenter.blast_radius($1, $2::int, $3)",
                       {options.asset, options.max_depth, options.column},
                       "asset, hops, asset_type AS type, owner", "Nothing is downstream.");
}

int check(const CommonOptions& common, const std::string& asset, const std::string& min_severity) {
  const std::string start = R"({"asset":)" + json_string(asset) + R"(,"healthy":)";
  try {
    Session{common}.query("SELECT epicenter.assert_upstream_healthy($1, $2)", {asset, min_severity});
  } catch (const DatabaseError& error) {
    if (error.code() != sqlstate::wrong_state) throw;
    if (common.json) {
      print_json(start + "false," + error_members(error) + "}");
    } else {
      print(error.what() + ("\n" + error.detail()));
    }
    return exit_status::unhealthy;
  }
  if (common.json) {
    print_json(start + "true}");
  } else {
    print("Nothing upstream of " + asset + " is firing at " + min_severity + " or above.");
  }
  return exit_status::ok;
}

int health(const CommonOptions& common) {
  Session session{common};
  session.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  session.list("SELECT * FROM epicenter.health", {},
               "item, CASE WHEN ok THEN 'yes' ELSE 'NO' END AS ok, detail", "");
  const bool failing = session.query("SELECT FROM epicenter.health WHERE ok IS NOT TRUE").rows() > 0;
  return failing ? exit_status::unhealthy : exit_status::ok;
}

}  // namespace epicenter::cli
