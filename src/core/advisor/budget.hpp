// When the language model may next be called. Every limit is so many calls in a sliding window.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/base/time.hpp"

namespace epicenter::advisor {

enum class Purpose : std::uint8_t { verdicts, description };

std::string_view name_of(Purpose purpose);
Purpose parse_purpose(std::string_view name);

struct PastCall {
  std::int64_t incident_id = 0;
  Purpose purpose = Purpose::verdicts;
  Time started_at;
  bool failed = false;  // with the model that is set now
  bool answered = false;
};

// An empty limit is off.
struct Limits {
  std::optional<std::int64_t> in_a_storm;
  std::optional<std::int64_t> in_a_day;
};

inline constexpr Duration storm_window = std::chrono::minutes{30};
// Work that has waited this long is dropped, or a storm's backlog would use up the next window too.
inline constexpr Duration longest_wait = std::chrono::minutes{10};
// For one incident in 24 hours.
inline constexpr std::size_t max_verdict_calls = 7;
inline constexpr std::size_t max_description_calls = 3;

// In both, `calls` holds the last 24 hours' at least, newest first, and Time::min() means at any time.

// The earliest time for a call about any incident.
Time next_call_at(std::span<const PastCall> calls, const Limits& limits);

// The earliest time that this incident's own limits allow.
Time next_call_at(std::span<const PastCall> calls, std::int64_t incident_id, Purpose purpose);

}  // namespace epicenter::advisor
