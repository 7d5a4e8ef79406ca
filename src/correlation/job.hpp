#pragma once

#include "pg/job.hpp"

namespace epicenter::correlation {

extern const pg::Job settle_job;
extern const pg::Job sweep_job;

}  // namespace epicenter::correlation
