// Checks that the routing and delivery functions share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace epicenter::routing {

// Trimmed. Throws if it is blank or longer than `max_bytes`.
std::string required_text(std::string_view text, std::string_view argument, std::size_t max_bytes);

// The service of a destination, which cannot be removed until this transaction ends. Throws if there is none.
std::string require_destination(std::string_view name);

inline constexpr std::size_t max_owner_bytes = 2000;

}  // namespace epicenter::routing
