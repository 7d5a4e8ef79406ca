// Values on their way to PostgreSQL (Value) and back (Field, Row).
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"

struct TupleDescData;

namespace epicenter::pg {

// JSON text that should arrive as jsonb.
struct Jsonb {
  std::string_view text;
};

// A query parameter or a result. It borrows text, so build it in the call that uses it.
// An empty optional is NULL and a vector is an array. Time::max() is 'infinity'.
class Value {
 public:
  enum class Type : std::uint8_t { boolean, int4, int8, float8, text, jsonb, timestamptz, interval };

  // NOLINTBEGIN(google-explicit-constructor)
  Value(std::nullopt_t /*null*/) : type(Type::text), null(true) {}
  template <std::integral Integer>
  Value(Integer value)
      : type(std::same_as<Integer, bool> ? Type::boolean
             : sizeof(Integer) <= 4      ? Type::int4
                                         : Type::int8),
        integer(static_cast<std::int64_t>(value)) {}
  Value(double value) : type(Type::float8), real(value) {}
  Value(std::string_view value) : type(Type::text), text(value) {}
  Value(const std::string& value) : type(Type::text), text(value) {}
  Value(const char* value) : type(Type::text), text(value) {}
  Value(Jsonb value) : type(Type::jsonb), text(value.text) {}
  Value(Time value) : type(Type::timestamptz), integer(value.time_since_epoch().count()) {}
  Value(Duration value) : type(Type::interval), integer(value.count()) {}
  template <typename T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value(T{})) {
    null = !value;
  }
  template <typename T>
  Value(const std::vector<T>& values) : type(Value(T{}).type), array(true) {
    elements.reserve(values.size());
    for (const T& value : values) elements.emplace_back(value);
  }
  // NOLINTEND(google-explicit-constructor)

  Type type;
  bool null = false;
  bool array = false;
  std::int64_t integer = 0;
  double real = 0;
  std::string_view text;
  std::vector<Value> elements;
};

using Values = std::initializer_list<Value>;

// NULL for empty text.
inline Value or_null(std::string_view text) { return text.empty() ? Value{std::nullopt} : Value{text}; }

// One argument or column. as<T>() takes bool, any integer, double, std::string, std::string_view,
// Time, Duration, and optionals and vectors of them. Any SQL type can be read as text.
// A string_view lasts as long as the row that it came from.
class Field {
 public:
  Field(std::uintptr_t datum, unsigned type, bool null) : datum_(datum), type_(type), null_(null) {}

  bool null() const { return null_; }

  template <typename T>
  T as() const {
    if constexpr (requires(T optional) { optional.has_value(); }) {
      return null_ ? T{} : T{as<typename T::value_type>()};
    } else {
      if (null_) refuse_null();
      return convert<T>();
    }
  }

  // The uncompressed size of a text or jsonb, without reading it. 0 for NULL.
  std::size_t bytes() const;

  // Empty for NULL.
  std::string_view text() const { return null_ ? std::string_view{} : read_text(); }

 private:
  template <typename T>
  T convert() const {
    if constexpr (std::integral<T>) {
      return static_cast<T>(read_integer());
    } else if constexpr (std::floating_point<T>) {
      return read_real();
    } else if constexpr (std::same_as<T, Time>) {
      return read_time();
    } else if constexpr (std::same_as<T, Duration>) {
      return read_duration();
    } else if constexpr (std::constructible_from<T, std::string_view>) {
      return T{read_text()};
    } else {
      T values;
      for (const Field& element : read_elements()) values.push_back(element.as<typename T::value_type>());
      return values;
    }
  }

  [[noreturn]] static void refuse_null();
  std::int64_t read_integer() const;
  double read_real() const;
  Time read_time() const;
  Duration read_duration() const;
  std::string_view read_text() const;
  std::vector<Field> read_elements() const;

  std::uintptr_t datum_;
  unsigned type_;
  bool null_;
};

// Reads an interval as PostgreSQL does. A month is 30 days.
Duration parse_duration(std::string_view text);

// A row of a result, a table or a trigger. Columns count from 0.
class Row {
 public:
  Row(TupleDescData* shape, const std::uintptr_t* datums, const bool* nulls)
      : shape_(shape), datums_(datums), nulls_(nulls) {}

  int size() const;
  Field operator[](int column) const;
  Field operator[](std::string_view name) const { return (*this)[position(name)]; }
  int position(std::string_view name) const;

  template <typename T>
  T get(int column) const {
    return (*this)[column].template as<T>();
  }

  // Reads the first columns into variables: row.into(id, name).
  template <typename... Targets>
  void into(Targets&... targets) const {
    int column = 0;
    ((targets = get<Targets>(column++)), ...);
  }

 private:
  TupleDescData* shape_;
  const std::uintptr_t* datums_;
  const bool* nulls_;
};

// Where rows go: a function's result or a table.
class RowSink {
 public:
  virtual ~RowSink() = default;
  virtual void add_row(Values values) = 0;

  template <typename... Columns>
  void add(const Columns&... columns) {
    add_row({Value(columns)...});
  }
};

}  // namespace epicenter::pg
