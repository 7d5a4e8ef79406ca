// What can be said about an asset besides its name.
#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace epicenter::graph {

// An empty field says nothing.
struct Traits {
  std::string type;
  std::string owner;
  std::string criticality;

  auto operator<=>(const Traits&) const = default;

  bool empty() const { return type.empty() && owner.empty() && criticality.empty(); }

  // Takes the other's word where this has none.
  void fill_from(const Traits& other) {
    if (type.empty()) type = other.type;
    if (owner.empty()) owner = other.owner;
    if (criticality.empty()) criticality = other.criticality;
  }
};

// In the spelling that we store. A criticality other than low, normal, high or critical is left empty.
Traits clean_traits(std::string_view type, std::string_view owner, std::string_view criticality);

}  // namespace epicenter::graph
