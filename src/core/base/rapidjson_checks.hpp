// Include this before any RapidJSON header. By default a failed assertion aborts, which would restart the
// whole server, and the linker keeps one copy of each template, so every file has to agree.
#pragma once

#include "core/base/error.hpp"

#define RAPIDJSON_ASSERT(condition) \
  ((condition) ? void() : throw ::epicenter::Error(::epicenter::sqlstate::internal, "JSON: " #condition))
#define RAPIDJSON_NOEXCEPT_ASSERT(condition) void()
