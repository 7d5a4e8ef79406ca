// Routes and suppression rules, as they stand at one moment.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/time.hpp"
#include "core/routing/vocabulary.hpp"

namespace epicenter::routing {

inline constexpr std::string_view fallback_owner = "*";

struct Route {
  std::string owner;
  std::string page_to;  // one of these two may be empty
  std::string notify_to;
  Severity page_at = Severity::critical;
  Time hours_open_at{};  // not later than now, during operating hours
  Time digest_at{};      // when the owner's next day begins
  std::int64_t told_today = 0;

  Purpose purpose_at(Severity severity) const {
    return severity >= page_at ? Purpose::page : Purpose::notice;
  }
  const std::string& destination_for(Purpose purpose) const {
    return notify_to.empty() || (purpose == Purpose::page && !page_to.empty()) ? page_to : notify_to;
  }
};

// Why messages are held back.
struct Silence {
  Reason reason = Reason::mute;
  std::int64_t source = 0;  // the mute's or the blackout's id
  Time until = Time::max();
  std::string detail;
};

// A mute or a blackout that is in force.
struct Window {
  Silence silence;
  std::string monitor;             // empty for all
  std::vector<std::string> kinds;  // empty for all
};

struct Policy {
  std::map<std::string, Route, std::less<>> routes;
  std::map<std::string, Service, std::less<>> destinations;
  std::multimap<std::string, Window, std::less<>> windows;  // by asset key; the empty key is every asset
  std::string summary_to;
  Duration group_wait{};
  Duration edit_interval{};
  std::optional<Duration> cooldown;
  std::optional<std::int64_t> daily_limit;
  std::optional<Time> unsettled_since;  // when the oldest alert that is waiting to be settled came

  const Route* route_of(std::string_view owner) const {
    const auto found = routes.find(owner);
    return found == routes.end() ? nullptr : &found->second;
  }
};

}  // namespace epicenter::routing
