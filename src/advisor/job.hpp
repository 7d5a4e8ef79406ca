#pragma once

#include "pg/job.hpp"

namespace epicenter::advisor {

// Calls the language model, one call at a time in a database. No page waits for it.
extern const pg::Job advise_job;

}  // namespace epicenter::advisor
