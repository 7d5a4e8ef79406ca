// Background work. The same jobs serve the workers and CALL epicenter.tick().
#pragma once

#include <functional>
#include <optional>

#include "core/base/time.hpp"

namespace epicenter::pg {

// A job's way into the database. Between two calls of run() no transaction is open.
class Transactions {
 public:
  virtual ~Transactions() = default;

  // Runs `body` in a READ COMMITTED transaction of its own, with a snapshot, as the extension's owner and
  // with search_path pinned, and commits. If `body` throws, it rolls back and the exception goes on.
  virtual void run(const std::function<void()>& body) = 0;

  // True once the job has had its turn. It then finishes what it has claimed, claims no more, and returns.
  virtual bool turn_is_over() const = 0;

  // A job that no page depends on calls this about once a second while it waits on the network. Where the
  // jobs share one process, the urgent ones run meanwhile.
  virtual void give_way() = 0;
};

// Several processes can run one job at once, so a job claims its work with a lease or a lock.
struct Job {
  const char* name;

  // When there is work next: now or earlier if some is waiting, and nullopt if none is in sight. It is cheap,
  // writes nothing, and is called inside a transaction. Work that another process has leased is due when the
  // lease ends.
  std::optional<Time> (*next_due)();

  // Does work that is due, in short transactions, and waits on the network only between them. It may leave
  // some: it is called again while next_due() says so. An exception shows in epicenter.health.
  void (*run)(Transactions&);
};

// Has the workers ask the jobs again once this transaction commits. It costs a few nanoseconds, and does
// nothing where the library is not preloaded.
void wake_workers();

}  // namespace epicenter::pg
