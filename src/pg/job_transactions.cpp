#include "pg/job_transactions.hpp"

#include <optional>

#include "core/base/error.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"
// Last, as it asks.
#include "pg/postgres.hpp"

extern "C" {
#include <access/xact.h>
#include <access/xlog.h>
#include <catalog/pg_extension.h>
#include <commands/extension.h>
#include <executor/spi.h>
#include <nodes/parsenodes.h>
#include <pgstat.h>
#include <storage/lock.h>
#include <utils/inval.h>
#include <utils/snapmgr.h>
}

namespace epicenter::pg {
namespace {

using Reason = Unavailable::Reason;

constexpr std::string_view lock_not_available = "55P03";

// Sessions that load a dump hold this in RowExclusiveLock until they end, and each job transaction in
// ShareLock. The modes conflict with each other and not with themselves. It is advisory so as to outlast a
// failed statement; the last field keeps it apart from users' locks. job.sql looks for it in pg_locks.
LOCKTAG restore_lock() {
  constexpr uint16 our_kind = 7301;
  LOCKTAG tag;
  SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, 0, 0, our_kind);
  return tag;
}

bool try_lock(const LOCKTAG& tag, LOCKMODE mode) {
  return guard([&] { return LockAcquire(&tag, mode, false, true); }) != LOCKACQUIRE_NOT_AVAIL;
}

Oid find_extension() {
  return guard([] {
    AcceptInvalidationMessages();
    return get_extension_oid("pg_epicenter", true);
  });
}

// DROP EXTENSION locks the extension before its tables. Doing the same keeps us from deadlocking with it.
std::optional<Reason> lock_extension() {
  const Oid extension = find_extension();
  if (!OidIsValid(extension)) return Reason::no_extension;
  LOCKTAG tag;
  SET_LOCKTAG_OBJECT(tag, MyDatabaseId, ExtensionRelationId, extension, 0);
  if (!try_lock(tag, AccessShareLock) || find_extension() != extension) return Reason::being_dropped;
  return std::nullopt;
}

// A session ends a moment after its client does, so a script that restores and then ticks needs some
// patience.
bool being_restored() {
  constexpr int tries = 10;
  constexpr long pause_microseconds = 50'000;
  for (int tried = 0; tried < tries; ++tried) {
    if (try_lock(restore_lock(), ShareLock)) return false;
    if (query("SELECT epicenter_internal.restoring_session() IS NULL").value<bool>()) return false;
    pg_usleep(pause_microseconds);
    check_interrupts();
  }
  return true;
}

}  // namespace

const char* Unavailable::what() const noexcept {
  if (reason == Reason::being_restored) return "a dump is being restored into this database";
  return "pg_epicenter is being dropped from this database";
}

JobTransactions::JobTransactions(Call& call) {
  if (RecoveryInProgress()) {
    throw Error("25006", "tick() cannot run on a standby", {}, "Schedule it on the primary.");
  }
  Node* context = call.info()->context;
  if (context == nullptr || !IsA(context, CallContext) || castNode(CallContext, context)->atomic) {
    throw Error("25001", "tick() cannot run inside a transaction", "It commits each step.",
                "Send CALL epicenter.tick() by itself, with autocommit on.");
  }
  guard([] { SPI_connect_ext(SPI_OPT_NONATOMIC); });
  procedure_memory_ = CurrentMemoryContext;
}

void JobTransactions::close() const {
  guard([] { SPI_finish(); });
}

void JobTransactions::run(const std::function<void()>& body) {
  begin();
  std::optional<Reason> obstacle = lock_extension();
  std::optional<Problem> problem;
  if (!obstacle) {
    problem = attempt([&] {
      const ReadOnlyScope scope{false};
      // A job that waits for someone's open transaction holds up the jobs behind it.
      set_local("lock_timeout", "5s");
      // Small tables that were never analysed look large enough to compile for.
      set_local("jit", "off");
      as_extension_owner([&] {
        if (being_restored()) obstacle = Reason::being_restored;
        if (!obstacle) body();
      });
    });
  }
  commit();
  if (obstacle) throw Unavailable{*obstacle};
  if (problem && problem->sqlstate == lock_not_available) throw LockTimeout{};
  if (problem) throw Error(sqlstate::internal, problem->message);
}

void JobTransactions::give_way() {
  auto own_turn = turn_is_over_;
  urgent_jobs_();
  begin_turn(std::move(own_turn));
}

void JobTransactions::begin() const {
  guard([&] {
    SetCurrentStatementStartTimestamp();
    // A procedure is always in a transaction. Starting afresh makes now() true after a wait.
    procedure_memory_ != nullptr ? SPI_commit() : StartTransactionCommand();
    MemoryContextSwitchTo(TopTransactionContext);
    // Whatever the database's or the caller's defaults are.
    XactIsoLevel = XACT_READ_COMMITTED;
    XactReadOnly = false;
    PushActiveSnapshot(GetTransactionSnapshot());
  });
}

void JobTransactions::commit() const {
  guard([&] {
    PopActiveSnapshot();
    if (procedure_memory_ != nullptr) {
      MemoryContextSwitchTo(procedure_memory_);
      SPI_commit();
    } else {
      CommitTransactionCommand();
      // Or autovacuum never learns of a worker's writes.
      pgstat_report_stat(false);
    }
  });
}

}  // namespace epicenter::pg

// Jobs must not act on half a dump. This is also a trigger on every table that is dumped.
EPICENTER_FUNCTION(pause_for_restore)(epicenter::pg::Call& /*call*/) {
  namespace pg = epicenter::pg;
  if (!pg::restoring()) return;
  const LOCKTAG tag = pg::restore_lock();
  pg::guard([&] { LockAcquire(&tag, RowExclusiveLock, true, false); });
  pg::wake_workers();
}

EPICENTER_FUNCTION(restore_in_progress)(epicenter::pg::Call& call) {
  call.returns(epicenter::pg::being_restored());
}
