// Storing a profile as measurements.
#pragma once

#include "observers/profile.hpp"

namespace epicenter::observers {

void record_measurements(const Target& target, const Profile& profile);

// Makes this profile's distributions those that the next is compared with. Call it after judging: one that
// has drifted keeps its former baseline for a while, so that the alert outlasts a single run.
void move_baselines(const Target& target, const Profile& profile);

}  // namespace epicenter::observers
