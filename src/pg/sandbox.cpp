#include "pg/sandbox.hpp"

#include <csignal>
#include <string_view>

#include "core/base/error.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"
// Last, since it brings PostgreSQL's headers.
#include "pg/datum.hpp"

extern "C" {
#include <access/xact.h>
#include <utils/acl.h>
#include <utils/timeout.h>
#include <utils/timestamp.h>
}

namespace epicenter::pg {
namespace {

volatile std::sig_atomic_t timed_out = 0;

void on_timeout() {
  timed_out = 1;
  QueryCancelPending = 1;
  InterruptPending = 1;
}

// statement_timeout is not armed in a worker, and in a session it is the caller's.
class Timer {
 public:
  explicit Timer(Duration timeout) {
    static const TimeoutId registered = guard([] { return RegisterTimeout(USER_TIMEOUT, on_timeout); });
    id_ = registered;
    timed_out = 0;
    // It repeats, since a function can catch one cancellation.
    guard([&] { enable_timeout_every(id_, GetCurrentTimestamp() + timeout.count(), 100); });
  }
  ~Timer() {
    disable_timeout(id_, false);
    if (timed_out != 0) QueryCancelPending = 0;
  }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

 private:
  TimeoutId id_;
};

// Rolling back the subtransaction restores both.
void restrict_to(const std::string& role) {
  guard([&] {
    Oid user = InvalidOid;
    int security = 0;
    GetUserIdAndSecContext(&user, &security);
    SetUserIdAndSecContext(get_role_oid(to_server_string(role), false),
                           security | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
  });
  set_local("transaction_read_only", "on");
}

// A remote server's timeout, or a function, can raise the same SQLSTATE.
bool is_interrupt(const ErrorData& error) {
  return error.funcname != nullptr && std::string_view{error.funcname} == "ProcessInterrupts";
}

}  // namespace

std::optional<Problem> in_sandbox(const std::string& role, Duration timeout, FunctionRef<void()> work) {
  bool finished = false;
  std::optional<Problem> problem;
  try {
    problem = attempt([&] {
      const Timer timer{timeout};
      // Each query then takes its snapshot after its locks, and so cannot see a reloaded table as empty.
      const ReadOnlyScope scope{false};
      restrict_to(role);
      set_local("lock_timeout", "0");
      set_local("row_security", "on");
      set_local("client_min_messages", "error");
      work();
      finished = true;
      throw Error(sqlstate::internal, "rolling back");
    });
  } catch (const ServerError& error) {
    // attempt() has rolled back before passing a cancellation on.
    if (error.data()->sqlerrcode != ERRCODE_QUERY_CANCELED) throw;
    if (timed_out == 0 && is_interrupt(*error.data())) throw;
    problem = {query_canceled, "the query was cancelled"};
  }
  if (finished) return std::nullopt;
  if (timed_out != 0) return Problem{query_canceled, "timed out after " + format_duration(timeout)};
  return problem;
}

}  // namespace epicenter::pg
