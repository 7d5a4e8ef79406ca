// The two crossings between ereport, which jumps over destructors, and C++ exceptions.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <type_traits>

#include "core/base/function_ref.hpp"

struct ErrorData;

namespace epicenter::pg {

// An ereport on its way through C++. The transaction is broken until it, or a subtransaction, rolls
// back, so catch this only through attempt().
class ServerError : public std::exception {
 public:
  explicit ServerError(ErrorData* data) : data_(data) {}
  const char* what() const noexcept override;
  ErrorData* data() const { return data_; }

 private:
  ErrorData* data_;
};

void guard_call(FunctionRef<void()> calls);

// Makes PostgreSQL calls, and throws ServerError if one raises. `calls` itself must hold no object
// with a destructor while it makes them.
template <typename Calls>
auto guard(Calls&& calls) {
  using Returned = std::invoke_result_t<Calls>;
  if constexpr (std::is_void_v<Returned>) {
    guard_call(calls);
  } else {
    Returned result{};
    guard_call([&] { result = calls(); });
    return result;
  }
}

// Runs C++ on behalf of PostgreSQL, and raises any exception as an ereport.
void enter(FunctionRef<void()> work);

struct Problem {
  std::string sqlstate;
  std::string message;
};

// Runs `work` in a subtransaction. If it fails, its changes are undone and the problem is returned.
// A cancellation is passed on, unless the caller set the timer and asks for it.
std::optional<Problem> attempt(FunctionRef<void()> work, bool catch_cancel = false);

// Throws if the user has cancelled. Core code calls poll() instead.
void check_interrupts();

void notice(const std::string& message, const std::string& hint = {});
void warning(const std::string& message, const std::string& hint = {});
void log(const std::string& message);

}  // namespace epicenter::pg
