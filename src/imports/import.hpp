// What the imports share: the source that they write under, and the counts that they return.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/document.hpp"
#include "core/graph/declaration.hpp"

namespace epicenter::imports {

// One call of an import function. Imports of one source take turns.
struct Import {
  std::string format;
  std::string source;
  bool force = false;

  std::int64_t assets = 0;
  std::int64_t edges = 0;
  std::int64_t edges_added = 0;
  std::int64_t edges_removed = 0;
  std::int64_t checks = 0;
  std::int64_t fired = 0;
  std::int64_t cleared = 0;
  std::int64_t measurements = 0;
  std::int64_t ignored = 0;
  std::string note;

  // Waits for the source's turn, and records that it has reported.
  void begin() const;
  // Replaces one scope's lineage, and adds to the counts.
  void declare(graph::Declaration& lineage);
};

void import_manifest(Import& import, const formats::DbtManifest& manifest);
void import_results(Import& import, const formats::DbtResults& run);
void import_events(Import& import, const std::vector<formats::LineageEvent>& events);
void import_catalog(Import& import);

// A source's name as we store it, or an Error.
std::string source_name(std::string_view source);

}  // namespace epicenter::imports
