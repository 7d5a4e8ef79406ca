#include "pg/guard.hpp"

#include <new>

#include "core/base/cancel.hpp"
#include "core/base/error.hpp"
#include "pg/datum.hpp"

extern "C" {
#include <access/xact.h>
#include <mb/pg_wchar.h>
#include <utils/resowner.h>

PG_MODULE_MAGIC;
}

namespace epicenter::pg {
namespace {

// An exception's facts, in memory that outlives it and needs no destructor.
struct Report {
  ErrorData* server_error = nullptr;
  int code = ERRCODE_OUT_OF_MEMORY;
  const char* message = "out of memory";
  const char* detail = nullptr;
  const char* hint = nullptr;
};

// Cannot raise, so it is safe inside a catch block.
const char* keep(std::string_view text) {
  if (text.empty()) return nullptr;
  const std::size_t size = std::min<std::size_t>(text.size(), 16384);
  auto* copy = static_cast<char*>(palloc_extended(size + 1, MCXT_ALLOC_NO_OOM | MCXT_ALLOC_ZERO));
  if (copy == nullptr) return "(out of memory)";
  // A message may quote bytes from a broken file.
  const bool utf8 = GetDatabaseEncoding() == PG_UTF8;
  for (std::size_t at = 0; at < size;) {
    const int length = pg_encoding_verifymbchar(PG_UTF8, &text[at], static_cast<int>(size - at));
    const bool sound = length == 1 || (length > 1 && utf8);
    if (sound) text.copy(&copy[at], length, at);
    if (!sound) copy[at] = '?';
    at += sound ? length : 1;
  }
  return copy;
}

// Describes the exception being handled.
Report current_report() {
  try {
    throw;
  } catch (const ServerError& error) {
    return {.server_error = error.data()};
  } catch (const Error& error) {
    const char* state = error.sqlstate();
    return {.code = MAKE_SQLSTATE(state[0], state[1], state[2], state[3], state[4]),
            .message = keep(error.what()),
            .detail = keep(error.detail()),
            .hint = keep(error.hint())};
  } catch (const std::bad_alloc&) {
    return {};
  } catch (const std::exception& error) {
    return {.code = ERRCODE_INTERNAL_ERROR, .message = keep(error.what())};
  } catch (...) {
    return {.code = ERRCODE_INTERNAL_ERROR, .message = "unknown C++ exception"};
  }
}

void emit(int level, const Report& report) {
  ereport(level, (errcode(report.code), errmsg("%s", report.message != nullptr ? report.message : ""),
                  report.detail != nullptr ? errdetail("%s", report.detail) : 0,
                  report.hint != nullptr ? errhint("%s", report.hint) : 0));
}

void tell(int level, const std::string& message, const std::string& hint) {
  const int code = level == WARNING ? ERRCODE_WARNING : ERRCODE_SUCCESSFUL_COMPLETION;
  guard([&] { emit(level, {.code = code, .message = keep(message), .hint = keep(hint)}); });
}

[[maybe_unused]] const bool cancellable = (cancel_hook = check_interrupts, true);

}  // namespace

const char* ServerError::what() const noexcept { return data_->message != nullptr ? data_->message : ""; }

void guard_call(FunctionRef<void()> calls) {
  // PG_TRY, written out so that a C++ exception can pass through it too.
  struct Restore {
    sigjmp_buf* exception_stack = PG_exception_stack;
    ErrorContextCallback* context_stack = error_context_stack;
    void now() const {
      PG_exception_stack = exception_stack;
      error_context_stack = context_stack;
    }
    ~Restore() { now(); }
  } const restore;
  MemoryContext memory = CurrentMemoryContext;
  sigjmp_buf landing;
  if (sigsetjmp(landing, 0) == 0) {
    PG_exception_stack = &landing;
    calls();
    return;
  }
  restore.now();
  MemoryContextSwitchTo(memory);
  ErrorData* data = CopyErrorData();
  FlushErrorState();
  throw ServerError{data};
}

void enter(FunctionRef<void()> work) {
  Report report;
  try {
    work();
    return;
  } catch (...) {
    report = current_report();
  }
  if (report.server_error != nullptr) ReThrowError(report.server_error);
  emit(ERROR, report);
}

std::optional<Problem> attempt(FunctionRef<void()> work, bool catch_cancel) {
  MemoryContext memory = CurrentMemoryContext;
  ResourceOwner owner = CurrentResourceOwner;
  const auto resume = [&] {
    MemoryContextSwitchTo(memory);
    CurrentResourceOwner = owner;
  };
  guard([] { BeginInternalSubTransaction(nullptr); });
  MemoryContextSwitchTo(memory);
  Report report;
  try {
    work();
    guard([] { ReleaseCurrentSubTransaction(); });
    resume();
    return std::nullopt;
  } catch (...) {
    MemoryContextSwitchTo(memory);
    report = current_report();
  }
  guard([] { RollbackAndReleaseCurrentSubTransaction(); });
  resume();
  if (ErrorData* data = report.server_error) {
    if (data->sqlerrcode == ERRCODE_QUERY_CANCELED && !catch_cancel) throw ServerError{data};
    report = {.code = data->sqlerrcode, .message = data->message};
  }
  return Problem{unpack_sql_state(report.code),
                 std::string{to_utf8(report.message != nullptr ? report.message : "")}};
}

void check_interrupts() {
  if (INTERRUPTS_PENDING_CONDITION()) guard([] { CHECK_FOR_INTERRUPTS(); });
}

void notice(const std::string& message, const std::string& hint) { tell(NOTICE, message, hint); }
void warning(const std::string& message, const std::string& hint) { tell(WARNING, message, hint); }
void log(const std::string& message) { tell(LOG, message, {}); }

}  // namespace epicenter::pg
