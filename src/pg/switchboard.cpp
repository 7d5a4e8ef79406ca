#include "pg/switchboard.hpp"

#include <algorithm>
#include <new>
#include <span>
#include <utility>

// Last, as it asks.
#include "pg/postgres.hpp"

extern "C" {
#include <storage/ipc.h>
#include <storage/latch.h>
#include <storage/lwlock.h>
#include <storage/shmem.h>
#include <storage/spin.h>
}

namespace epicenter::pg::switchboard {
namespace {

using schedule::DatabaseId;
using schedule::Moment;
using schedule::Order;

// Databases woken since the launcher last looked, each once.
struct Woken {
  std::array<DatabaseId, 64> databases{};
  std::size_t count = 0;
  bool overflowed = false;
};

struct Notes {
  std::uint64_t ticket = 0;  // 0 when the desk is free
  DatabaseId database = InvalidOid;
  Latch* worker = nullptr;
  Order order = Order::stay;
  Desk::Report report{};
};

struct Shared {
  slock_t mutex{};
  Latch* launcher = nullptr;
  LauncherStatus status;
  std::uint64_t last_ticket = 0;
  Woken woken;
  bool databases_changed = false;
};

Shared* shared = nullptr;
std::span<Notes> desks;
shmem_request_hook_type next_request_hook = nullptr;
shmem_startup_hook_type next_startup_hook = nullptr;

// Held for a few loads and stores: no allocation and no system call.
struct Locked {
  Locked() { SpinLockAcquire(&shared->mutex); }
  ~Locked() { SpinLockRelease(&shared->mutex); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
};

std::size_t shared_size() { return sizeof(Shared) + max_worker_processes * sizeof(Notes); }

void request_memory() {
  if (next_request_hook != nullptr) next_request_hook();
  RequestAddinShmemSpace(shared_size());
}

void attach_memory() {
  if (next_startup_hook != nullptr) next_startup_hook();
  bool found = false;
  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  shared = static_cast<Shared*>(ShmemInitStruct("pg_epicenter", shared_size(), &found));
  desks = {reinterpret_cast<Notes*>(shared + 1), static_cast<std::size_t>(max_worker_processes)};
  if (!found) {
    SpinLockInit(&(new (shared) Shared{})->mutex);
    for (Notes& notes : desks) new (&notes) Notes{};
  }
  LWLockRelease(AddinShmemInitLock);
}

// Runs `change` under the lock, and then wakes the process whose latch it returns, if any.
template <typename Change>
void signal_after(Change change) {
  Latch* latch = nullptr;
  {
    const Locked locked;
    latch = change();
  }
  if (latch != nullptr) SetLatch(latch);
}

Latch* raise_order(Notes& notes, Order order) {
  if (order <= notes.order) return nullptr;
  notes.order = order;
  return notes.worker;
}

}  // namespace

void install() {
  next_request_hook = std::exchange(shmem_request_hook, request_memory);
  next_startup_hook = std::exchange(shmem_startup_hook, attach_memory);
}

bool installed() { return shared != nullptr; }

void wake(DatabaseId database) {
  signal_after([&]() -> Latch* {
    Woken& woken = shared->woken;
    const auto end = woken.databases.begin() + woken.count;
    if (woken.overflowed || std::find(woken.databases.begin(), end, database) != end) return nullptr;
    woken.overflowed = woken.count == woken.databases.size();
    if (!woken.overflowed) woken.databases[woken.count++] = database;
    return shared->launcher;
  });
}

void databases_changed() {
  signal_after([] {
    shared->databases_changed = true;
    return shared->launcher;
  });
}

bool send_away(DatabaseId database) {
  bool found = false;
  for (Notes& notes : desks) {
    signal_after([&]() -> Latch* {
      if (notes.database != database) return nullptr;
      found = true;
      return raise_order(notes, Order::leave_after_turn);
    });
  }
  return found;
}

LauncherStatus launcher_status() {
  const Locked locked;
  return shared->status;
}

void take_charge() {
  before_shmem_exit(
      [](int /*code*/, Datum /*argument*/) {
        const Locked locked;
        shared->launcher = nullptr;
        shared->status = {};
      },
      0);
  for (Notes& notes : desks) signal_after([&] { return std::exchange(notes, {}).worker; });
  const Locked locked;
  shared->launcher = MyLatch;
  shared->status = {.pid = MyProcPid};
}

void publish_starvation(bool starved) {
  const Locked locked;
  shared->status.starved = starved;
}

Calls take_calls() {
  Woken woken;
  bool changed = false;
  {
    const Locked locked;
    woken = std::exchange(shared->woken, {});
    changed = std::exchange(shared->databases_changed, false);
  }
  return {{woken.databases.begin(), woken.databases.begin() + woken.count}, woken.overflowed, changed};
}

std::optional<Desk> Desk::assign(schedule::Post post) {
  const Locked locked;
  const auto free = std::ranges::find(desks, std::uint64_t{0}, &Notes::ticket);
  if (free == desks.end()) return std::nullopt;
  *free = {.ticket = ++shared->last_ticket, .database = post.database};
  free->report.due.fill(schedule::never);
  Desk desk;
  desk.post_ = post;
  desk.index_ = static_cast<int>(free - desks.begin());
  desk.ticket_ = free->ticket;
  return desk;
}

void Desk::poke() const {
  signal_after([&] {
    desks[index_].report.poked = true;
    return desks[index_].worker;
  });
}

void Desk::give_order(Order order) const {
  signal_after([&] { return raise_order(desks[index_], order); });
}

Desk::Report Desk::take_report() const {
  const Locked locked;
  const Report report = desks[index_].report;
  desks[index_].report.due.fill(schedule::never);
  return report;
}

void Desk::vacate() const {
  const Locked locked;
  desks[index_] = {};
}

// A worker can outlive its launcher, so each of its calls checks that the desk is still its own.

void Desk::sit_down() const {
  const Locked locked;
  if (desks[index_].ticket == ticket_) desks[index_].worker = MyLatch;
}

void Desk::answer_poke() const {
  const Locked locked;
  if (desks[index_].ticket == ticket_) desks[index_].report.poked = false;
}

Order Desk::order() const {
  const Locked locked;
  return desks[index_].ticket == ticket_ ? desks[index_].order : Order::leave_after_turn;
}

void Desk::report(schedule::Lane lane, Moment due) const {
  signal_after([&]() -> Latch* {
    Moment& known = desks[index_].report.due[schedule::index_of(lane)];
    if (desks[index_].ticket != ticket_ || due >= known) return nullptr;
    known = due;
    return shared->launcher;
  });
}

void Desk::finish() const {
  const Locked locked;
  if (desks[index_].ticket == ticket_) desks[index_].report.finished = true;
}

}  // namespace epicenter::pg::switchboard
