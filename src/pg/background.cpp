#include "pg/background.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <type_traits>

#include "pg/call.hpp"
#include "pg/guard.hpp"
#include "pg/utility_hook.hpp"
// Last, as it asks.
#include "pg/postgres.hpp"

extern "C" {
#include <access/heapam.h>
#include <access/htup_details.h>
#include <access/table.h>
#include <access/tableam.h>
#include <access/xact.h>
#include <access/xlog.h>
#include <catalog/pg_database.h>
#include <pgstat.h>
#include <postmaster/bgworker.h>
#include <postmaster/interrupt.h>
#include <storage/latch.h>
#include <storage/lock.h>
#include <tcop/tcopprot.h>
#include <utils/guc.h>
#include <utils/snapmgr.h>
}

namespace epicenter::pg {
namespace {

using switchboard::Desk;
static_assert(std::is_trivially_copyable_v<Desk> && sizeof(Desk) <= BGW_EXTRALEN);

// The datconnlimit of a database whose DROP was interrupted.
constexpr int half_dropped = -2;

bool enabled = true;

// A standby starts none of these until it is promoted.
BackgroundWorker describe(const char* type, const char* function) {
  BackgroundWorker worker{};
  worker.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION;
  worker.bgw_start_time = BgWorkerStart_RecoveryFinished;
  worker.bgw_restart_time = BGW_NEVER_RESTART;
  strlcpy(worker.bgw_library_name, "pg_epicenter", sizeof worker.bgw_library_name);
  strlcpy(worker.bgw_function_name, function, sizeof worker.bgw_function_name);
  strlcpy(worker.bgw_type, type, sizeof worker.bgw_type);
  strlcpy(worker.bgw_name, type, sizeof worker.bgw_name);
  return worker;
}

void connect_to(Oid database) {
  guard([&] {
    pqsignal(SIGHUP, SignalHandlerForConfigReload);
    pqsignal(SIGTERM, die);
    BackgroundWorkerUnblockSignals();
    BackgroundWorkerInitializeConnectionByOid(database, InvalidOid, 0);
    pgstat_report_appname(MyBgworkerEntry->bgw_name);
  });
}

}  // namespace

void set_up_workers() {
  guard([] {
    DefineCustomBoolVariable("epicenter.workers", "Lets the background workers serve a database.",
                             "Turn it off for one database with ALTER DATABASE.", &enabled, true, PGC_SUSET,
                             0, nullptr, nullptr, nullptr);
    if (!process_shared_preload_libraries_in_progress || IsBinaryUpgrade) return;
    switchboard::install();
    install_utility_hook();
    BackgroundWorker launcher = describe("pg_epicenter launcher", "epicenter_launcher_main");
    launcher.bgw_restart_time = 1;
    RegisterBackgroundWorker(&launcher);
  });
}

int worker_slots() { return max_worker_processes; }
bool workers_enabled() { return enabled; }

std::optional<WorkerProcess> WorkerProcess::start(const Desk& desk) {
  BackgroundWorker worker = describe("pg_epicenter worker", "epicenter_worker_main");
  snprintf(worker.bgw_name, sizeof worker.bgw_name, "pg_epicenter %s", name_of(desk.post().lane));
  std::memcpy(worker.bgw_extra, &desk, sizeof desk);
  worker.bgw_notify_pid = MyProcPid;
  BackgroundWorkerHandle* handle = nullptr;
  if (!guard([&] { return RegisterDynamicBackgroundWorker(&worker, &handle); })) return std::nullopt;
  WorkerProcess process;
  process.handle_.reset(handle);
  return process;
}

bool WorkerProcess::stopped() const {
  pid_t pid = 0;
  return guard([&] { return GetBackgroundWorkerPid(handle_.get(), &pid); }) == BGWH_STOPPED;
}

void WorkerProcess::terminate() const {
  guard([&] { TerminateBackgroundWorker(handle_.get()); });
}

void WorkerProcess::Release::operator()(BackgroundWorkerHandle* handle) const { pfree(handle); }

void become_launcher() {
  connect_to(InvalidOid);
  guard([] { switchboard::take_charge(); });
}

Desk become_worker() {
  Desk desk;
  std::memcpy(&desk, MyBgworkerEntry->bgw_extra, sizeof desk);
  connect_to(desk.post().database);
  desk.sit_down();
  return desk;
}

void sleep_until(schedule::Moment moment) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(moment - schedule::Clock::now());
  guard([&] {
    WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
              std::clamp<long>(left.count(), 0, PG_INT32_MAX), PG_WAIT_EXTENSION);
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
    if (ConfigReloadPending != 0) {
      ConfigReloadPending = 0;
      ProcessConfigFile(PGC_SIGHUP);
    }
  });
}

void show_activity(const char* job) {
  SetCurrentStatementStartTimestamp();
  pgstat_report_activity(job != nullptr ? STATE_RUNNING : STATE_IDLE, job);
}

std::vector<schedule::DatabaseId> list_databases() {
  std::vector<schedule::DatabaseId> databases;
  guard([&] {
    StartTransactionCommand();
    // Sets the horizon below which the scan may prune.
    GetTransactionSnapshot();
    Relation catalog = table_open(DatabaseRelationId, AccessShareLock);
    TableScanDesc scan = table_beginscan_catalog(catalog, 0, nullptr);
    while (HeapTuple row = heap_getnext(scan, ForwardScanDirection)) {
      const auto* database = reinterpret_cast<Form_pg_database>(GETSTRUCT(row));
      if (database->datallowconn && database->datconnlimit != half_dropped)
        databases.push_back(database->oid);
    }
    table_endscan(scan);
    table_close(catalog, AccessShareLock);
    CommitTransactionCommand();
    MemoryContextSwitchTo(TopMemoryContext);
  });
  return databases;
}

// Those statements hold a lock that conflicts with the one a new connection takes.
bool database_is_claimed(schedule::DatabaseId database) {
  LOCKTAG tag;
  SET_LOCKTAG_OBJECT(tag, InvalidOid, DatabaseRelationId, database, 0);
  return guard([&] {
    if (LockAcquire(&tag, RowExclusiveLock, true, true) == LOCKACQUIRE_NOT_AVAIL) return true;
    LockRelease(&tag, RowExclusiveLock, true);
    return false;
  });
}

// Why no workers serve this database, or "running".
EPICENTER_FUNCTION(worker_state)(Call& call) {
  const auto state = [] {
    if (RecoveryInProgress()) return "standby";
    if (!switchboard::installed()) return "not preloaded";
    if (!enabled) return "switched off";
    const switchboard::LauncherStatus launcher = switchboard::launcher_status();
    if (launcher.pid == 0) return "no launcher";
    return launcher.starved ? "starved" : "running";
  };
  call.returns(state());
}

}  // namespace epicenter::pg
