// Reading and writing what has been said and held back.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/routing/message.hpp"

namespace epicenter::routing {

struct History {
  std::vector<Message> messages;
  std::vector<Hold> holds;
};

// Includes the incidents that were merged into this one.
History load_history(std::int64_t incident);

// Puts a message in the outbox, and returns its id.
std::int64_t enqueue(const Message& message, std::string_view payload);

// Adds a hold, or updates one that has an id.
void store(std::int64_t incident, const Hold& hold);

}  // namespace epicenter::routing
