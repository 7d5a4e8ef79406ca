// What the health view cannot learn from SQL alone.
#include <algorithm>

#include "pg/call.hpp"
#include "pg/transaction.hpp"

namespace epicenter::worker {

EPICENTER_FUNCTION(time_since)(pg::Call& call) {
  const Time now = pg::transaction_start();
  call.returns(format_duration(now - std::clamp(call.arg<Time>(0), Time{}, now)));
}

}  // namespace epicenter::worker
