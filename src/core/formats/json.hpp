// Streaming JSON: one pass checks the whole text and keeps only the fields that a Shape names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/function_ref.hpp"

namespace epicenter::formats {

inline constexpr std::size_t max_document_bytes = std::size_t{512} << 20U;
inline constexpr std::size_t max_nesting = 200;
inline constexpr std::size_t max_kept_values = 3'000'000;

// A kept value. Asking for what is absent gives null, so lookups can be chained.
struct Json {
  enum class Type : std::uint8_t { null, boolean, number, string, array, object };

  Type type = Type::null;
  std::string key;   // in the enclosing object
  std::string text;  // of a string, number or boolean
  std::vector<Json> items;

  const Json& operator[](std::string_view name) const;
  auto begin() const { return items.begin(); }
  auto end() const { return items.end(); }

  bool is_null() const { return type == Type::null; }
  bool is_object() const { return type == Type::object; }
  bool is_array() const { return type == Type::array; }
  std::optional<bool> boolean() const;
  // Nothing for NaN and the infinities.
  std::optional<double> number() const;
};

// The first text that is not empty.
const std::string& first_text(std::initializer_list<std::reference_wrapper<const Json>> values);

// What to keep of a value. The elements of an array share its shape, and the key "*" matches any.
struct Shape {
  std::string_view key;
  std::vector<Shape> fields = {};
  int tag = 0;  // objects of a tagged shape are handed over as they end, and not kept

  Shape(const char* name) : key(name) {}  // NOLINT(google-explicit-constructor)
  Shape(const char* name, std::vector<Shape> kept, int handed_over_as = 0)
      : key(name), fields(std::move(kept)), tag(handed_over_as) {}
};

// Whether the host can store the character of an escape such as \u00e9. Empty if it can store any.
using Storable = std::function<bool(std::string_view escape)>;

// Reads one value or several in a row, and returns what was not handed over. NaN and a byte order mark
// are accepted. NUL, half a surrogate pair and what is not `storable` become "?".
std::vector<Json> read_json(std::string_view text, const Shape& shape,
                            FunctionRef<void(int tag, Json& object)> hand_over,
                            const Storable& storable = {});

// For a server's reply: null unless the text is one JSON object.
Json read_object(std::string_view text, const Shape& shape);

// A JSON object of strings, without the empty ones.
std::string json_object(const std::vector<std::pair<std::string_view, std::string_view>>& members);

}  // namespace epicenter::formats
