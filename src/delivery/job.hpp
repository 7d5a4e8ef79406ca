#pragma once

#include "pg/job.hpp"

namespace epicenter::delivery {

// Sends what is in the outbox: at least once, and in order for an incident and destination.
extern const pg::Job deliver_job;

}  // namespace epicenter::delivery
