// A page, notice or summary starts a thread. Later messages acknowledge, edit, hand over and close it.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/routing/message.hpp"

namespace epicenter::routing {

struct Thread {
  const Message* first = nullptr;
  const Message* last = nullptr;
  std::int64_t acknowledged_through = 0;  // an acknowledgement later in the activity log is news to it
  bool released = false;                  // its owner has heard that the incident is no longer theirs
  bool merge_announced = false;
  bool closed = false;

  // Whether it made the incident the job of the owner who was then responsible, and that still stands.
  bool holds_lead() const {
    return asks_to_act(first->event) && first->tells(first->lead) && !released && !closed;
  }
  void apply(const Message& later);
};

class Threads {
 public:
  // `history` is in order, and includes the incidents that were merged into this one.
  Threads(const Incident& incident, const Policy& policy, std::span<const Message> history, Time now);

  const std::deque<Thread>& all() const { return threads_; }

  // Tells `address`. A destination gets one new thread a plan, so this may add to a message begun before.
  Message& start(const Address& address, Severity severity);

  void acknowledge();
  void announce_merges();
  void hand_over();
  void resolve();
  // Edits the messages that are out of date, and returns when to look again.
  Time refresh();

  // The route that is responsible; set it before anything is sent.
  void set_lead(std::string owner) { lead_ = std::move(owner); }

  std::vector<Message> new_messages() const { return {new_.begin(), new_.end()}; }

 private:
  using Group = std::vector<Thread*>;

  Message& add(const Address& address, Service service);
  Message* started_at(std::string_view destination);
  bool reachable(const Thread& thread) const;
  std::vector<Group> groups(Event event, FunctionRef<bool(const Thread&)> chosen);
  void follow_up(const Group& group, Event event);
  const Thread* alert_to_keep() const;

  const Incident& incident_;
  const Policy& policy_;
  Time now_;
  std::int64_t fingerprint_;
  std::string lead_;
  std::deque<Thread> threads_;
  std::deque<Message> new_;
};

}  // namespace epicenter::routing
