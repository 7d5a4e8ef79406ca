// What the health view cannot learn from SQL alone.
#include <algorithm>

#include "pg/background.hpp"
#include "pg/call.hpp"
#include "pg/transaction.hpp"

namespace epicenter::worker {

EPICENTER_FUNCTION(time_since)(pg::Call& call) {
  const Time now = pg::transaction_start();
  call.returns(format_duration(now - std::clamp(call.arg<Time>(0), Time{}, now)));
}

// Why no workers serve this database, or "running".
EPICENTER_FUNCTION(worker_state)(pg::Call& call) {
  const auto state = [] {
    if (pg::in_recovery()) return "standby";
    if (!pg::switchboard::installed()) return "not preloaded";
    if (!pg::workers_enabled()) return "switched off";
    const pg::switchboard::LauncherStatus launcher = pg::switchboard::launcher_status();
    if (launcher.pid == 0) return "no launcher";
    return launcher.starved ? "starved" : "running";
  };
  call.returns(state());
}

}  // namespace epicenter::worker
