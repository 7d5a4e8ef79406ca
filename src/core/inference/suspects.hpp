// Chooses the assets that best account for the symptoms. docs/reference/inference.md gives the rule.
#pragma once

#include <vector>

#include "core/inference/scene.hpp"

namespace epicenter::inference {

std::vector<Suspect> choose_suspects(const Scene& scene);

}  // namespace epicenter::inference
