// What other features may do to an incident. Each call settles first, so it must run as the extension's
// owner.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace epicenter::correlation {

// Gives one member an incident of its own, and returns that incident's id. It does nothing for a failure that
// has ended, is in its root group, or was put where it is by a person.
std::optional<std::int64_t> split_failure(std::int64_t failure_id, const std::string& actor,
                                          const std::string& reason);

// Adds a line to an incident's activity, following merges. It does nothing for a resolved incident.
void add_activity(std::int64_t incident_id, const std::string& actor, const std::string& action,
                  const std::string& detail);

}  // namespace epicenter::correlation
