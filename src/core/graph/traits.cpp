#include "core/graph/traits.hpp"

#include "core/base/text.hpp"

namespace epicenter::graph {

Traits clean_traits(std::string_view type, std::string_view owner, std::string_view criticality) {
  std::string level = keyword(criticality);
  if (level == "medium") level = "normal";
  if (level != "low" && level != "normal" && level != "high" && level != "critical") level.clear();
  return {keyword(type), std::string{trim(owner)}, level};
}

}  // namespace epicenter::graph
