#pragma once

#include "pg/job.hpp"

namespace epicenter::observers {

// Runs each observed asset when it is due, in a transaction of its own.
extern const pg::Job observe_job;

}  // namespace epicenter::observers
