// Why an asset is suspected, in words.
#pragma once

#include <span>
#include <string>

#include "core/inference/symptoms.hpp"

namespace epicenter::inference {

// A clause such as "38 of its 40 tables went stale within 20 minutes". There must be a symptom.
std::string describe_evidence(const graph::Graph& graph, graph::AssetId suspect,
                              std::span<const Symptom> symptoms, std::optional<Duration> window);

}  // namespace epicenter::inference
