#include "pg/scan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

// Last, since it brings PostgreSQL's headers.
#include "pg/datum.hpp"

extern "C" {
#include <access/detoast.h>
#include <catalog/pg_type.h>
#include <executor/spi.h>
#include <mb/pg_wchar.h>
#include <tcop/dest.h>
#include <utils/date.h>
#include <utils/datum.h>
#include <utils/lsyscache.h>
#include <utils/timestamp.h>
}

namespace epicenter::pg {
namespace {

using profile::Cell;

constexpr double unix_epoch = double{POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE} * SECS_PER_DAY;
constexpr double not_finite = std::numeric_limits<double>::quiet_NaN();

struct ColumnType {
  Oid base;
  int16 length;
  bool by_value;
  bool text;
};

// PostgreSQL calls it, so it holds nothing with a destructor.
struct Receiver {
  DestReceiver callbacks;
  FunctionRef<void(std::span<const Cell>)>* visit;
  MemoryContext row_memory;
  ColumnType* types;
  Cell* cells;
};

std::uint64_t hash_of(std::string_view bytes) { return profile::mix(std::hash<std::string_view>{}(bytes)); }

Cell real_cell(double number) {
  // Zero has two forms, and NaN many.
  const double plain = std::isnan(number) ? not_finite : number + 0.0;
  return {Cell::Type::number, profile::mix(std::bit_cast<std::uint64_t>(plain)), plain};
}

Cell whole_cell(Cell::Type type, std::int64_t whole, double number) {
  return {type, profile::mix(whole), number};
}

Cell integer_cell(std::int64_t whole) {
  return whole_cell(Cell::Type::number, whole, static_cast<double>(whole));
}

std::string_view bytes_of(Datum datum) {
  const varlena* value = pg_detoast_datum_packed(reinterpret_cast<varlena*>(DatumGetPointer(datum)));
  return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

Cell numeric_cell(Datum datum) {
  Cell cell = real_cell(DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, datum)));
  // Long identifiers differ in digits that a double has not got.
  if (std::abs(cell.number) > 1e15) cell.hash = hash_of(bytes_of(datum));
  return cell;
}

double characters_in(std::string_view text) {
  if (GetDatabaseEncoding() != PG_UTF8)
    return pg_mbstrlen_with_len(text.data(), static_cast<int>(text.size()));
  return static_cast<double>(std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

Cell bytes_cell(Datum datum, const ColumnType& type) {
  const Cell::Type kind = type.text ? Cell::Type::text : Cell::Type::other;
  const char* start = DatumGetPointer(datum);
  if (type.length == -1 && VARATT_IS_EXTERNAL_ONDISK(start)) {
    return {kind, hash_of({start, VARSIZE_EXTERNAL(start)}),
            static_cast<double>(toast_raw_datum_size(datum) - VARHDRSZ)};
  }
  std::string_view bytes =
      type.length == -1 ? bytes_of(datum) : std::string_view{start, datumGetSize(datum, false, type.length)};
  if (type.base == NAMEOID) bytes = start;
  if (type.base == BPCHAROID) bytes = bytes.substr(0, bytes.find_last_not_of(' ') + 1);
  return {kind, hash_of(bytes), type.text ? characters_in(bytes) : 0};
}

Cell to_cell(Datum datum, const ColumnType& type) {
  switch (type.base) {
    case INT2OID:
      return integer_cell(DatumGetInt16(datum));
    case INT4OID:
      return integer_cell(DatumGetInt32(datum));
    case INT8OID:
      return integer_cell(DatumGetInt64(datum));
    case FLOAT4OID:
      return real_cell(DatumGetFloat4(datum));
    case FLOAT8OID:
      return real_cell(DatumGetFloat8(datum));
    case NUMERICOID:
      return numeric_cell(datum);
    case DATEOID: {
      const DateADT days = DatumGetDateADT(datum);
      return whole_cell(Cell::Type::time, days,
                        DATE_NOT_FINITE(days) ? not_finite : unix_epoch + days * double{SECS_PER_DAY});
    }
    case TIMESTAMPOID:
    case TIMESTAMPTZOID: {
      const Timestamp micros = DatumGetTimestamp(datum);
      return whole_cell(Cell::Type::time, micros,
                        TIMESTAMP_NOT_FINITE(micros)
                            ? not_finite
                            : unix_epoch + static_cast<double>(micros) / USECS_PER_SEC);
    }
    default:
      if (!type.by_value) return bytes_cell(datum, type);
      // The bits above a short value's own may be anything.
      return {Cell::Type::other, profile::mix(datum << (8 * (sizeof(Datum) - type.length)))};
  }
}

void start(DestReceiver* self, int /*operation*/, TupleDesc shape) {
  auto& receiver = *reinterpret_cast<Receiver*>(self);
  receiver.row_memory =
      AllocSetContextCreate(CurrentMemoryContext, "pg_epicenter scan", ALLOCSET_DEFAULT_SIZES);
  receiver.types = static_cast<ColumnType*>(palloc(shape->natts * sizeof(ColumnType)));
  receiver.cells = static_cast<Cell*>(palloc(shape->natts * sizeof(Cell)));
  for (int column = 0; column < shape->natts; ++column) {
    const FormData_pg_attribute& attribute = *TupleDescAttr(shape, column);
    const Oid base = getBaseType(attribute.atttypid);
    char category = 0;
    bool preferred = false;
    get_type_category_preferred(base, &category, &preferred);
    receiver.types[column] = {base, attribute.attlen, attribute.attbyval, category == TYPCATEGORY_STRING};
  }
}

bool receive(TupleTableSlot* slot, DestReceiver* self) {
  auto& receiver = *reinterpret_cast<Receiver*>(self);
  slot_getallattrs(slot);
  const std::span cells{receiver.cells, static_cast<std::size_t>(slot->tts_tupleDescriptor->natts)};
  MemoryContext outer = MemoryContextSwitchTo(receiver.row_memory);
  for (std::size_t column = 0; column < cells.size(); ++column) {
    cells[column] =
        slot->tts_isnull[column] ? Cell{} : to_cell(slot->tts_values[column], receiver.types[column]);
  }
  MemoryContextSwitchTo(outer);
  MemoryContextReset(receiver.row_memory);
  enter([&] { (*receiver.visit)(cells); });
  return true;
}

void do_nothing(DestReceiver* /*self*/) {}

}  // namespace

void scan(std::string_view sql, FunctionRef<void(std::span<const profile::Cell>)> visit) {
  Receiver receiver{.callbacks = {receive, start, do_nothing, do_nothing, DestTuplestore}, .visit = &visit};
  guard([&] {
    SPI_connect();
    SPIExecuteOptions options{};
    options.dest = &receiver.callbacks;
    const int status = SPI_execute_extended(to_server_string(sql), &options);
    if (status < 0) elog(ERROR, "SPI_execute_extended failed: %s", SPI_result_code_string(status));
    SPI_finish();
  });
}

}  // namespace epicenter::pg
