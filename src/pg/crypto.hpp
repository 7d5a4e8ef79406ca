// The server's own HMAC, base64 and random bytes. Bytes travel in strings.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace epicenter::pg {

std::string hmac_sha256(std::string_view key, std::string_view data);
std::string random_bytes(std::size_t count);
std::string to_base64(std::string_view bytes);
// Nothing if the text is not base64.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace epicenter::pg
