// From dbt's results to alerts, and what a new manifest does to the checks that already exist.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/formats/dbt_project.hpp"
#include "core/formats/dbt_results.hpp"
#include "core/formats/ledger.hpp"
#include "core/graph/graph.hpp"

namespace epicenter::formats {

// The project of a check whose node no manifest had described. No real project can have this name.
inline constexpr std::string_view undescribed = "?";

// Asked for only when a model was skipped.
using GraphLoader = FunctionRef<const graph::Graph&()>;

// Throws if the results show that they ran against relations other than the project's.
void refuse_other_relations(const DbtResults& run, const std::vector<Placement>& placements,
                            const std::string& source);

// Returns how many results were for nodes without a placement.
std::size_t record_dbt_results(const DbtResults& run, const std::vector<Placement>& placements,
                               const std::string& source, GraphLoader graph, Ledger& ledger);

// Makes the name that an undescribed node was reported under an alias, where its incident can carry on.
void adopt_reported_names(DbtProject& project, const Ledger& ledger);

// Moves checks to where the manifest places them, and clears those that it has dropped. A manifest that is
// not the `newest` seen clears nothing.
void follow_manifest(const DbtProject& project, std::optional<Time> generated_at, bool newest,
                     GraphLoader graph, Ledger& ledger);

}  // namespace epicenter::formats
