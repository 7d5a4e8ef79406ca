// Reads a document of any format that we import, in one pass, and tells which it is.
#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "core/formats/alertmanager.hpp"
#include "core/formats/dbt_manifest.hpp"
#include "core/formats/dbt_results.hpp"
#include "core/formats/openlineage_event.hpp"

namespace epicenter::formats {

using Document = std::variant<DbtManifest, DbtResults, std::vector<LineageEvent>, Webhook>;

// "dbt_manifest", "dbt_results", "openlineage" or "alertmanager".
std::string_view format_of(const Document& document);

// With a `format`, a document of any other is an error.
Document read_document(std::string_view text, std::string_view format = {}, const Storable& storable = {});

}  // namespace epicenter::formats
