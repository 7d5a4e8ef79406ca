// Notices sources that have stopped reporting.
#pragma once

#include <string_view>

#include "pg/job.hpp"

namespace epicenter::imports {

extern const pg::Job silence_job;

// Fires or clears this source's alert now, if it is expected to report.
void check_silence_of(std::string_view source);

// Also clears its alert.
void stop_expecting(std::string_view source);

}  // namespace epicenter::imports
