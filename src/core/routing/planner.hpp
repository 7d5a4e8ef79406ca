// Who hears what. The planner compares what everyone should know by now with what they have been told,
// so it can run at any time, any number of times, and never needs to see each event.
#pragma once

#include <span>
#include <vector>

#include "core/routing/message.hpp"

namespace epicenter::routing {

// A failure that joins this long after the last page is news of its own.
inline constexpr Duration late_after = std::chrono::hours{24};

// How long past group_wait a first message waits for alerts that are not settled yet.
inline constexpr Duration settling_patience = std::chrono::seconds{30};

struct Plan {
  std::vector<Message> messages;  // they borrow from the incident
  std::vector<Hold> holds;        // new ones, and earlier ones whose end or outcome has changed
  Time next = Time::max();        // when to plan again even if nothing changes
};

// `history` is in order. It and `holds` include those of the incidents that were merged into this one.
Plan plan(const Incident& incident, std::span<const Message> history, std::span<const Hold> holds,
          const Policy& policy, Time now);

}  // namespace epicenter::routing
