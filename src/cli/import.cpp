// epicenter import
#include "cli/commands.hpp"
#include "cli/csv_import.hpp"
#include "cli/database.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "core/base/text.hpp"

namespace epicenter::cli {
namespace {

struct Imported {
  std::string format;
  std::string counts;  // for people
  std::string json;    // an object
};

std::string size_in_words(std::size_t bytes) {
  constexpr std::size_t kilobyte = 1024;
  const bool large = bytes >= kilobyte * kilobyte;
  return std::to_string(large ? bytes / kilobyte / kilobyte : bytes / kilobyte + 1) + (large ? " MB" : " kB");
}

Imported send_json(Database& database, const std::string& name, std::string_view text,
                   const ImportOptions& options) {
  const Result result = database.query(
      R"(SELECT r.format, r.note, to_json(r),
                (SELECT string_agg(replace(key, '_', ' ') || ' ' || value::text, ', ' ORDER BY ordinality)
                 FROM json_each(to_json(r)) WITH ORDINALITY
                 WHERE json_typeof(value) = 'number' AND value::text <> '0')
         FROM epicenter.import_document($1, source => $2, force => $3::boolean, asset_label => $4) r)",
      {text, options.source, options.force ? "true" : "false", options.asset_label});
  if (!result.text(0, 1).empty()) log(name + ": " + result.text(0, 1));
  const std::string counts = result.text(0, 3);
  return {result.text(0, 0), counts.empty() ? "nothing new" : counts, result.text(0, 2)};
}

Imported send_csv(Database& database, const std::string& name, std::string_view text,
                  const ImportOptions& options) {
  const CsvCounts counts = import_csv(database, text, options);
  std::vector<std::string> ignored;
  for (const std::string& column : counts.ignored_columns) ignored.push_back(in_quotes(column));
  if (!ignored.empty()) {
    log(name + ": ignored the column" + (ignored.size() > 1 ? "s " : " ") + list_in_words(ignored));
  }
  const std::string format = std::string{counts.table} + "_csv";
  const std::string rows = std::to_string(counts.rows);
  return {format, "rows " + rows, R"({"format":")" + format + R"(","rows":)" + rows + "}"};
}

Imported import_file(Database& database, const std::string& path, const ImportOptions& options,
                     Progress& progress) {
  const std::string name = path == "-" ? "standard input" : path;
  try {
    progress.now_doing("reading " + name);
    const std::string text = read_text(path, options.encoding);
    if (trim(text).empty()) throw Error(sqlstate::invalid_document, "the file is empty");
    progress.now_doing("importing " + name + " (" + size_in_words(text.size()) + ")");
    return (is_json(path, text) ? send_json : send_csv)(database, name, text, options);
  } catch (const Error& error) {
    throw Error(error.sqlstate(), name + ": " + error.what(), error.detail(), error.hint());
  }
}

}  // namespace

void import_files(const CommonOptions& common, const ImportOptions& options) {
  const std::vector<std::string> files = files_to_import(options.paths);
  Database database{common.database};
  database.cancel_on_interrupt();

  std::vector<std::vector<std::string>> table{{"FILE", "FORMAT", "IMPORTED"}};
  std::string json;
  {
    // One transaction: if a run's results are refused, its manifest must not stay either.
    Progress progress;
    database.query("BEGIN ISOLATION LEVEL READ COMMITTED");
    for (const std::string& file : files) {
      const Imported imported = import_file(database, file, options, progress);
      table.push_back({file, imported.format, imported.counts});
      json += (json.empty() ? R"({"file":)" : ",\n {\"file\":") + json_string(file) + "," +
              imported.json.substr(1);
    }
    database.query(options.dry_run ? "ROLLBACK" : "COMMIT");
  }
  if (common.json) {
    print_json("[" + json + "]");
  } else {
    print_table(table);
  }
  if (options.dry_run) log("dry run: nothing was kept");
}

}  // namespace epicenter::cli
