// Values that several formats share: times, identifiers and text that may hold a password.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/error.hpp"
#include "core/base/time.hpp"
#include "core/formats/json.hpp"

namespace epicenter::formats {

inline constexpr std::size_t max_edges = 2'000'000;

// An ISO 8601 date and time. One with no zone is in UTC.
std::optional<Time> parse_time(std::string_view text);

// The time in a field, or nothing if it is absent or Go's zero time. Anything else is an error.
std::optional<Time> read_time(const Json& field);

// The text without the "user:password@" of its URLs, and without the values of "password=" and its kin.
std::string without_credentials(std::string_view text);

// The text, or its start and a hash of the whole, so that it fits an index and stays distinct.
std::string bounded(std::string_view text, std::size_t max_bytes = 500);

// Throws past the limit. Edges multiply, so a small document can declare very many.
void check_edge_count(std::size_t edges);

// An error for valid JSON that breaks its format's rules.
Error malformed(const std::string& message, std::string hint = {});

}  // namespace epicenter::formats
