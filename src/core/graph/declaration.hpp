#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace epicenter::graph {

// An asset as one source describes it. An empty field says nothing.
struct DeclaredAsset {
  std::string name;  // full name, quoted or not
  std::string type;
  std::string owner;
  std::string criticality;
  bool builds = false;  // the source makes this asset, rather than only reading it; its word then wins
  std::vector<std::string> aliases;      // dbt unique ids, OpenLineage symlinks
  std::vector<std::string> short_names;  // dbt model names, the last resort of name resolution
};

struct DeclaredEdge {
  std::size_t upstream = 0;  // positions in Declaration::assets
  std::size_t downstream = 0;
  std::string upstream_column;  // both columns or neither
  std::string downstream_column;
};

// All that one part of a source says about lineage. It replaces what that part said before.
struct Declaration {
  std::string source;  // shown in lineage.source
  std::string scope;   // the part: a dbt project, an OpenLineage job
  std::vector<DeclaredAsset> assets;
  std::vector<DeclaredEdge> edges;
};

}  // namespace epicenter::graph
