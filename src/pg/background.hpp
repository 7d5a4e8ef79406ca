// Background processes: starting them, and living as one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/schedule/lane.hpp"
#include "pg/switchboard.hpp"

struct BackgroundWorkerHandle;

namespace epicenter::pg {

// Call from _PG_init. While preloading, it registers the launcher and all that it needs.
void set_up_workers();

// The server's max_worker_processes.
int worker_slots();
// The parameter epicenter.workers.
bool workers_enabled();

// A worker as its launcher holds it.
class WorkerProcess {
 public:
  // Nullopt when the server has no slot free.
  static std::optional<WorkerProcess> start(const switchboard::Desk& desk);
  bool stopped() const;
  void terminate() const;

 private:
  struct Release {
    void operator()(BackgroundWorkerHandle* handle) const;
  };
  std::unique_ptr<BackgroundWorkerHandle, Release> handle_;
};

// The first call of each kind of process. The server enters them through the C functions
// epicenter_launcher_main and epicenter_worker_main.
void become_launcher();
switchboard::Desk become_worker();

// Returns at that moment, or sooner when another process has news.
void sleep_until(schedule::Moment moment);

// What pg_stat_activity shows: the job at work, or null when idle.
void show_activity(const char* job);

// Those that take connections.
std::vector<schedule::DatabaseId> list_databases();

// Whether a statement is dropping, renaming, moving or copying the database.
bool database_is_claimed(schedule::DatabaseId database);

}  // namespace epicenter::pg
