// What the launcher and its workers both speak of.
#pragma once

#include <array>
#include <chrono>
#include <compare>
#include <cstdint>

namespace epicenter::schedule {

// Shared by all processes of a machine, and unmoved when someone sets the time.
using Clock = std::chrono::steady_clock;
using Moment = Clock::time_point;
inline constexpr Moment never = Moment::max();

using DatabaseId = std::uint32_t;

// Each lane of a database has a process of its own, so that slow work cannot delay a page.
enum class Lane : std::uint8_t { settle, deliver, observe, advise, prune };
inline constexpr std::array lanes{Lane::settle, Lane::deliver, Lane::observe, Lane::advise, Lane::prune};

constexpr std::size_t index_of(Lane lane) { return static_cast<std::size_t>(lane); }

constexpr const char* name_of(Lane lane) {
  return std::array{"settle", "deliver", "observe", "advise", "prune"}[index_of(lane)];
}

// Whether a page waits while this lane does.
constexpr bool is_urgent(Lane lane) { return lane == Lane::settle || lane == Lane::deliver; }

// A place for one worker.
struct Post {
  DatabaseId database;
  Lane lane;

  auto operator<=>(const Post&) const = default;
};

// What the launcher asks of a worker, mildest first.
enum class Order : std::uint8_t { stay, leave_when_idle, leave_after_turn };

}  // namespace epicenter::schedule
