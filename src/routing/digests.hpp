// What the daily limit held back goes out as one message for each owner.
#pragma once

#include "core/routing/policy.hpp"

namespace epicenter::routing {

// Queues the digests that are due, and resolves those whose incidents have all ended.
void send_digests(const Policy& policy, Time now);

}  // namespace epicenter::routing
