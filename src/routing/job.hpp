#pragma once

#include "pg/job.hpp"

namespace epicenter::routing {

// Turns settled incidents into messages in the outbox. It never touches the network.
extern const pg::Job route_job;

}  // namespace epicenter::routing
