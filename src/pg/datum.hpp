// Conversions for src/pg alone. The to_ functions that return datums can raise: call them under a guard.
#pragma once

#include <algorithm>
#include <string_view>

#include "pg/guard.hpp"
#include "pg/value.hpp"
// Last, as it asks.
#include "pg/postgres.hpp"

extern "C" {
#include <access/tupdesc.h>
}

namespace epicenter::pg {

Oid type_of(const Value& value);
Datum to_datum(const Value& value, Oid type);

// Fills one datum and one null flag for each column of `shape`.
void to_datums(Values values, TupleDesc shape, Datum* datums, bool* nulls);

// Text in the database's encoding, as UTF-8. Guards itself.
std::string_view to_utf8(std::string_view text);

// UTF-8 as a C string in the database's encoding.
char* to_server_string(std::string_view text);

}  // namespace epicenter::pg
