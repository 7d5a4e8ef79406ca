#include "core/routing/threads.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <unordered_map>

namespace epicenter::routing {
namespace {

// What is worth an edit. Repeats of an alert are not, or a chronic incident would be edited for ever.
std::int64_t fingerprint_of(const Incident& incident) {
  const auto firing = std::ranges::count_if(incident.failures, &Failure::firing);
  std::string shown = std::to_string(incident.failures.size()) + ' ' + std::to_string(firing) + ' ' +
                      std::to_string(incident.downstream_count);
  for (const std::string_view part :
       std::initializer_list<std::string_view>{incident.status, spell(incident.severity), incident.root_asset,
                                               incident.owner(), incident.model_description}) {
    shown.append("\n").append(part);
  }
  return static_cast<std::int64_t>(std::hash<std::string>{}(shown));
}

void add_owner(Message& message, const std::string& owner) {
  if (!owner.empty() && !message.tells(owner)) message.owners.push_back(owner);
}

}  // namespace

void Thread::apply(const Message& later) {
  const bool hands_over =
      starts_thread(later.event) || later.event == Event::reassigned || later.event == Event::merged;
  if (hands_over && later.lead != first->lead && holds_lead()) released = true;
  if (later.event == Event::merged) merge_announced = true;
  if (later.event == Event::acknowledged) acknowledged_through = later.activity;
  if (later.event == Event::resolved || (hands_over && first->service == Service::pagerduty)) closed = true;
  if (!starts_thread(later.event)) last = &later;
}

Threads::Threads(const Incident& incident, const Policy& policy, std::span<const Message> history, Time now)
    : incident_(incident), policy_(policy), now_(now), fingerprint_(fingerprint_of(incident)) {
  std::unordered_map<std::int64_t, Thread*> by_id;
  for (const Message& message : history) {
    for (const std::int64_t id : message.about) {
      if (const auto found = by_id.find(id); found != by_id.end()) found->second->apply(message);
    }
    // What failed for an incident that has since been merged will not be tried again.
    const bool abandoned = message.progress == Progress::failed && message.incident != incident.id;
    if (starts_thread(message.event) && !abandoned) {
      by_id[message.id] = &threads_.emplace_back(Thread{&message, &message, message.activity});
    }
  }
}

Message& Threads::add(const Address& address, Service service) {
  Message& message = new_.emplace_back();
  static_cast<Address&>(message) = address;
  message.incident = incident_.id;
  message.service = service;
  message.created_at = now_;
  message.lead = lead_;
  message.activity = incident_.last_activity;
  message.fingerprint = fingerprint_;
  message.severity = incident_.severity;
  return message;
}

Message* Threads::started_at(std::string_view destination) {
  const auto found = std::ranges::find_if(new_, [&](const Message& message) {
    return starts_thread(message.event) && message.destination == destination;
  });
  return found == new_.end() ? nullptr : &*found;
}

Message& Threads::start(const Address& address, Severity severity) {
  Message* message = started_at(address.destination);
  const bool is_new = message == nullptr;
  if (is_new) {
    message = &add(address, policy_.destinations.at(address.destination));
    threads_.push_back({message, message, message->activity});
  }
  if (is_new || address.purpose > message->purpose) {
    static_cast<Address&>(*message) = address;
    message->audience = address.event;
    message->severity = severity;
  }
  add_owner(*message, address.owner);
  return *message;
}

// A pager alert is closed with the key that opened it, so it outlives its destination.
bool Threads::reachable(const Thread& thread) const {
  const Message& first = *thread.first;
  if (thread.closed || first.id == 0 || first.progress == Progress::failed) return false;
  const auto destination = policy_.destinations.find(first.destination);
  return first.service == Service::pagerduty ||
         (destination != policy_.destinations.end() && destination->second != Service::pagerduty);
}

// Each group gets one message: a pager alert, a message that can be edited, or a destination. Programs
// keep track by incident, so they hear of each one that is merged.
std::vector<Threads::Group> Threads::groups(Event event, FunctionRef<bool(const Thread&)> chosen) {
  std::map<std::tuple<std::string_view, std::int64_t, std::int64_t>, Group> by_key;
  for (Thread& thread : threads_) {
    if (!reachable(thread) || !chosen(thread)) continue;
    const Message& first = *thread.first;
    const bool by_alert = first.service == Service::pagerduty;
    const bool by_incident = first.service == Service::slack_bot ||
                             (event == Event::merged && first.service != Service::slack_webhook);
    by_key[{first.destination, by_incident ? first.incident : 0, by_alert ? first.id : 0}].push_back(&thread);
  }
  std::vector<Group> all;
  all.reserve(by_key.size());
  for (auto& [key, group] : by_key) all.push_back(std::move(group));
  return all;
}

void Threads::follow_up(const Group& group, Event event) {
  const Message& first = *group.front()->first;
  const Purpose purpose = event == Event::resolved ? Purpose::resolved : Purpose::update;
  Message& message = add({purpose, event, first.owner, first.destination}, first.service);
  message.audience = Event::summary;
  if (event == Event::merged) message.incident = first.incident;
  for (Thread* thread : group) {
    thread->apply(message);
    const Message& start = *thread->first;
    message.about.push_back(start.id);
    for (const std::string& owner : start.owners) add_owner(message, owner);
    message.audience = std::min(message.audience, thread->released ? Event::affected : start.event);
    if (event == Event::merged && std::ranges::count(message.merged, start.incident) == 0) {
      message.merged.push_back(start.incident);
    }
  }
}

void Threads::acknowledge() {
  const auto unaware = [&](const Thread& thread) {
    const bool superseded = thread.merge_announced && thread.first->service == Service::slack_bot;
    return incident_.acknowledgement > thread.acknowledged_through && !superseded;
  };
  for (const Group& group : groups(Event::acknowledged, unaware)) follow_up(group, Event::acknowledged);
}

// When a merge leaves the owner the same, their most urgent pager alert stays open: no need to page them
// again.
const Thread* Threads::alert_to_keep() const {
  const auto rank = [&](const Thread& t) {
    return std::pair{t.first->purpose, t.first->incident == incident_.id};
  };
  const Thread* best = nullptr;
  for (const Thread& thread : threads_) {
    const Message& first = *thread.first;
    const bool stands = first.service == Service::pagerduty && first.progress != Progress::failed &&
                        thread.holds_lead() && first.lead == lead_;
    if (stands && (best == nullptr || rank(thread) > rank(*best))) best = &thread;
  }
  return best;
}

void Threads::announce_merges() {
  const Thread* kept = alert_to_keep();
  const auto merged = [&](const Thread& thread) {
    const Message& first = *thread.first;
    // A merge does not take an owner's own failure off their hands.
    const bool own_alert =
        first.service == Service::pagerduty && asks_to_act(first.event) && !thread.holds_lead();
    return first.incident != incident_.id && !thread.merge_announced && &thread != kept && !own_alert;
  };
  for (const Group& group : groups(Event::merged, merged)) follow_up(group, Event::merged);
}

void Threads::hand_over() {
  const auto outdated = [&](const Thread& thread) {
    return thread.holds_lead() && thread.first->lead != lead_;
  };
  for (const Group& group : groups(Event::reassigned, outdated)) {
    Message* started = started_at(group.front()->first->destination);
    if (started == nullptr || group.front()->first->service == Service::pagerduty) {
      follow_up(group, Event::reassigned);
      continue;
    }
    // The message on its way to this destination names the new owner.
    for (Thread* thread : group) {
      started->about.push_back(thread->first->id);
      thread->apply(*started);
    }
  }
}

void Threads::resolve() {
  for (const Group& group : groups(Event::resolved, [](const Thread&) { return true; })) {
    follow_up(group, Event::resolved);
  }
}

Time Threads::refresh() {
  const auto editable = [](const Thread& thread) {
    return thread.first->service == Service::slack_bot && !thread.merge_announced;
  };
  Time next = Time::max();
  for (const Group& group : groups(Event::changed, editable)) {
    const Message& shown = *group.front()->last;
    if (shown.fingerprint == fingerprint_) continue;
    if (shown.progress == Progress::retrying) {
      next = std::min(next, now_ + std::max<Duration>(policy_.edit_interval, std::chrono::minutes{1}));
    } else if (shown.created_at + policy_.edit_interval > now_) {
      next = std::min(next, shown.created_at + policy_.edit_interval);
    } else {
      follow_up(group, Event::changed);
    }
  }
  return next;
}

}  // namespace epicenter::routing
