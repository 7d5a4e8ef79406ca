// The server calls all of this directly and may raise through it, so nothing here has a destructor.
#include "pg/utility_hook.hpp"

#include <utility>

#include "pg/guard.hpp"
#include "pg/switchboard.hpp"
#include "pg/transaction.hpp"
// Last, as it asks.
#include "pg/postgres.hpp"

extern "C" {
#include <access/htup_details.h>
#include <access/xlog.h>
#include <catalog/pg_database.h>
#include <commands/dbcommands.h>
#include <commands/extension.h>
#include <storage/lmgr.h>
#include <tcop/utility.h>
#include <utils/acl.h>
#include <utils/syscache.h>
}

namespace epicenter::pg {
namespace {

ProcessUtility_hook_type next_hook = nullptr;

// What this transaction has done.
bool changed_databases = false;
Oid reconfigured = InvalidOid;

const TransactionHooks hooks{.ended = [](bool committed) {
  if (std::exchange(changed_databases, false) && committed) switchboard::databases_changed();
  // A worker reads its database's parameters only when it starts.
  if (const Oid database = std::exchange(reconfigured, InvalidOid); OidIsValid(database) && committed) {
    switchboard::send_away(database);
    switchboard::wake(database);
  }
}};

bool owns_database(Oid database) {
  HeapTuple row = SearchSysCache1(DATABASEOID, ObjectIdGetDatum(database));
  if (row == nullptr) return false;
  const Oid owner = reinterpret_cast<Form_pg_database>(GETSTRUCT(row))->datdba;
  ReleaseSysCache(row);
  return has_privs_of_role(GetUserId(), owner);
}

// DROP DATABASE WITH (FORCE) fails at once if its owner may not signal a worker, so they must go first.
// The lock, which DROP DATABASE is about to take anyway, keeps the launcher from starting others.
void clear_out(const char* name) {
  constexpr int tries = 500;
  constexpr long pause_microseconds = 10'000;
  const Oid database = get_database_oid(name, true);
  if (database == MyDatabaseId || !owns_database(database) || RecoveryInProgress()) return;
  LockSharedObject(DatabaseRelationId, database, 0, AccessExclusiveLock);
  for (int tried = 0; tried < tries && switchboard::send_away(database); ++tried) {
    CHECK_FOR_INTERRUPTS();
    pg_usleep(pause_microseconds);
  }
}

bool commits_prepared(Node* statement) {
  return IsA(statement, TransactionStmt) &&
         castNode(TransactionStmt, statement)->kind == TRANS_STMT_COMMIT_PREPARED;
}

void before(Node* statement) {
  if (IsA(statement, DropdbStmt)) clear_out(castNode(DropdbStmt, statement)->dbname);
  if (IsA(statement, AlterDatabaseSetStmt)) {
    reconfigured = get_database_oid(castNode(AlterDatabaseSetStmt, statement)->dbname, true);
  } else if (IsA(statement, CreatedbStmt) || IsA(statement, DropdbStmt) ||
             IsA(statement, AlterDatabaseStmt)) {
    changed_databases = true;
  } else {
    return;
  }
  enter([] { listen(hooks); });
}

void process_utility(PlannedStmt* plan, const char* text, bool read_only_tree, ProcessUtilityContext context,
                     ParamListInfo parameters, QueryEnvironment* environment, DestReceiver* destination,
                     QueryCompletion* completion) {
  const bool wakes = commits_prepared(plan->utilityStmt);
  before(plan->utilityStmt);
  (next_hook != nullptr ? next_hook : standard_ProcessUtility)(
      plan, text, read_only_tree, context, parameters, environment, destination, completion);
  if (wakes && OidIsValid(get_extension_oid("pg_epicenter", true))) switchboard::wake(MyDatabaseId);
}

}  // namespace

void install_utility_hook() { next_hook = std::exchange(ProcessUtility_hook, process_utility); }

}  // namespace epicenter::pg
