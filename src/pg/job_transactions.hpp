// The Transactions that jobs are given, in a worker and inside CALL.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <stdexcept>

#include "pg/call.hpp"
#include "pg/job.hpp"

namespace epicenter::pg {

// Thrown by run(), before its body, when no job may touch the database.
struct Unavailable : std::exception {
  enum class Reason : std::uint8_t { no_extension, being_dropped, being_restored };

  explicit Unavailable(Reason why) : reason(why) {}
  const char* what() const noexcept override;

  Reason reason;
};

// Thrown by run() when its body waited too long for someone's lock.
struct LockTimeout : std::runtime_error {
  LockTimeout() : std::runtime_error("gave up waiting for a lock that another transaction holds") {}
};

// Any other failure of a body comes out of run() as an Error. A ServerError is a cancellation or a failed
// commit, and must end the worker or the call.
class JobTransactions : public Transactions {
 public:
  // For a worker.
  JobTransactions() = default;
  // For a procedure. Throws if it was called where it cannot commit.
  explicit JobTransactions(Call& call);
  // A procedure's last call.
  void close() const;

  void run(const std::function<void()>& body) override;
  bool turn_is_over() const override { return turn_is_over_(); }
  void begin_turn(std::function<bool()> is_over) { turn_is_over_ = std::move(is_over); }
  void give_way() override;
  void give_way_to(std::function<void()> urgent_jobs) { urgent_jobs_ = std::move(urgent_jobs); }

 private:
  void begin() const;
  void commit() const;

  MemoryContextData* procedure_memory_ = nullptr;  // outlasts its commits; null in a worker
  std::function<bool()> turn_is_over_ = [] { return false; };
  std::function<void()> urgent_jobs_ = [] {};
};

}  // namespace epicenter::pg
