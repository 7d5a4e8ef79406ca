#include "lineage/subject.hpp"

#include "core/names/names.hpp"
#include "pg/sql.hpp"

namespace epicenter::lineage {

Subject subject_of_action(const graph::Graph& graph, std::string_view name) {
  if (const auto asset = graph.find(name)) return {std::string{graph.name(*asset)}, asset};
  const std::string shown = names::checked_display(name, "asset");
  const auto alerted =
      pg::query("SELECT epicenter_internal.alerted_name($1)", {shown}).value<std::optional<std::string>>();
  if (!alerted) throw graph.directory().unresolved(name);
  return {*alerted, std::nullopt};
}

Subject subject_of_query(const graph::Graph& graph, std::string_view name) {
  Subject subject = subject_of_action(graph, name);
  if (!subject.asset && !graph.directory().candidates(name).empty()) throw graph.directory().unresolved(name);
  return subject;
}

}  // namespace epicenter::lineage
