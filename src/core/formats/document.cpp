#include "core/formats/document.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/base/text.hpp"
#include "core/formats/fields.hpp"

namespace epicenter::formats {
namespace {

struct Format {
  std::string_view name;
  std::string_view described;
};

// In the order of Document's alternatives.
constexpr std::array<Format, 4> known_formats{{{"dbt_manifest", "a dbt manifest"},
                                               {"dbt_results", "dbt results"},
                                               {"openlineage", "OpenLineage events"},
                                               {"alertmanager", "an Alertmanager webhook"}}};

struct Section {
  const char* key;
  const char* resource_type;
};

// A section's tag is its position plus one.
constexpr std::array<Section, 9> manifest_sections{{{"nodes", ""},
                                                    {"sources", "source"},
                                                    {"exposures", "exposure"},
                                                    {"metrics", "metric"},
                                                    {"semantic_models", "semantic_model"},
                                                    {"saved_queries", "saved_query"},
                                                    {"unit_tests", "unit_test"},
                                                    {"functions", "function"},
                                                    {"groups", "group"}}};
constexpr int top_level = -1;

// The formats' top-level keys do not clash, so one shape reads them all.
Shape any_document() {
  Shape shape{
      "",
      {{"metadata", {"dbt_schema_version", "generated_at", "invocation_id", "project_name", "project_id"}}},
      top_level};
  for (const auto& fields : {dbt_results_shape(), lineage_event_shape(), webhook_shape()}) {
    shape.fields.insert(shape.fields.end(), fields.begin(), fields.end());
  }
  int tag = 0;
  for (const Section& section : manifest_sections)
    shape.fields.push_back({section.key, {{"*", dbt_node_shape(), ++tag}}});
  return shape;
}

class DocumentReader {
 public:
  explicit DocumentReader(const Format* wanted) : wanted_(wanted) {}

  Document read(std::string_view text, const Storable& storable) {
    static const Shape shape = any_document();
    const std::vector<Json> rest = read_json(
        text, shape,
        [&](int tag, const Json& object) {
          tag == top_level ? add_object(object) : add_node(object, manifest_sections.at(tag - 1));
        },
        storable);
    if (std::ranges::any_of(rest,
                            [](const Json& value) { return !value.is_array() || !value.items.empty(); }))
      throw unrecognised();
    if (document_) return std::move(*document_);
    // An empty list can only be a batch of no events.
    if (wanted_ != nullptr && wanted_->name != "openlineage") {
      throw malformed("expected " + std::string{wanted_->described} + ", but the document is an empty list");
    }
    return std::vector<LineageEvent>{};
  }

 private:
  Error unrecognised() const {
    const std::string what =
        document_ ? "item " + std::to_string(objects_ + 1) + " of the document" : "the document";
    const Format* expected = document_ ? &known_formats.at(document_->index()) : wanted_;
    return {sqlstate::invalid_document,
            what + (expected != nullptr ? " is not " + std::string{expected->described}
                                        : " is in no format that can be imported"),
            "A dbt artifact has metadata.dbt_schema_version, an OpenLineage event has eventTime and a job or "
            "dataset, "
            "and an Alertmanager webhook has alerts."};
  }

  // The document so far, which must be of this format.
  template <typename Kept>
  Kept& begin() {
    if (!document_) document_.emplace(Kept{});
    if (!std::holds_alternative<Kept>(*document_)) throw unrecognised();
    const Format& found = known_formats.at(document_->index());
    if (wanted_ != nullptr && wanted_ != &found) {
      throw malformed("expected " + std::string{wanted_->described} + ", but the document holds " +
                          std::string{found.described},
                      "Use import_" + std::string{found.name} + "().");
    }
    return std::get<Kept>(*document_);
  }

  void add_node(const Json& node, const Section& section) {
    if (nodes_.size() == max_dbt_nodes) {
      throw Error{sqlstate::limit_exceeded, "the manifest has too many nodes",
                  "It can have " + count_of(max_dbt_nodes, "node") + "."};
    }
    if (auto read = read_dbt_node(node, section.resource_type)) nodes_.push_back(std::move(*read));
  }

  void add_object(const Json& object) {
    const std::string& schema = object["metadata"]["dbt_schema_version"].text;
    if (!schema.empty()) {
      if (document_)
        throw malformed("a dbt artifact must be the only value in its document",
                        "Import one file at a time.");
      add_dbt_artifact(object, schema);
    } else if (!object["alerts"].is_null()) {
      read_webhook(object, begin<Webhook>());
    } else if (!object["eventTime"].is_null() || object["job"].is_object() || object["run"].is_object()) {
      auto& events = begin<std::vector<LineageEvent>>();
      events.push_back(read_lineage_event(object, objects_ + 1));
    } else {
      throw unrecognised();
    }
    ++objects_;
  }

  // The schema is a URL such as https://schemas.getdbt.com/dbt/manifest/v12.json.
  void add_dbt_artifact(const Json& object, std::string_view schema) {
    const std::size_t mark = std::min(schema.rfind("/v"), schema.size());
    const std::string_view path = schema.substr(0, mark);
    const std::string artifact{path.substr(path.rfind('/') + 1)};
    const int newest = artifact == "manifest"      ? 12
                       : artifact == "run-results" ? 6
                       : artifact == "sources"     ? 3
                                                   : 0;
    if (newest == 0) {
      throw malformed("the document is dbt's " + in_quotes(artifact) + " artifact, which cannot be imported",
                      "Import manifest.json, run_results.json or sources.json.");
    }
    int version = 0;
    const std::string_view digits = schema.substr(std::min(mark + 2, schema.size()));
    std::from_chars(digits.data(), digits.data() + digits.size(), version);
    // Early releases of dbt Fusion call manifest v12 v20.
    if (artifact == "manifest" && version == 20) version = newest;
    if (version < 1 || version > newest) {
      throw Error{sqlstate::invalid_value,
                  "dbt " + artifact + " version " +
                      in_quotes("v" + std::string{digits.substr(0, digits.find('.'))}) + " is not supported",
                  {},
                  "Versions v1 to v" + std::to_string(newest) + " are."};
    }
    if (artifact == "manifest") {
      add_manifest(object, begin<DbtManifest>());
    } else {
      auto& results = begin<DbtResults>();
      results = read_dbt_results(object, artifact == "sources");
    }
  }

  // Nodes that are objects have been handed over, so anything left in a section is something else.
  void add_manifest(const Json& object, DbtManifest& manifest) {
    if (!object["nodes"].is_object()) throw malformed("the manifest has no \"nodes\" object");
    for (const Section& section : manifest_sections) {
      for (const Json& stray : object[section.key]) {
        throw malformed("entry " + in_quotes(stray.key) + " of the manifest's " + section.key +
                        " is not a node");
      }
    }
    const Json& metadata = object["metadata"];
    manifest = {metadata["project_name"].text, metadata["project_id"].text,
                shorten(metadata["invocation_id"].text, 200), read_time(metadata["generated_at"]),
                std::move(nodes_)};
  }

  const Format* wanted_;
  std::optional<Document> document_;
  std::vector<DbtNode> nodes_;
  std::size_t objects_ = 0;
};

}  // namespace

std::string_view format_of(const Document& document) { return known_formats.at(document.index()).name; }

Document read_document(std::string_view text, std::string_view format, const Storable& storable) {
  const auto* wanted = std::ranges::find(known_formats, keyword(format), &Format::name);
  if (wanted != known_formats.end()) return DocumentReader{wanted}.read(text, storable);
  if (format.empty()) return DocumentReader{nullptr}.read(text, storable);
  throw Error{sqlstate::invalid_value,
              "unknown format " + in_quotes(format),
              {},
              "Use dbt_manifest, dbt_results, openlineage or alertmanager."};
}

}  // namespace epicenter::formats
