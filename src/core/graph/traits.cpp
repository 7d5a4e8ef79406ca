#include "core/graph/traits.hpp"

#include "core/base/text.hpp"
#include "core/names/names.hpp"

namespace epicenter::graph {

Traits clean_traits(std::string_view type, std::string_view owner, std::string_view criticality) {
  std::string level = keyword(criticality);
  if (level == "medium") level = "normal";
  if (level != "low" && level != "normal" && level != "high" && level != "critical") level.clear();
  return {shorten(keyword(type), names::max_name_bytes), shorten(trim(owner), names::max_name_bytes), level};
}

}  // namespace epicenter::graph
