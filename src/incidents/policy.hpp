#pragma once

#include "core/grouping/rules.hpp"

namespace epicenter::incidents {

// The grouping rules and limits, from the settings.
grouping::Policy current_policy();

}  // namespace epicenter::incidents
