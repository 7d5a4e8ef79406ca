#pragma once

#include <chrono>
#include <string>

namespace epicenter {

using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;

// "2027-01-02 13:05 UTC".
std::string format_time(Time time);

// The nearest round figure: "45 seconds", "20 minutes", "3 hours", "8 days".
std::string format_duration(Duration duration);

}  // namespace epicenter
