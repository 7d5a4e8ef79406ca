// From a manifest to lineage, and to the place where each node's results belong.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/formats/dbt_manifest.hpp"
#include "core/graph/declaration.hpp"

namespace epicenter::formats {

// Stored by number.
enum class DbtRole : std::uint8_t {
  relation = 0,  // a model, seed or snapshot
  source = 1,
  test = 2,
  step = 3,  // runs and can fail, but has no relation: an ephemeral model, a hook, a function
};

struct Placement {
  std::string node;
  std::string project;
  DbtRole role = DbtRole::relation;
  std::string asset;
  std::string name;  // of a test or step
  std::string column;
  std::string kind;      // empty for the role's own
  std::string severity;  // empty for the status's own
  bool direct = false;   // the node builds or reads `asset` itself, which is no stand-in
  bool ignored = false;

  bool operator==(const Placement&) const = default;
};

struct DbtProject {
  graph::Declaration lineage;
  std::vector<Placement> placements;  // in order of node
  std::vector<std::size_t> assets;    // for each placement, its position in lineage.assets if it has one
};

// The project's name, which older manifests give only as a hash.
std::string dbt_project_name(const DbtManifest& manifest, FunctionRef<std::string(std::string_view)> md5);

// Where two sources hold one project, only the `leading` one gets the plain unique ids and exposure names.
DbtProject plan_dbt_project(const DbtManifest& manifest, const std::string& source,
                            const std::string& project, bool leading);

// Null if `placements`, in order of node, has none for it.
const Placement* find_placement(const std::vector<Placement>& placements, std::string_view node);

// Throws if most of the relations that both hold have other names now, as in a developer's manifest.
void refuse_mass_move(const std::vector<Placement>& before, const std::vector<Placement>& after,
                      const std::string& source);

}  // namespace epicenter::formats
