// The settler's writes.
#pragma once

#include "incidents/live.hpp"

namespace epicenter::correlation {

// Files stored checks under what their names mean in the present lineage, and finds their latest pass anew.
void rehome_checks();

// Stores how the state differs from the settled tables, and deletes the drafts that it holds.
void store(incidents::Live& live, const settings::Stamp& lineage);

}  // namespace epicenter::correlation
