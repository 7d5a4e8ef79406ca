// The command line. This is the only file that includes CLI11.
#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "core/base/text.hpp"

namespace epicenter::cli {
namespace {

struct Arguments {
  CommonOptions common;
  ImportOptions import;
  ListOptions list;
  WalkOptions walk;
  ServeOptions serve;
  std::string id;
  std::vector<std::string> ids;
  std::string asset;
  Optional drawing;
  std::string resolution = "fixed";
  std::string min_severity = "critical";
  int status = exit_status::ok;
};

// People copy "#12" from a message.
CLI::Validator whole_number() {
  return {[](std::string& value) -> std::string {
            if (value.starts_with('#')) value.erase(0, 1);
            const bool valid = !value.empty() && value.find_first_not_of("0123456789") == std::string::npos;
            return valid ? "" : in_quotes(value) + " is not a whole number";
          },
          ""};
}

void add_common(CLI::App& app, CommonOptions& common) {
  app.add_option("-d,--dbname", common.database, "Database name, connection string or URI")
      ->type_name("DATABASE");
  if (app.get_name() != "serve") app.add_flag("--json", common.json, "Print JSON, for scripts");
}

CLI::App& add_command(CLI::App& app, Arguments& arguments, const std::string& name,
                      const std::string& description, const std::string& role, const std::string& notes) {
  CLI::App& command = *app.add_subcommand(name, description);
  add_common(command, arguments.common);
  command.footer(notes + "\n\nNeeds the role epicenter_" + role + ".");
  return command;
}

void add_import(CLI::App& app, Arguments& a) {
  auto& command =
      add_command(app, a, "import", "Import dbt, OpenLineage, Alertmanager or CSV files", "importer",
                  R"(Examples:
  epicenter import target/                dbt's manifest, then its results
  epicenter import edges.csv              columns upstream and downstream
  epicenter import alerts.csv.gz          columns asset, kind, severity, message, ...
  epicenter import --source staging events.jsonl

All the files are imported, or none.)");
  command.add_option("paths", a.import.paths, "Files, folders, or - for standard input")
      ->required()
      ->type_name("");
  command.add_option("--source", a.import.source, "Name that keeps these imports apart from others")
      ->type_name("NAME");
  command.add_flag("--force", a.import.force, "Take a dbt run that looks like a developer's");
  command.add_flag("-n,--dry-run", a.import.dry_run, "Report what would change, and keep nothing");
  command.add_option("--asset-label", a.import.asset_label, "Alertmanager label that names the asset")
      ->type_name("LABEL");
  command.add_option("--encoding", a.import.encoding, "Of files with no byte-order mark (default: UTF-8)")
      ->type_name("NAME");
  command.add_option("--date-order", a.import.date_order, "How to read 01/02/2027 in a CSV file")
      ->type_name("dmy|mdy")
      ->transform(CLI::IsMember({"dmy", "mdy"}, CLI::ignore_case).description(""));
  command.callback([&a] { import_files(a.common, a.import); });
}

void add_incident_commands(CLI::App& app, Arguments& a) {
  auto& list = add_command(app, a, "incidents", "List open incidents, worst first", "reader",
                           "Example:\n  epicenter incidents --owner payments");
  list.add_flag("-a,--all", a.list.all, "Resolved and merged ones too, newest first");
  list.add_option("--owner", a.list.owner, "Only this owner's")->type_name("OWNER");
  list.add_option("--limit", a.list.limit, "At most this many")->type_name("N")->transform(whole_number());
  list.callback([&a] { list_incidents(a.common, a.list); });

  auto& show =
      add_command(app, a, "show", "Show an incident: summary, tree and latest activity", "reader",
                  "Examples:\n  epicenter show 12\n  epicenter show 12 --draw dot | dot -Tsvg > 12.svg");
  show.add_option("id", a.id, "The incident")->required()->type_name("")->transform(whole_number());
  show.add_option("--draw", a.drawing, "Print only its picture: tree, mermaid or dot")->type_name("FORMAT");
  show.callback([&a] { show_incident(a.common, a.id, a.drawing); });

  auto& ack =
      add_command(app, a, "ack", "Acknowledge incidents", "responder", "Example:\n  epicenter ack 12 14");
  ack.alias("acknowledge");
  ack.add_option("ids", a.ids, "The incidents")->required()->type_name("")->transform(whole_number());
  ack.callback([&a] { acknowledge(a.common, a.ids); });

  auto& close = add_command(app, a, "resolve", "Resolve incidents", "responder",
                            "Example:\n  epicenter resolve 12 --as false_positive");
  close.add_option("ids", a.ids, "The incidents")->required()->type_name("")->transform(whole_number());
  close
      .add_option("--as,--resolution", a.resolution,
                  "fixed (default), expected, false_positive, known_error or duplicate")
      ->type_name("WORD");
  close.callback([&a] { resolve(a.common, a.ids, a.resolution); });
}

void add_asset_commands(CLI::App& app, Arguments& a) {
  auto& blast = add_command(app, a, "blast-radius", "List the assets downstream of one, nearest first",
                            "reader", "Example:\n  epicenter blast-radius raw.orders --column amount");
  blast.add_option("asset", a.walk.asset, "A full name, alias or unique ending")->required()->type_name("");
  blast.add_option("--max-depth", a.walk.max_depth, "At most this many hops")
      ->type_name("N")
      ->transform(whole_number());
  blast.add_option("--column", a.walk.column, "Follow only this column")->type_name("NAME");
  blast.callback([&a] { blast_radius(a.common, a.walk); });

  auto& gate = add_command(app, a, "check", "Fail if something upstream of an asset is firing", "reader",
                           "Example:\n  epicenter check fct_revenue && dbt build -s fct_revenue\n\n"
                           "Exit status: 0 if nothing is firing, 1 if something is, 2 if it could not tell.");
  gate.add_option("asset", a.asset, "A full name, alias or unique ending")->required()->type_name("");
  gate.add_option("--min-severity", a.min_severity, "info, warning or critical (default)")->type_name("WORD");
  gate.callback([&a] { a.status = check(a.common, a.asset, a.min_severity); });
}

void add_service_commands(CLI::App& app, Arguments& a) {
  add_command(app, a, "health", "Show whether pg_epicenter itself is working", "reader",
              "Exit status: 0 if every item is ok, 1 if one is not, 2 if it could not tell.")
      .callback([&a] { a.status = health(a.common); });

  auto& command =
      add_command(app, a, "serve", "Receive Alertmanager's and OpenLineage's HTTP requests", "importer",
                  R"(Endpoints, which all need the header Authorization: Bearer TOKEN:
  POST /api/v1/alertmanager    Alertmanager's webhook
  POST /api/v1/lineage         OpenLineage events
  GET  /ready                  200 if the database would take an import

Example:
  EPICENTER_TOKEN=$(cat /etc/epicenter/token) epicenter serve --listen 9470)");
  command.add_option("--listen", a.serve.listen, "Default: " + a.serve.listen)->type_name("[HOST:]PORT");
  command.add_option("--token-file", a.serve.token_file, "Holds the bearer token (default: EPICENTER_TOKEN)")
      ->type_name("FILE");
  command.add_option("--max-body", a.serve.max_body_bytes, "Largest request, unzipped (default: 16MB)")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->check(CLI::Range(std::size_t{1}, std::size_t{1000} << 20U).description(""))
      ->type_name("SIZE");
  command
      .add_option("--timeout", a.serve.timeout_seconds,
                  "Answer 503 if the database takes longer (default: 30)")
      ->check(CLI::Range(1, 3600).description(""))
      ->type_name("SECONDS");
  command.add_option("--source", a.serve.source, "Source for requests with no ?source=")->type_name("NAME");
  command.add_option("--asset-label", a.serve.asset_label, "Label for requests with no ?asset_label=")
      ->type_name("LABEL");
  auto* certificate =
      command.add_option("--tls-cert", a.serve.tls_certificate, "Serve HTTPS with this PEM file");
  auto* key = command.add_option("--tls-key", a.serve.tls_key, "The certificate's key");
  certificate->type_name("FILE")->needs(key);
  key->type_name("FILE")->needs(certificate);
  command.callback([&a] { serve(a.common, a.serve); });
}

int run(int argc, char** argv) {
  Arguments arguments;
  CLI::App app{"Imports lineage and alerts into pg_epicenter, and works with its incidents.", "epicenter"};
  app.set_version_flag("-V,--version", "epicenter " EPICENTER_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  add_common(app, arguments.common);
  add_import(app, arguments);
  add_incident_commands(app, arguments);
  add_asset_commands(app, arguments);
  add_service_commands(app, arguments);
  app.footer(
      R"(It connects as psql does: PGHOST, PGPORT, PGUSER, PGDATABASE, PGPASSWORD, PGSERVICE, ~/.pgpass.
Exit status: 0 on success, 1 when check or health finds a problem, 2 on an error.
For examples, run: epicenter SUBCOMMAND --help)");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& asked) {
    return app.exit(asked);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw Error(sqlstate::invalid_value, error.what(), {},
                "See epicenter " + (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help.");
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return exit_status::error;
  }
  if (!std::cout.flush()) throw Error(sqlstate::internal, "cannot write to standard output");
  return arguments.status;
}

}  // namespace
}  // namespace epicenter::cli

int main(int argc, char** argv) {
  using epicenter::Error;
  try {
    return epicenter::cli::run(argc, argv);
  } catch (const Error& error) {
    epicenter::cli::log_error(error);
  } catch (const std::exception& error) {
    epicenter::cli::log_error(Error{epicenter::sqlstate::internal, error.what()});
  }
  return epicenter::cli::exit_status::error;
}
