#include "core/formats/dbt_results.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/formats/fields.hpp"

namespace epicenter::formats {
namespace {

DbtStatus read_status(const Json& result, bool freshness) {
  using enum DbtStatus;
  static const std::map<std::string, DbtStatus> statuses{{"success", success},     {"pass", pass},
                                                         {"warn", warn},           {"fail", fail},
                                                         {"error", error},         {"partial_success", error},
                                                         {"runtime_error", error}, {"skipped", skipped},
                                                         {"no_op", unchanged},     {"reused", unchanged}};
  const std::string word = keyword(result["status"].text);
  // Early releases of dbt Fusion say "error" for a test that found bad rows.
  if (word == "error" && (freshness || result["failures"].number() > 0.0)) return fail;
  const auto status = statuses.find(word);
  if (status != statuses.end()) return status->second;
  throw malformed(
      "the result of " + in_quotes(result["unique_id"].text) + " has the unknown status " +
          in_quotes(result["status"].text),
      "dbt's statuses are success, pass, warn, fail, error, partial success, runtime error, skipped, "
      "no-op and reused.");
}

std::string why_inert(const Json& args) {
  const std::string which = keyword(first_text({args["which"], args["command"], args["rpc_method"]}));
  if (which == "generate" || which == "docs.generate" || which == "docs")
    return "dbt docs generate runs no model or test";
  constexpr std::array idle{"compile", "parse", "list", "ls", "show", "clone", "run_operation"};
  if (std::ranges::find(idle, which) != idle.end()) return "dbt " + which + " runs no model or test";
  if (args["empty"].boolean() == true) return "a run with --empty checks no rows";
  const Json& sample = args["sample"];
  if (sample.is_object() || !sample.text.empty()) return "a run with --sample checks only some rows";
  return {};
}

// When the node finished, if that falls within the run, and else when the run did.
Time finished_at(const Json& result, Time run_end, double run_seconds) {
  const Json& timing = result["timing"];
  const auto end = timing.items.empty() ? std::nullopt : parse_time(timing.items.back()["completed_at"].text);
  if (!end || *end > run_end) return run_end;
  return std::chrono::duration<double>{run_end - *end}.count() <= run_seconds + 1 ? *end : run_end;
}

std::string staleness(const Json& result) {
  const std::optional<Time> loaded = parse_time(result["max_loaded_at"].text);
  const std::optional<double> age = result["max_loaded_at_time_ago_in_s"].number();
  if (!loaded) return {};
  // dbt gives the year 1 for an empty table.
  if (*loaded < Time{}) return "Nothing has been loaded.";
  std::string message = "Last loaded " + format_time(*loaded);
  if (age && *age > 0 && *age < 1e10) {
    message +=
        ", " + format_duration(std::chrono::seconds{static_cast<std::int64_t>(*age)}) + " before the check";
  }
  return message + ".";
}

}  // namespace

std::vector<Shape> dbt_results_shape() {
  return {{"results",
           {"unique_id",
            "status",
            "message",
            "error",
            "failures",
            "relation_name",
            "compiled_code",
            "max_loaded_at",
            "max_loaded_at_time_ago_in_s",
            {"timing", {"completed_at"}}}},
          {"args", {"which", "command", "rpc_method", "empty", "sample"}},
          "elapsed_time"};
}

DbtResults read_dbt_results(const Json& document, bool freshness) {
  const std::optional<Time> run_end = read_time(document["metadata"]["generated_at"]);
  if (!run_end) throw malformed("the dbt results have no metadata.generated_at");
  if (!document["results"].is_array()) throw malformed("the dbt results have no \"results\" array");
  const double run_seconds = document["elapsed_time"].number().value_or(0);
  DbtResults run{freshness, shorten(document["metadata"]["invocation_id"].text, 200),
                 why_inert(document["args"])};
  for (const Json& result : document["results"]) {
    poll();
    if (trim(result["unique_id"].text).empty()) {
      throw malformed("dbt result " + std::to_string(run.results.size() + 1) + " has no unique_id");
    }
    const std::string& message = first_text({result["message"], result["error"]});
    run.results.push_back({.node = bounded(result["unique_id"].text),
                           .status = read_status(result, freshness),
                           .message = message.empty() ? staleness(result) : message,
                           .failures = shorten(result["failures"].text, 30),
                           .relation = result["relation_name"].text,
                           .code = result["compiled_code"].text,
                           .at = finished_at(result, *run_end, run_seconds)});
  }
  // Where the command is not recorded, this gives it away: a test that ran says "pass".
  const auto only_compiled = [](const DbtResult& r) {
    return r.status == DbtStatus::success && r.node.starts_with("test.");
  };
  const auto tested = [](const DbtResult& r) {
    return r.status == DbtStatus::pass || r.status == DbtStatus::warn || r.status == DbtStatus::fail;
  };
  if (run.inert.empty() && document["args"]["which"].is_null() &&
      std::ranges::any_of(run.results, only_compiled) && std::ranges::none_of(run.results, tested)) {
    run.inert = "its tests were compiled and not run";
  }
  return run;
}

}  // namespace epicenter::formats
