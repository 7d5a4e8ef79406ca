// Differences between two sightings of a table's columns.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/detectors/rule.hpp"

namespace epicenter::detectors {

// Each column's type, by its name.
using Schema = std::map<std::string, std::string>;

struct SchemaChange {
  SchemaEvent event;
  std::string column;
  std::string before;  // the types, or empty where there is no such column
  std::string after;
};

std::vector<SchemaChange> compare(const Schema& before, const Schema& after);

// `column "total" changed from integer to text`.
std::string describe(const SchemaChange& change);

}  // namespace epicenter::detectors
