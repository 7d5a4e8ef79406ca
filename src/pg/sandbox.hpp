// Reading a user's relation. SET ROLE would not do: a view's functions could undo it.
#pragma once

#include <optional>
#include <string>

#include "core/base/function_ref.hpp"
#include "core/base/time.hpp"
#include "pg/guard.hpp"

namespace epicenter::pg {

inline constexpr const char* query_canceled = "57014";

// Runs `work` as `role`, read-only, as a security-restricted operation and for at most `timeout`. It is
// always rolled back, which frees its locks and undoes its settings. The caller's own cancellation is
// passed on; any other failure is returned.
std::optional<Problem> in_sandbox(const std::string& role, Duration timeout, FunctionRef<void()> work);

}  // namespace epicenter::pg
