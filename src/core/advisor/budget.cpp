#include "core/advisor/budget.hpp"

#include <algorithm>

namespace epicenter::advisor {
namespace {

using namespace std::chrono_literals;

// When fewer than `limit` of the counted calls will lie within `window`.
template <typename Counted>
Time when_below(std::span<const PastCall> calls, std::size_t limit, Duration window, Counted counted) {
  std::size_t seen = 0;
  for (const PastCall& call : calls) {
    if (counted(call) && ++seen == limit) return call.started_at + window;
  }
  return Time::min();
}

}  // namespace

std::string_view name_of(Purpose purpose) {
  return purpose == Purpose::verdicts ? "verdicts" : "description";
}

Purpose parse_purpose(std::string_view name) {
  return name == name_of(Purpose::verdicts) ? Purpose::verdicts : Purpose::description;
}

Time next_call_at(std::span<const PastCall> calls, const Limits& limits) {
  const auto within = [&](std::optional<std::int64_t> limit, Duration window) {
    if (!limit) return Time::min();
    return when_below(calls, static_cast<std::size_t>(*limit), window, [](const PastCall&) { return true; });
  };
  return std::max(within(limits.in_a_storm, storm_window), within(limits.in_a_day, 24h));
}

Time next_call_at(std::span<const PastCall> calls, std::int64_t incident_id, Purpose purpose) {
  const auto own = [&](const PastCall& call) {
    return call.incident_id == incident_id && call.purpose == purpose;
  };
  const auto own_failure = [&](const PastCall& call) { return own(call) && call.failed; };
  const auto own_success = [&](const PastCall& call) { return own(call) && call.answered; };
  // One incident that the model keeps getting wrong must not use up the calls of the others.
  const Time retry =
      std::max(when_below(calls, 1, 1min, own_failure), when_below(calls, 2, longest_wait, own_failure));
  if (purpose == Purpose::description) {
    return std::max(
        {retry, when_below(calls, 1, 5min, own_success), when_below(calls, max_description_calls, 24h, own)});
  }
  // Pausing after three keeps some calls for members that are yet to arrive, and may be more doubtful.
  return std::max({retry, when_below(calls, 3, 1min, own), when_below(calls, max_verdict_calls, 24h, own)});
}

}  // namespace epicenter::advisor
