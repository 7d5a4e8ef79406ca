// The shared memory through which backends, the launcher and its workers talk. It holds no work, only hints
// that there is some, so a crash that wipes it loses nothing.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/schedule/lane.hpp"

namespace epicenter::pg::switchboard {

// Call from _PG_init, while preloading.
void install();
// False where the library is not preloaded. Nothing below may be called then.
bool installed();

// For any backend.

void wake(schedule::DatabaseId database);
void databases_changed();
// Asks a database's workers to leave, and returns whether it has any.
bool send_away(schedule::DatabaseId database);

struct LauncherStatus {
  int pid = 0;           // 0 when there is none
  bool starved = false;  // of worker slots
};
LauncherStatus launcher_status();

// For the launcher.

// Makes this process the launcher. Workers of an earlier one leave after their turn.
void take_charge();
void publish_starvation(bool starved);

struct Calls {
  std::vector<schedule::DatabaseId> woken;
  bool overflowed = false;  // any database may have been woken
  bool databases_changed = false;
};
Calls take_calls();

// Where one worker and the launcher leave notes for each other. It is copied to the worker.
class Desk {
 public:
  // Nullopt when all are taken.
  static std::optional<Desk> assign(schedule::Post post);
  schedule::Post post() const { return post_; }

  struct Report {
    std::array<schedule::Moment, schedule::lanes.size()> due;
    bool poked = false;     // and has not answered
    bool finished = false;  // it left of its own accord
  };
  void poke() const;
  void give_order(schedule::Order order) const;
  Report take_report() const;
  void vacate() const;

  // For the worker.
  void sit_down() const;
  void answer_poke() const;
  schedule::Order order() const;
  void report(schedule::Lane lane, schedule::Moment due) const;
  void finish() const;

 private:
  schedule::Post post_{};
  int index_ = 0;
  std::uint64_t ticket_ = 0;
};

}  // namespace epicenter::pg::switchboard
