#include "core/detectors/schema.hpp"

#include "core/base/text.hpp"

namespace epicenter::detectors {

std::vector<SchemaChange> compare(const Schema& before, const Schema& after) {
  std::vector<SchemaChange> changes;
  for (const auto& [column, type] : before) {
    const auto found = after.find(column);
    if (found == after.end()) {
      changes.push_back({SchemaEvent::column_dropped, column, type, ""});
    } else if (found->second != type) {
      changes.push_back({SchemaEvent::column_retyped, column, type, found->second});
    }
  }
  for (const auto& [column, type] : after) {
    if (!before.contains(column)) changes.push_back({SchemaEvent::column_added, column, "", type});
  }
  return changes;
}

std::string describe(const SchemaChange& change) {
  const auto type = [](const std::string& name) { return shorten(one_line(name), 200); };
  const std::string column = "column " + in_quotes(change.column);
  switch (change.event) {
    case SchemaEvent::table_dropped:
      return "the table was dropped or renamed";
    case SchemaEvent::column_added:
      return column + " was added, as " + type(change.after);
    case SchemaEvent::column_dropped:
      return column + " was dropped; it was " + type(change.before);
    default:
      return column + " was retyped from " + type(change.before) + " to " + type(change.after);
  }
}

}  // namespace epicenter::detectors
