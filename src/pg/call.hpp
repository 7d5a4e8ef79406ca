// SQL-callable functions. EPICENTER_FUNCTION(f) is declared in SQL
// as LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_f'.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/function_ref.hpp"
#include "pg/value.hpp"

struct FunctionCallInfoBaseData;
struct MemoryContextData;
struct Tuplestorestate;
struct TupleTableSlot;

namespace epicenter::pg {

class Call {
 public:
  explicit Call(FunctionCallInfoBaseData* info) : info_(info) {}

  // Arguments count from 0. Unless T is an optional, NULL is an error that names the argument.
  template <typename T>
  T arg(int position) const {
    const Field argument = field(position);
    if constexpr (!requires(T optional) { optional.has_value(); }) {
      if (argument.null()) refuse_null(position);
    }
    return argument.as<T>();
  }
  std::string_view text(int position) const { return arg<std::string_view>(position); }
  Field field(int position) const;

  // A function that calls neither returns NULL, void, or what it gave to Rows.
  void returns(const Value& value);
  void returns_row(Values values);

  FunctionCallInfoBaseData* info() const { return info_; }
  void returns_datum(std::uintptr_t datum) { result_ = datum; }
  std::uintptr_t result_datum() const { return result_.value_or(0); }
  static std::uintptr_t invoke(FunctionCallInfoBaseData* info, void (*body)(Call&));

 private:
  [[noreturn]] void refuse_null(int position) const;

  FunctionCallInfoBaseData* info_;
  std::optional<std::uintptr_t> result_;
};

// The result of a set-returning function: rows.add(name, hops).
class Rows : public RowSink {
 public:
  explicit Rows(Call& call);
  void add_row(Values values) override;

 private:
  FunctionCallInfoBaseData* info_;
  MemoryContextData* row_memory_ = nullptr;
  std::uintptr_t* datums_ = nullptr;
  bool* nulls_ = nullptr;
};

// The call of a trigger function. A row trigger keeps its row unless it calls skip_row().
class Trigger {
 public:
  enum class Event : std::uint8_t { insert, update, remove, truncate };

  explicit Trigger(Call& call);

  Event event() const;
  Row new_row() const;
  Row old_row() const;
  // In a BEFORE row trigger.
  void set(int column, const Value& value);
  void skip_row();

 private:
  friend class NewRows;

  Call& call_;
};

// A cursor over the rows of a statement trigger with REFERENCING NEW TABLE.
class NewRows {
 public:
  explicit NewRows(const Trigger& trigger);

  std::size_t size() const;
  bool next();
  Row row() const;

 private:
  Tuplestorestate* store_;
  TupleTableSlot* slot_ = nullptr;
};

}  // namespace epicenter::pg

#define EPICENTER_FUNCTION(name)                                                                       \
  static void name##_body(::epicenter::pg::Call&);                                                     \
  extern "C" [[gnu::visibility("default")]] const int* pg_finfo_epicenter_##name() {                   \
    static const int api_version = 1;                                                                  \
    return &api_version;                                                                               \
  }                                                                                                    \
  extern "C"                                                                                           \
      [[gnu::visibility("default")]] std::uintptr_t epicenter_##name(FunctionCallInfoBaseData* info) { \
    return ::epicenter::pg::Call::invoke(info, name##_body);                                           \
  }                                                                                                    \
  static void name##_body
