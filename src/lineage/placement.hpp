#pragma once

#include <string>
#include <vector>

#include "core/graph/declaration.hpp"
#include "lineage/change.hpp"

namespace epicenter::lineage {

// A declared asset, and the stored asset that it is.
struct Placed {
  const graph::DeclaredAsset* declared;
  std::string name;                  // display names
  std::vector<std::string> aliases;  // with the declared name, where the asset has another
  StoredId asset = 0;                // stays 0 for a name that is ambiguous
};

// Finds or adds each asset of a declaration. The result is in the same order.
std::vector<Placed> place_assets(Change& change, OriginId origin, const graph::Declaration& declaration);

}  // namespace epicenter::lineage
