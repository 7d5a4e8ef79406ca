// What has been said about an incident, and what has been held back.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "core/routing/incident.hpp"
#include "core/routing/policy.hpp"

namespace epicenter::routing {

enum class Progress : std::uint8_t { waiting, sent, retrying, failed };

// Who is to hear what.
struct Address {
  Purpose purpose = Purpose::notice;
  Event event = Event::affected;
  std::string owner;  // a route's owner; empty for the summary
  std::string destination;

  bool operator==(const Address&) const = default;
};

struct Message : Address {
  std::int64_t id = 0;  // 0 until it is stored
  std::int64_t incident = 0;
  Service service = Service::notify;
  std::vector<std::string> owners;  // all whom it tells, since owners can share a destination
  std::vector<std::int64_t> about;  // the messages that it follows up or takes over from
  Progress progress = Progress::waiting;
  Time created_at{};

  // How the incident stood.
  std::string lead;  // the route that was responsible
  std::int64_t activity = 0;
  std::int64_t fingerprint = 0;
  Severity severity = Severity::warning;

  // For the wording alone, so not stored.
  Event audience = Event::affected;      // the kind of thread that it is in
  std::vector<const Failure*> failures;  // those that its reader is asked to look at
  std::vector<std::int64_t> merged;      // the incidents whose merge it announces
  bool root_is_silenced = false;

  bool tells(std::string_view who) const { return std::ranges::find(owners, who) != owners.end(); }
};

struct Hold : Address {
  std::int64_t id = 0;  // 0 until it is stored
  Silence silence;
  Time held_at{};
  Outcome outcome = Outcome::held;
};

}  // namespace epicenter::routing
