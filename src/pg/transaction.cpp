#include "pg/transaction.hpp"

#include "pg/sql.hpp"
// Last, since it brings PostgreSQL's headers.
#include "pg/datum.hpp"

extern "C" {
#include <access/htup_details.h>
#include <access/xact.h>
#include <catalog/namespace.h>
#include <catalog/pg_namespace.h>
#include <catalog/pg_type.h>
#include <utils/acl.h>
#include <utils/guc.h>
#include <utils/rls.h>
#include <utils/snapmgr.h>
#include <utils/syscache.h>
#include <utils/timestamp.h>
}

namespace epicenter::pg {
namespace {

Time to_time(TimestampTz timestamp) {
  return Field{static_cast<Datum>(timestamp), TIMESTAMPTZOID, false}.as<Time>();
}

void on_transaction(XactEvent event, void* argument) {
  const auto& hooks = *static_cast<const TransactionHooks*>(argument);
  if (event == XACT_EVENT_PRE_COMMIT && hooks.before_commit != nullptr) {
    enter([&] {
      const ReadOnlyScope scope{false};
      hooks.before_commit();
    });
  }
  const bool ended = event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE;
  if (ended && hooks.ended != nullptr) hooks.ended(event == XACT_EVENT_COMMIT);
}

void on_subtransaction(SubXactEvent event, SubTransactionId id, SubTransactionId /*parent*/, void* argument) {
  const auto& hooks = *static_cast<const TransactionHooks*>(argument);
  if (event == SUBXACT_EVENT_ABORT_SUB && hooks.rolled_back_to != nullptr) hooks.rolled_back_to(id);
}

Oid extension_owner() {
  HeapTuple schema =
      SearchSysCache1(NAMESPACEOID, ObjectIdGetDatum(get_namespace_oid("epicenter_internal", false)));
  if (schema == nullptr) elog(ERROR, "schema epicenter_internal has gone");
  const Oid owner = reinterpret_cast<Form_pg_namespace>(GETSTRUCT(schema))->nspowner;
  ReleaseSysCache(schema);
  return owner;
}

}  // namespace

Time transaction_start() { return to_time(GetCurrentTransactionStartTimestamp()); }
Time statement_start() { return to_time(GetCurrentStatementStartTimestamp()); }
Time clock_time() { return to_time(GetCurrentTimestamp()); }

std::int64_t transaction_id() {
  return static_cast<std::int64_t>(guard([] { return U64FromFullTransactionId(GetTopFullTransactionId()); }));
}

std::uint32_t subtransaction_id() { return GetCurrentSubTransactionId(); }
std::uint32_t current_command() { return GetCurrentCommandId(false); }
bool repeatable_read() { return IsolationUsesXactSnapshot(); }
// pg_dump's output turns both settings off. Anyone can do that, but only a superuser can restore us.
bool restoring() {
  return !check_function_bodies && !row_security && guard([] { return superuser_arg(GetOuterUserId()); });
}

std::string actor() {
  return std::string{to_utf8(guard([] { return GetUserNameFromId(GetOuterUserId(), false); }))};
}

std::string server_setting(const char* name) {
  return std::string{to_utf8(guard([&] { return GetConfigOption(name, false, false); }))};
}

void set_local(const char* name, const char* value) {
  guard([&] { set_config_option(name, value, PGC_SUSET, PGC_S_SESSION, GUC_ACTION_LOCAL, true, 0, false); });
}

void as_extension_owner(FunctionRef<void()> work) {
  Oid user = InvalidOid;
  int security = 0;
  // After an exception, the rollback that must follow restores the user and the path.
  const int level = guard([&] {
    GetUserIdAndSecContext(&user, &security);
    SetUserIdAndSecContext(extension_owner(), security | SECURITY_LOCAL_USERID_CHANGE);
    const int nested = NewGUCNestLevel();
    set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true,
                      0, false);
    return nested;
  });
  work();
  guard([&] {
    AtEOXact_GUC(true, level);
    SetUserIdAndSecContext(user, security);
  });
}

Horizon snapshot_horizon() {
  const SnapshotData* snapshot = GetActiveSnapshot();
  const FullTransactionId next = guard([] { return ReadNextFullTransactionId(); });
  // A snapshot's ids lie less than an epoch behind the next one.
  const auto widen = [&](TransactionId id) {
    return static_cast<std::int64_t>(U64FromFullTransactionId(next) - (XidFromFullTransactionId(next) - id));
  };
  Horizon horizon{.end = widen(snapshot->xmax), .command = snapshot->curcid};
  // A standby keeps all running ids in subxip.
  const bool standby = snapshot->takenDuringRecovery;
  const std::span<const TransactionId> running{
      standby ? snapshot->subxip : snapshot->xip,
      standby ? static_cast<uint32>(snapshot->subxcnt) : snapshot->xcnt};
  for (const TransactionId id : running) horizon.running.push_back(widen(id));
  std::sort(horizon.running.begin(), horizon.running.end());
  return horizon;
}

void listen(const TransactionHooks& hooks) {
  static std::vector<const TransactionHooks*> listening;
  if (std::find(listening.begin(), listening.end(), &hooks) != listening.end()) return;
  auto* argument = const_cast<TransactionHooks*>(&hooks);
  guard([&] {
    RegisterXactCallback(on_transaction, argument);
    RegisterSubXactCallback(on_subtransaction, argument);
  });
  listening.push_back(&hooks);
}

}  // namespace epicenter::pg
