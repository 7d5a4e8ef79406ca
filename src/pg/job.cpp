#include "pg/job.hpp"

#include <utility>

#include "pg/call.hpp"
#include "pg/switchboard.hpp"
#include "pg/transaction.hpp"
// Last, as it asks.
#include "pg/postgres.hpp"

namespace epicenter::pg {
namespace {

bool wake_at_commit = false;

// A prepared transaction wakes them through COMMIT PREPARED instead: see utility_hook.cpp.
const TransactionHooks hooks{.ended = [](bool committed) {
  if (std::exchange(wake_at_commit, false) && committed) switchboard::wake(MyDatabaseId);
}};

}  // namespace

void wake_workers() {
  if (wake_at_commit || !switchboard::installed()) return;
  listen(hooks);
  wake_at_commit = true;
}

}  // namespace epicenter::pg

EPICENTER_FUNCTION(wake_workers)(epicenter::pg::Call& /*call*/) { epicenter::pg::wake_workers(); }
