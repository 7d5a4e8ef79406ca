#include "core/formats/openlineage_event.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/formats/fields.hpp"
#include "core/formats/openlineage_names.hpp"
#include "core/formats/test_kinds.hpp"
#include "core/names/names.hpp"

namespace epicenter::formats {
namespace {

using Kind = Fact::Kind;

// Producers disagree on which of a dataset's three groups holds a facet.
const Json& facet(const Json& dataset, std::string_view name) {
  for (const std::string_view group : {"inputFacets", "outputFacets"}) {
    if (dataset[group][name].is_object()) return dataset[group][name];
  }
  return dataset["facets"][name];
}

// "airflow" is what Airflow says when nobody set an owner.
std::string owner_in(const Json& ownership) {
  for (const Json& owner : ownership["owners"]) {
    const std::string_view name = trim(owner["name"].text);
    if (!name.empty() && keyword(name) != "airflow") return shorten(without_credentials(name), 200);
  }
  return {};
}

class EventReader {
 public:
  EventReader(const Json& event, std::size_t number) : json_(event), number_(number) {}

  LineageEvent read() {
    read_header();
    for (const std::string_view side : {"inputs", "outputs"}) {
      if (!json_[side].is_null() && !json_[side].is_array())
        throw problem("has \"" + std::string{side} + "\" that are not an array");
      for (const Json& dataset : json_[side]) read_symlinks(dataset);
    }
    for (const Json& dataset : json_["inputs"]) read_dataset(dataset, Kind::input);
    for (const Json& dataset : json_["outputs"]) read_dataset(dataset, Kind::output);
    if (!json_["job"].is_object()) {
      read_symlinks(json_["dataset"]);
      event_.job = "dataset:" + bounded(read_dataset(json_["dataset"], Kind::input));
    }
    const Json& job_facets = json_["job"]["facets"];
    for (const Json& entry : job_facets["lineage"]["entries"]) {
      if (keyword(entry["type"].text) != "job") read_listed_inputs(entry, read_dataset(entry, Kind::output));
    }
    add_if_given(Kind::job_owner, {}, owner_in(job_facets["ownership"]));
    if (event_.assertions.empty()) read_run_tests();
    // Two assertions can share a name, and then a failure must have the last word.
    std::ranges::stable_sort(event_.assertions, {}, &Finding::firing);
    return std::move(event_);
  }

 private:
  Error problem(const std::string& what, std::string hint = {}) const {
    return malformed("OpenLineage event " + std::to_string(number_) + " " + what, std::move(hint));
  }

  void read_header() {
    const std::optional<Time> at = read_time(json_["eventTime"]);
    if (!at) throw problem("has no eventTime");
    event_.at = *at;
    event_.from_spark = json_["producer"].text.find("/integration/spark") != std::string::npos;
    const std::string& schema = json_["schemaURL"].text;
    const std::size_t spec = schema.find("openlineage.io/spec/");
    const std::string version =
        spec == std::string::npos ? "" : schema.substr(spec + 20, schema.find('/', spec + 20) - spec - 20);
    if (version.find('-') != std::string::npos && !version.starts_with("1-") && !version.starts_with("2-")) {
      throw problem("has the unknown schema version " + in_quotes(version),
                    "Versions 1 and 2 are supported.");
    }
    const Json& job = json_["job"];
    if (trim(job["name"].text).empty() && (job.is_object() || !json_["dataset"].is_object()))
      throw problem("has no job name");
    event_.job = job_name(job["namespace"].text, job["name"].text);
    read_run();
  }

  void read_run() {
    const Json& run = json_["run"];
    if (run.is_null()) {
      event_.type = LineageEvent::Type::declaration;
      event_.run = "@" + std::to_string(event_.at.time_since_epoch().count());
      return;
    }
    event_.run = bounded(trim(run["runId"].text), 100);
    if (event_.run.empty()) throw problem("has a run with no runId");
    const Json& facets = run["facets"];
    event_.parent_run =
        bounded(first_text({facets["parent"]["run"]["runId"], facets["parentRun"]["run"]["runId"]}), 100);
    event_.error = shorten(without_credentials(facets["errorMessage"]["message"].text), 4000);
    const std::string type = keyword(json_["eventType"].text);
    constexpr std::array others{"", "start", "running", "abort", "other"};
    if (type == "complete") {
      event_.type = LineageEvent::Type::complete;
    } else if (type == "fail") {
      event_.type = LineageEvent::Type::fail;
    } else if (std::ranges::find(others, type) == others.end()) {
      throw problem("has the unknown eventType " + in_quotes(json_["eventType"].text),
                    "Use START, RUNNING, COMPLETE, ABORT, FAIL or OTHER.");
    }
  }

  void add_if_given(Kind kind, const std::string& dataset, std::string_view value) {
    if (!value.empty()) event_.facts.insert({kind, dataset, std::string{value}});
  }

  DatasetName written_name(const Json& dataset) const {
    poll();
    DatasetName found = dataset_name(dataset["namespace"].text, dataset["name"].text);
    if (found.name.empty() || trim(dataset["name"].text).empty()) throw problem("has a dataset with no name");
    return found;
  }

  // The table's name where this event has given one for the path.
  std::string name_of(const Json& dataset) {
    const DatasetName written = written_name(dataset);
    const auto table = tables_.find(written.name);
    if (table != tables_.end()) return table->second;
    add_if_given(Kind::type, written.name, written.type);
    return written.name;
  }

  void read_symlinks(const Json& dataset) {
    std::vector<DatasetName> all{written_name(dataset)};
    for (const Json& link : facet(dataset, "symlinks")["identifiers"]) {
      if (trim(link["name"].text).empty()) continue;
      // Without a metastore, Spark puts a table's name under the namespace of its warehouse folder.
      const bool table = keyword(link["type"].text) == "table" && !link["namespace"].text.starts_with("arn:");
      all.push_back(dataset_name(table ? "" : link["namespace"].text, link["name"].text));
    }
    const auto table =
        std::ranges::find_if(all, [](const DatasetName& d) { return d.type.empty() && !d.name.empty(); });
    const std::string name = (table == all.end() ? all.front() : *table).name;
    for (const DatasetName& other : all) {
      if (other.name == name) continue;
      add_if_given(other.type.empty() ? Kind::alias : Kind::location, name, other.name);
      if (!other.type.empty()) tables_[other.name] = name;
    }
  }

  std::string read_dataset(const Json& dataset, Kind side) {
    std::string name = name_of(dataset);
    event_.facts.insert({side, name});
    add_if_given(Kind::owner, name, owner_in(facet(dataset, "ownership")));
    if (keyword(facet(dataset, "datasetType")["datasetType"].text) == "view")
      add_if_given(Kind::type, name, "view");

    const Json& columns = facet(dataset, "columnLineage");
    for (const Json& field : columns["fields"]) read_edges(field["inputFields"], name, field.key);
    read_edges(columns["dataset"], name, {});
    if (facet(dataset, "lineage").is_object()) read_listed_inputs(facet(dataset, "lineage"), name);

    const Json& held = facet(dataset, "dataQualityMetrics")["rowCount"];
    if (held.number() >= 0.0) add_if_given(Kind::rows_held, name, held.text);
    const Json& written = facet(dataset, "outputStatistics")["rowCount"];
    if (written.number() >= 0.0) {
      event_.facts.insert(
          {Kind::rows_written, name, written.text, std::to_string(event_.at.time_since_epoch().count())});
    }
    for (const std::string_view group : {"facets", "inputFacets", "outputFacets"}) {
      for (const Json& assertion : dataset[group]["dataQualityAssertions"]["assertions"]) {
        add_assertion(assertion, name, assertion["success"].boolean());
      }
    }
    return name;
  }

  void read_edges(const Json& inputs, const std::string& output, std::string_view field) {
    for (const Json& input : inputs) {
      if (keyword(input["type"].text) == "job" || trim(input["name"].text).empty()) continue;
      Fact edge{Kind::edge, output, name_of(input), bounded(names::column_display(field), 200),
                bounded(names::column_display(input["field"].text), 200)};
      if (edge.column.empty() || edge.other_column.empty()) edge.column = edge.other_column = {};
      event_.facts.insert(std::move(edge));
    }
  }

  void read_listed_inputs(const Json& lineage, const std::string& output) {
    const auto is_job = [](const Json& input) { return keyword(input["type"].text) == "job"; };
    if (lineage["inputs"].is_array() && std::ranges::none_of(lineage["inputs"], is_job))
      event_.facts.insert({Kind::listed_inputs, output});
    read_edges(lineage["inputs"], output, {});
    for (const Json& field : lineage["fields"]) read_edges(field["inputs"], output, field.key);
  }

  // Tests that name no dataset belong to the run's only one, if it has only one.
  void read_run_tests() {
    const Json& side = json_["outputs"].items.empty() ? json_["inputs"] : json_["outputs"];
    for (const Json& test : json_["run"]["facets"]["test"]["tests"]) {
      const std::string status = keyword(test["status"].text);
      if (status != "pass" && status != "fail") continue;
      add_assertion(test, side.items.size() == 1 ? name_of(side.items.front()) : job_asset(event_.job),
                    status == "pass");
    }
  }

  void add_assertion(const Json& assertion, const std::string& dataset, std::optional<bool> success) {
    if (!success) return;
    const std::string& test = first_text({assertion["assertion"], assertion["type"], assertion["name"]});
    Finding finding{.asset = dataset,
                    .monitor = without_credentials(first_text({assertion["name"], assertion["assertion"]})),
                    .column = names::column_display(assertion["column"].text),
                    .kind = std::string{kind_of_test(test)},
                    .firing = !*success,
                    .at = event_.at};
    if (finding.monitor.empty()) finding.monitor = "assertion";
    // Some producers give dbt's name for the test, such as not_null_orders_id.
    const std::string table = "_" + names::fold(dataset.substr(dataset.rfind('.') + 1)) + "_";
    if (finding.kind == "custom" && test.find(table) != std::string::npos)
      finding.kind = kind_of_test_node(test);
    // Jobs can test different things under one name, so each has checks of its own.
    finding.id = {bounded(names::key(dataset)), event_.job,
                  bounded("assert " + finding.monitor + " on " + names::column_key(finding.column))};
    if (finding.firing) {
      finding.severity = keyword(assertion["severity"].text).starts_with("warn") ? "warning" : "critical";
      finding.message = "Assertion " + finding.monitor + " failed";
      for (const std::string_view part : {"expected", "actual"}) {
        if (!assertion[part].text.empty())
          finding.message.append(", ").append(part).append(" ").append(assertion[part].text);
      }
      finding.message += ".";
      finding.details = json_object({{"job", event_.job}, {"run", event_.run}});
      event_.facts.insert({Kind::failed_assertion, {}});
    }
    event_.assertions.push_back(std::move(finding));
  }

  const Json& json_;
  std::size_t number_;
  std::map<std::string, std::string> tables_;
  LineageEvent event_;
};

}  // namespace

std::vector<Shape> lineage_event_shape() {
  const std::vector<Shape> field{"namespace", "name", "field", "type"};
  const std::vector<Shape> assertion{"assertion", "success", "column", "severity", "name",
                                     "expected",  "actual",  "status", "type"};
  const std::vector<Shape> listed{
      "namespace", "name", "type", {"inputs", field}, {"fields", {{"*", {{"inputs", field}}}}}};
  const Shape ownership{"ownership", {{"owners", {"name"}}}};
  const std::vector<Shape> facets{
      {"symlinks", {{"identifiers", field}}},
      {"columnLineage", {{"fields", {{"*", {{"inputFields", field}}}}}, {"dataset", field}}},
      {"lineage", listed},
      ownership,
      {"datasetType", {"datasetType"}},
      {"dataQualityAssertions", {{"assertions", assertion}}},
      {"dataQualityMetrics", {"rowCount"}},
      {"outputStatistics", {"rowCount"}}};
  const std::vector<Shape> dataset{
      "namespace", "name", {"facets", facets}, {"inputFacets", facets}, {"outputFacets", facets}};
  const std::vector<Shape> parent{{"run", {"runId"}}};
  const std::vector<Shape> run_facets{{"parent", parent},
                                      {"parentRun", parent},
                                      {"errorMessage", {"message"}},
                                      {"test", {{"tests", assertion}}}};
  return {"eventType",
          "eventTime",
          "schemaURL",
          "producer",
          {"run", {"runId", {"facets", run_facets}}},
          {"job", {"namespace", "name", {"facets", {ownership, {"lineage", {{"entries", listed}}}}}}},
          {"inputs", dataset},
          {"outputs", dataset},
          {"dataset", dataset}};
}

LineageEvent read_lineage_event(const Json& event, std::size_t number) {
  return EventReader{event, number}.read();
}

std::string job_asset(const std::string& job) { return "job:" + job; }

}  // namespace epicenter::formats
