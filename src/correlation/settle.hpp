// The settler: the one writer of the settled tables. It holds a lock that alert writers never wait for.
// Everything here must run as the extension's owner.
#pragma once

#include "core/base/function_ref.hpp"
#include "core/grouping/decisions.hpp"
#include "incidents/live.hpp"

namespace epicenter::correlation {

// Consumes the drafts and restores the invariants. Then lets `act` change the state, regroups after it, and
// stores it all. Queries inside `act` are read-only.
void settle(FunctionRef<void(incidents::Live&)> act);
void settle();

// Whether there are drafts, or lineage or settings have changed under open incidents.
bool needs_settling();

// Settles just before this transaction commits, if the lock is free then. It needs no privileges.
void settle_at_commit();

grouping::Decisions regroup_and_commit(incidents::Live& live);

}  // namespace epicenter::correlation
