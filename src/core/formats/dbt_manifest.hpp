// What we keep of dbt's manifest.json, formats v1 to v12.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/base/time.hpp"
#include "core/formats/json.hpp"

namespace epicenter::formats {

inline constexpr std::size_t max_dbt_nodes = 500'000;

// The settings under meta.epicenter, and the owner however it was given.
struct DbtMeta {
  std::string owner;
  std::string criticality;
  std::string kind;
  std::string severity;
  std::string column;
  bool ignore = false;
};

// An entry of nodes, sources, exposures or any other section that takes part in dependencies.
struct DbtNode {
  std::string id;
  std::string resource_type;
  std::string package;
  std::string name;
  std::string relation;  // a display name; empty if it has none
  std::string form;      // a model's materialization, an exposure's type, a generic test's name
  std::string group;
  std::string source_name;
  std::string source_owner;
  std::string subject;  // what a test is attached to: a unique id, or else a model's name or "source.table"
  std::string column;
  std::vector<std::string> parents;
  DbtMeta meta;
  bool has_file = true;  // another project's model is a stub with none
};

struct DbtManifest {
  std::string project_name;  // absent before dbt 1.6
  std::string project_id;    // the MD5 of the name
  std::string invocation_id;
  std::optional<Time> generated_at;
  std::vector<DbtNode> nodes;  // without disabled ones
};

// The fields that read_dbt_node() needs.
std::vector<Shape> dbt_node_shape();

// Nothing if the node is disabled. `resource_type` stands in for an absent one.
std::optional<DbtNode> read_dbt_node(const Json& node, const char* resource_type);

}  // namespace epicenter::formats
