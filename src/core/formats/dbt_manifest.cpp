#include "core/formats/dbt_manifest.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/formats/fields.hpp"
#include "core/names/names.hpp"

namespace epicenter::formats {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// An owner is written as a name, a list whose first entry counts, or a name and an address.
std::string owner_in(const Json& owner) {
  if (owner.is_array()) return owner.items.empty() ? std::string{} : owner_in(owner.items.front());
  if (!owner.is_object()) return shorten(trim(owner.text), 200);
  const std::string name = owner_in(owner["name"]);
  return name.empty() ? owner_in(owner["email"]) : name;
}

std::string one_of(const Json& node, const Json& field, const std::vector<std::string>& allowed) {
  std::string word = keyword(field.text);
  if (word.empty() || std::ranges::find(allowed, word) != allowed.end()) return word;
  throw Error{sqlstate::invalid_value,
              "meta.epicenter." + field.key + " of " + in_quotes(node.key) + " is " + in_quotes(field.text),
              {},
              "Use " + list_in_words(allowed, 0, "or") + "."};
}

DbtMeta read_meta(const Json& node) {
  // From dbt 1.10 on, meta belongs in config.
  const Json& newer = node["config"]["meta"];
  const Json& older = node["meta"];
  const Json& ours = newer["epicenter"].is_object() ? newer["epicenter"] : older["epicenter"];
  DbtMeta meta{.criticality = one_of(node, ours["criticality"], {"low", "normal", "high", "critical"}),
               .kind = std::string{trim(ours["kind"].text)},
               .severity = one_of(node, ours["severity"], {"info", "warning", "critical"}),
               .column = ours["column"].text,
               .ignore = one_of(node, ours["ignore"], {"true", "false"}) == "true"};
  for (const Json* owner : {&ours["owner"], &newer["owner"], &older["owner"], &node["owner"]}) {
    if (meta.owner.empty()) meta.owner = owner_in(*owner);
  }
  return meta;
}

std::string relation_of(const Json& node) {
  const std::string_view given = trim(node["relation_name"].text);
  // An external source's "relation" can be a call or a string, such as read_csv('orders.csv').
  const bool expression = given.starts_with('\'') || given.ends_with(')');
  if (!given.empty() && !expression) return names::display(given);
  std::vector<std::string> parts{node["database"].text, node["schema"].text,
                                 first_text({node["identifier"], node["alias"], node["name"]})};
  if (parts.back().empty()) return {};
  std::erase(parts, "");
  return names::join(parts);
}

// "orders" for ref('package', 'orders', v='2'), and "shop.orders" for source('shop', 'orders').
std::string called_in(std::string_view jinja) {
  const std::size_t ref = jinja.find("ref(");
  const std::size_t call = std::min(ref, jinja.find("source("));
  if (call == nowhere) return {};
  std::string_view arguments = jinja.substr(call, jinja.find_first_of(")=", call) - call);
  std::string name;
  for (std::size_t open = arguments.find_first_of("'\""); open != nowhere;
       open = arguments.find_first_of("'\"")) {
    const std::size_t close = arguments.find(arguments[open], open + 1);
    if (close == nowhere) break;
    if (call == ref) name.clear();
    name.append(name.empty() ? "" : ".").append(arguments.substr(open + 1, close - open - 1));
    arguments.remove_prefix(close + 1);
  }
  return name;
}

void read_test(const Json& node, DbtNode& test) {
  const Json& arguments = node["test_metadata"]["kwargs"];
  test.form = node["test_metadata"]["name"].text;
  test.column = first_text({node["column_name"], arguments["column_name"]});
  test.subject = bounded(node["attached_node"].text);
  if (test.subject.empty()) test.subject = called_in(arguments["model"].text);
  const std::string& file_key = node["file_key_name"].text;
  if (test.subject.empty()) test.subject = file_key.substr(file_key.find('.') + 1);
}

}  // namespace

std::vector<Shape> dbt_node_shape() {
  const Shape owner{"owner", {"name", "email"}};
  const std::vector<Shape> meta{
      owner, {"epicenter", {owner, "criticality", "kind", "severity", "column", "ignore"}}};
  return {"resource_type",
          "package_name",
          "name",
          "relation_name",
          "database",
          "schema",
          "alias",
          "identifier",
          "original_file_path",
          "source_name",
          "group",
          "type",
          "attached_node",
          "column_name",
          "file_key_name",
          owner,
          {"meta", meta},
          {"source_meta", meta},
          {"config", {"enabled", "materialized", "group", {"meta", meta}}},
          {"depends_on", {"nodes"}},
          {"test_metadata", {"name", {"kwargs", {"model", "column_name"}}}}};
}

std::optional<DbtNode> read_dbt_node(const Json& node, const char* resource_type) {
  const Json& config = node["config"];
  if (config["enabled"].boolean() == false) return std::nullopt;
  const Json& file = node["original_file_path"];
  DbtNode read{.id = bounded(node.key),
               .resource_type = node["resource_type"].text,
               .package = node["package_name"].text,
               .name = node["name"].text,
               .form = first_text({config["materialized"], node["type"]}),
               .group = first_text({node["group"], config["group"]}),
               .source_name = node["source_name"].text,
               .source_owner = owner_in(node["source_meta"]["owner"]),
               .meta = read_meta(node),
               .has_file = file.is_null() || !file.text.empty()};
  if (read.resource_type.empty())
    read.resource_type = *resource_type != '\0' ? resource_type : read.id.substr(0, read.id.find('.'));
  if (read.name.empty()) read.name = read.id.substr(read.id.rfind('.') + 1);
  for (const Json& parent : node["depends_on"]["nodes"]) read.parents.push_back(bounded(parent.text));

  const std::string_view type = read.resource_type;
  if (type == "test") read_test(node, read);
  if ((type == "model" && read.form != "ephemeral") || type == "seed" || type == "snapshot" ||
      type == "source") {
    read.relation = relation_of(node);
    if (read.relation.empty()) read.relation = read.id;
  }
  return read;
}

}  // namespace epicenter::formats
