#pragma once

#include <chrono>
#include <string>

namespace epicenter {

using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;

// Far-off times are mistakes, such as milliseconds read as seconds, and would overflow our arithmetic.
constexpr bool in_years_1_to_9999(Time time) {
  using namespace std::chrono;
  return time >= sys_days{1y / 1 / 1} && time < sys_days{10000y / 1 / 1};
}

// "2027-01-02 13:05 UTC".
std::string format_time(Time time);

// The nearest round figure: "45 seconds", "20 minutes", "3 hours", "8 days".
std::string format_duration(Duration duration);

}  // namespace epicenter
