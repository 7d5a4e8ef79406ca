#pragma once

#include "pg/job.hpp"

namespace epicenter::worker {

// Removes history older than the setting `retention`.
extern const pg::Job prune_job;

}  // namespace epicenter::worker
