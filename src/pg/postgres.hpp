// PostgreSQL's base headers, for src/pg alone. Include it after every standard header: port.h renames
// snprintf and its kin.
#pragma once

extern "C" {
#include <postgres.h>
// postgres.h comes first.
#include <fmgr.h>
#include <miscadmin.h>
#include <utils/builtins.h>
#include <utils/memutils.h>
#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif
}

// We build with hidden symbols, and before 16 this macro is empty.
#undef PGDLLEXPORT
#define PGDLLEXPORT __attribute__((visibility("default")))
