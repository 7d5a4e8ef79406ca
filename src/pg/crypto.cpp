#include "pg/crypto.hpp"

#include "pg/guard.hpp"

// Last, since it brings PostgreSQL's headers.
#include "pg/postgres.hpp"

extern "C" {
#include <common/base64.h>
#include <common/hmac.h>
#include <common/sha2.h>
}

namespace epicenter::pg {
namespace {

#if PG_VERSION_NUM >= 180000
using Base64Byte = uint8;
#else
using Base64Byte = char;
#endif

const uint8* bytes_of(std::string_view text) { return reinterpret_cast<const uint8*>(text.data()); }

}  // namespace

std::string hmac_sha256(std::string_view key, std::string_view data) {
  std::string digest(PG_SHA256_DIGEST_LENGTH, '\0');
  guard([&] {
    pg_hmac_ctx* context = pg_hmac_create(PG_SHA256);
    if (pg_hmac_init(context, bytes_of(key), key.size()) < 0 ||
        pg_hmac_update(context, bytes_of(data), data.size()) < 0 ||
        pg_hmac_final(context, reinterpret_cast<uint8*>(digest.data()), digest.size()) < 0) {
      elog(ERROR, "could not compute an HMAC: %s", pg_hmac_error(context));
    }
    pg_hmac_free(context);
  });
  return digest;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  guard([&] {
    if (!pg_strong_random(bytes.data(), count)) elog(ERROR, "could not generate random bytes");
  });
  return bytes;
}

std::string to_base64(std::string_view bytes) {
  const int size = static_cast<int>(bytes.size());
  const int room = pg_b64_enc_len(size);
  std::string text(room, '\0');
  text.resize(pg_b64_encode(reinterpret_cast<const Base64Byte*>(bytes.data()), size, text.data(), room));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  const int size = static_cast<int>(text.size());
  const int room = pg_b64_dec_len(size);
  std::string bytes(room, '\0');
  const int length = pg_b64_decode(text.data(), size, reinterpret_cast<Base64Byte*>(bytes.data()), room);
  if (length < 0) return std::nullopt;
  bytes.resize(length);
  return bytes;
}

}  // namespace epicenter::pg
