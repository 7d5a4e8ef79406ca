// What the current transaction and session look like, and calls at their turning points.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/base/time.hpp"

namespace epicenter::pg {

// now(), statement_timestamp() and clock_timestamp().
Time transaction_start();
Time statement_start();
Time clock_time();

// This top-level transaction's xid8. It is given one if it has none.
std::int64_t transaction_id();

// Grows with each savepoint, so work tagged with N is undone by the rollback of any subtransaction <= N.
std::uint32_t subtransaction_id();

// Whether the transaction keeps one snapshot, as under REPEATABLE READ.
bool repeatable_read();

// The role that called, also inside a definer function.
std::string actor();

// Whether this session is loading a dump.
bool restoring();

// A setting of the server's, such as "TimeZone".
std::string server_setting(const char* name);
// As SET LOCAL by a superuser.
void set_local(const char* name, const char* value);

// Runs as the extension's owner, with a safe search_path.
void as_extension_owner(FunctionRef<void()> work);

// Which transactions the active snapshot cannot see.
struct Horizon {
  std::int64_t end = 0;               // this id and all later ones
  std::vector<std::int64_t> running;  // and these, in order
  std::uint32_t command = 0;          // of its own commands, this one and later ones
};
Horizon snapshot_horizon();
std::uint32_t current_command();

// Calls at the turning points of every later transaction of this backend. Only before_commit may raise
// or run SQL, and it is not called for PREPARE TRANSACTION.
struct TransactionHooks {
  void (*before_commit)() = nullptr;
  void (*ended)(bool committed) = nullptr;  // PREPARE counts as not committed
  void (*rolled_back_to)(std::uint32_t subtransaction) = nullptr;
};
// `hooks` must be static. Listening twice is harmless.
void listen(const TransactionHooks& hooks);

}  // namespace epicenter::pg
