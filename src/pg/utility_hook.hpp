#pragma once

namespace epicenter::pg {

// Tells the launcher of the statements that concern it: those on whole databases, and COMMIT PREPARED.
void install_utility_hook();

}  // namespace epicenter::pg
