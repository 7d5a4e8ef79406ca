// The wording of messages. A payload is a JSON object with a `title` and a `text`, the same for every
// service.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/routing/message.hpp"

namespace epicenter::messages {

// NOTIFY has the tightest limit, 8,000 bytes, and jsonb adds spaces.
inline constexpr std::size_t max_payload_bytes = 7000;

std::string compose(const routing::Incident& incident, const routing::Message& message);

struct DigestLine {
  std::int64_t incident = 0;
  std::string title;
  bool open = false;
};

// What the daily limit held back from one owner.
std::string compose_digest(std::string_view owner, std::span<const DigestLine> lines);
std::string compose_digest_resolved(std::string_view owner);

std::string compose_test(std::string_view destination, routing::Purpose purpose);

}  // namespace epicenter::messages
