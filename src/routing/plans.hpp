#pragma once

#include "pg/transaction.hpp"

namespace epicenter::routing {

// Our queues go from empty to huge long before they are analysed, and a plan that was right for an empty
// table then takes quadratic time. This has the rest of the transaction probe indexes whatever the statistics
// say.
inline void prefer_indexes() {
  for (const char* setting :
       {"enable_seqscan", "enable_hashjoin", "enable_mergejoin", "enable_material", "jit"}) {
    pg::set_local(setting, "off");
  }
}

}  // namespace epicenter::routing
