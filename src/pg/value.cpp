#include "pg/value.hpp"

#include <array>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "pg/datum.hpp"

extern "C" {
#include <access/detoast.h>
#include <catalog/pg_type.h>
#include <mb/pg_wchar.h>
#include <utils/array.h>
#include <utils/lsyscache.h>
#include <utils/timestamp.h>
}

namespace epicenter::pg {
namespace {

constexpr std::int64_t epoch_offset = std::int64_t{POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE} * USECS_PER_DAY;

struct TypeIds {
  Oid scalar;
  Oid array;
};

// In the order of Value::Type.
constexpr std::array<TypeIds, 8> type_ids{{{BOOLOID, BOOLARRAYOID},
                                           {INT4OID, INT4ARRAYOID},
                                           {INT8OID, INT8ARRAYOID},
                                           {FLOAT8OID, FLOAT8ARRAYOID},
                                           {TEXTOID, TEXTARRAYOID},
                                           {JSONBOID, JSONBARRAYOID},
                                           {TIMESTAMPTZOID, TIMESTAMPTZARRAYOID},
                                           {INTERVALOID, INTERVALARRAYOID}}};

[[noreturn]] void refuse_type(const char* wanted, Oid type) {
  throw Error(sqlstate::internal, std::string{"expected "} + wanted + ", found type " + std::to_string(type));
}

// Checks the bytes too, so that no invalid text is ever stored.
std::string_view to_server(std::string_view text) {
  if (text.size() >= MaxAllocSize)
    ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("text is too long")));
  if (text.empty()) return "";
  const char* converted = pg_any_to_server(text.data(), static_cast<int>(text.size()), PG_UTF8);
  return converted == text.data() ? text : converted;
}

Datum parse(std::string_view text, Oid type) {
  Oid function = InvalidOid;
  Oid parameter = InvalidOid;
  getTypeInputInfo(type, &function, &parameter);
  return OidInputFunctionCall(function, to_server_string(text), parameter, -1);
}

Datum to_array(const Value& value, Oid type) {
  const Oid element_type = get_element_type(type);
  if (element_type == InvalidOid) refuse_type("an array", type);
  const std::size_t count = value.elements.size();
  auto* datums = static_cast<Datum*>(palloc(count * sizeof(Datum)));
  auto* nulls = static_cast<bool*>(palloc(count));
  for (std::size_t i = 0; i < count; ++i) {
    nulls[i] = value.elements[i].null;
    datums[i] = to_datum(value.elements[i], element_type);
  }
  int16 length = 0;
  bool by_value = false;
  char alignment = 0;
  get_typlenbyvalalign(element_type, &length, &by_value, &alignment);
  int dimension = static_cast<int>(count);
  int lower_bound = 1;
  return PointerGetDatum(construct_md_array(datums, nulls, 1, &dimension, &lower_bound, element_type, length,
                                            by_value, alignment));
}

Datum to_number(std::int64_t integer, Oid type) {
  switch (type) {
    case INT8OID:
    case XID8OID:
      return Int64GetDatum(integer);
    case INT4OID:
      return DirectFunctionCall1(int84, Int64GetDatum(integer));
    case INT2OID:
      return DirectFunctionCall1(int82, Int64GetDatum(integer));
    case FLOAT8OID:
      return Float8GetDatum(static_cast<double>(integer));
    default:
      refuse_type("a number", type);
  }
}

Datum to_timestamp(std::int64_t micros) {
  if (micros == INT64_MAX || micros == INT64_MIN) return TimestampTzGetDatum(micros);
  if (micros < MIN_TIMESTAMP + epoch_offset) throw Error(sqlstate::invalid_value, "timestamp out of range");
  return TimestampTzGetDatum(micros - epoch_offset);
}

}  // namespace

std::string_view to_utf8(std::string_view text) {
  if (GetDatabaseEncoding() == PG_UTF8 || text.empty()) return text;
  const auto size = static_cast<int>(text.size());
  // SQL_ASCII stores any bytes, and its left() cuts inside a character. One such row must not stop a page.
  if (GetDatabaseEncoding() == PG_SQL_ASCII && !pg_verify_mbstr(PG_UTF8, text.data(), size, true)) {
    const std::string valid = valid_utf8(text);
    return guard([&] { return pnstrdup(valid.data(), valid.size()); });
  }
  const char* converted = guard([&] { return pg_server_to_any(text.data(), size, PG_UTF8); });
  return converted == text.data() ? text : converted;
}

char* to_server_string(std::string_view text) {
  const std::string_view converted = to_server(text);
  return pnstrdup(converted.data(), converted.size());
}

Oid type_of(const Value& value) {
  const TypeIds ids = type_ids.at(static_cast<std::size_t>(value.type));
  return value.array ? ids.array : ids.scalar;
}

Datum to_datum(const Value& value, Oid type) {
  if (value.null) return 0;
  if (value.array) return to_array(value, type);
  if (value.type == Value::Type::int4 || value.type == Value::Type::int8)
    return to_number(value.integer, type);
  if (value.type == Value::Type::jsonb || (value.type == Value::Type::text && type != TEXTOID)) {
    return parse(value.text, type);
  }
  if (type != type_of(value)) refuse_type("the value's own type", type);
  switch (value.type) {
    case Value::Type::boolean:
      return BoolGetDatum(value.integer != 0);
    case Value::Type::float8:
      return Float8GetDatum(value.real);
    case Value::Type::timestamptz:
      return to_timestamp(value.integer);
    case Value::Type::interval: {
      auto* interval = static_cast<Interval*>(palloc0(sizeof(Interval)));
      interval->time = value.integer;
      return IntervalPGetDatum(interval);
    }
    default: {
      const std::string_view text = to_server(value.text);
      return PointerGetDatum(cstring_to_text_with_len(text.data(), static_cast<int>(text.size())));
    }
  }
}

void to_datums(Values values, TupleDesc shape, Datum* datums, bool* nulls) {
  if (static_cast<int>(values.size()) != shape->natts) {
    elog(ERROR, "pg_epicenter has %zu values for %d columns", values.size(), shape->natts);
  }
  int column = 0;
  for (const Value& value : values) {
    nulls[column] = value.null;
    datums[column] = to_datum(value, TupleDescAttr(shape, column)->atttypid);
    ++column;
  }
}

void Field::refuse_null() { throw Error(sqlstate::null_not_allowed, "a value is null where one is needed"); }

std::size_t Field::bytes() const {
  return null_ ? 0 : guard([&] { return toast_raw_datum_size(datum_); }) - VARHDRSZ;
}

std::int64_t Field::read_integer() const {
  switch (type_) {
    case INT4OID:
      return DatumGetInt32(datum_);
    case INT8OID:
    case XID8OID:
      return DatumGetInt64(datum_);
    case INT2OID:
      return DatumGetInt16(datum_);
    case BOOLOID:
      return DatumGetBool(datum_) ? 1 : 0;
    case OIDOID:
    case REGCLASSOID:
    case REGROLEOID:
      return DatumGetObjectId(datum_);
    default:
      refuse_type("an integer", type_);
  }
}

double Field::read_real() const {
  if (type_ == FLOAT8OID) return DatumGetFloat8(datum_);
  if (type_ == FLOAT4OID) return DatumGetFloat4(datum_);
  if (type_ != NUMERICOID) return static_cast<double>(read_integer());
  return DatumGetFloat8(guard([&] { return DirectFunctionCall1(numeric_float8_no_overflow, datum_); }));
}

Time Field::read_time() const {
  if (type_ != TIMESTAMPTZOID) refuse_type("timestamptz", type_);
  const TimestampTz micros = DatumGetTimestampTz(datum_);
  if (TIMESTAMP_IS_NOBEGIN(micros)) return Time::min();
  return micros > INT64_MAX - epoch_offset ? Time::max() : Time{Duration{micros + epoch_offset}};
}

Duration Field::read_duration() const {
  if (type_ != INTERVALOID) refuse_type("interval", type_);
  const Interval* interval = DatumGetIntervalP(datum_);
  const std::int64_t days = std::int64_t{interval->month} * DAYS_PER_MONTH + interval->day;
  // Within this bound a duration can be added to any time that we store.
  constexpr std::int64_t max_days = 3'652'500;
  if (std::abs(days) > max_days || std::abs(interval->time / USECS_PER_DAY) > max_days) {
    throw Error(sqlstate::invalid_value,
                "interval " + std::string{read_text()} + " is longer than 10,000 years");
  }
  return Duration{days * USECS_PER_DAY + interval->time};
}

std::string_view Field::read_text() const {
  if (type_ == TEXTOID || type_ == VARCHAROID || type_ == JSONOID) {
    auto* bytes = reinterpret_cast<varlena*>(DatumGetPointer(datum_));
    if (VARATT_IS_COMPRESSED(bytes) || VARATT_IS_EXTERNAL(bytes)) {
      bytes = guard([&] { return pg_detoast_datum_packed(bytes); });
    }
    return to_utf8({VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes)});
  }
  return to_utf8(guard([&] {
    Oid function = InvalidOid;
    bool variable_length = false;
    getTypeOutputInfo(type_, &function, &variable_length);
    return OidOutputFunctionCall(function, datum_);
  }));
}

std::vector<Field> Field::read_elements() const {
  Datum* datums = nullptr;
  bool* nulls = nullptr;
  int count = 0;
  const Oid element_type = guard([&] {
    if (!type_is_array(type_)) refuse_type("an array", type_);
    ArrayType* array = DatumGetArrayTypeP(datum_);
    int16 length = 0;
    bool by_value = false;
    char alignment = 0;
    get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &alignment);
    deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, alignment, &datums, &nulls, &count);
    return ARR_ELEMTYPE(array);
  });
  std::vector<Field> elements;
  elements.reserve(count);
  for (int i = 0; i < count; ++i) elements.emplace_back(datums[i], element_type, nulls[i]);
  return elements;
}

Duration parse_duration(std::string_view text) {
  return Field{guard([&] { return parse(text, INTERVALOID); }), INTERVALOID, false}.as<Duration>();
}

int Row::size() const { return shape_->natts; }

Field Row::operator[](int column) const {
  if (column < 0 || column >= shape_->natts)
    throw Error(sqlstate::internal, "no column " + std::to_string(column));
  return {datums_[column], TupleDescAttr(shape_, column)->atttypid, nulls_[column]};
}

int Row::position(std::string_view name) const {
  for (int column = 0; column < shape_->natts; ++column) {
    if (name == NameStr(TupleDescAttr(shape_, column)->attname)) return column;
  }
  throw Error(sqlstate::internal, "no column " + std::string{name});
}

}  // namespace epicenter::pg
