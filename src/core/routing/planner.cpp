#include "core/routing/planner.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/routing/silences.hpp"
#include "core/routing/threads.hpp"

namespace epicenter::routing {
namespace {

// Something that somebody should know.
struct Need : Address {
  const Route* route = nullptr;
  Severity severity = Severity::warning;
  Time since = Time::min();  // a message from before then cannot have said it
  std::vector<const Failure*> failures;
  std::set<std::string_view> stand_ins;  // behind a silenced root, any of these owners may be the one told

  bool is_critical_page() const { return purpose == Purpose::page && severity == Severity::critical; }
};

Need need_of(const Route& route, Event event, Severity severity) {
  const Purpose purpose = asks_to_act(event) ? route.purpose_at(severity) : Purpose::notice;
  return {{purpose, event, route.owner, route.destination_for(purpose)}, &route, severity};
}

// Whether a thread of the right kind has said it already.
bool says(const Thread& thread, const Need& need, std::string_view lead) {
  const Message& message = *thread.first;
  const bool same_place = message.destination == need.destination;
  // When a route is pointed away from a broken destination, the message goes to the new one.
  if (!same_place && message.progress >= Progress::retrying) return false;
  if (message.purpose < need.purpose || message.created_at < need.since) return false;
  switch (need.event) {
    case Event::root_cause:
      return thread.holds_lead() && message.lead == lead;
    case Event::root_silenced:
      return thread.holds_lead() || (message.event == Event::root_silenced && !thread.closed &&
                                     std::ranges::any_of(need.stand_ins, [&](std::string_view owner) {
                                       return message.tells(owner);
                                     }));
    case Event::late_failure:
      return asks_to_act(message.event) && message.tells(need.owner);
    case Event::affected:
      // Closing a pager alert explains nothing, so its owner still needs their notice.
      return message.tells(need.owner) && (same_place || !thread.closed);
    default:
      return same_place || (message.event == Event::summary && !thread.closed);
  }
}

class Planner {
 public:
  Planner(const Incident& incident, std::span<const Message> history, std::span<const Hold> holds,
          const Policy& policy, Time now)
      : incident_(incident),
        policy_(policy),
        now_(now),
        silences_(incident, policy, now),
        threads_(incident, policy, history, now),
        earlier_holds_(holds),
        still_held_(holds.size()) {
    for (const std::string_view owner :
         std::initializer_list<std::string_view>{incident.assignee, incident.root_owner, fallback_owner}) {
      if (lead_ == nullptr) lead_ = policy.route_of(owner);
    }
    threads_.set_lead(lead_ != nullptr ? lead_->owner : "");
  }

  Plan run() {
    const Time ready_at = first_message_at();
    if (incident_.resolved_at) {
      threads_.resolve();
    } else if (now_ < ready_at && threads_.all().empty()) {
      wake_at(ready_at);
      return std::move(plan_);
    } else {
      threads_.acknowledge();
      if (firing()) tell_everyone();
      wake_at(threads_.refresh());
    }
    plan_.messages = threads_.new_messages();
    end_holds();
    return std::move(plan_);
  }

 private:
  bool firing() const { return !incident_.resolved_at && silences_.worst() != nullptr; }
  void wake_at(Time time) { plan_.next = std::min(plan_.next, time); }

  // Alerts that came during the wait may change the root, so the settler gets a little longer to reach them.
  Time first_message_at() const {
    const Time waited = incident_.opened_at + policy_.group_wait;
    if (now_ < waited || policy_.unsettled_since.value_or(waited) >= waited) return waited;
    return std::min(now_ + std::chrono::seconds{1}, waited + settling_patience);
  }

  // Most urgent first, so that what one message has said is not said again.
  void tell_everyone() {
    tell_lead();
    tell_late_owners();
    if (lead_can_take_over()) {
      threads_.announce_merges();
      threads_.hand_over();
    }
    tell_affected_owners();
    if (policy_.destinations.contains(policy_.summary_to)) {
      const Need summary{
          {Purpose::summary, Event::summary, {}, policy_.summary_to}, nullptr, incident_.severity};
      meet(summary, silences_.of_incident());
    }
    for (const auto& [need, silence] : unmet_) {
      if (!is_known(need)) hold(need, silence);
    }
  }

  // While the root has no route, or its owner will not hear of it, whoever has the incident keeps it.
  bool lead_can_take_over() const {
    return lead_ != nullptr &&
           (silences_.of_root() == nullptr || is_known(need_of(*lead_, Event::root_cause, Severity::info)));
  }

  const Route* route_for(const Failure& failure) const {
    const Route* route = policy_.route_of(failure.owner);
    if (route == nullptr) route = policy_.route_of(fallback_owner);
    return route != nullptr ? route : lead_;
  }

  // An owner whose own failures have cleared is no longer looking at the incident.
  std::set<std::string_view> owners_failing_at(Severity severity) const {
    std::set<std::string_view> owners;
    for (const Failure& failure : incident_.failures) {
      if (!failure.firing || failure.severity < severity) continue;
      if (const Route* route = route_for(failure)) owners.insert(route->owner);
    }
    return owners;
  }

  void tell_lead() {
    const Failure& worst = *silences_.worst();
    const Failure* audible = silences_.worst_audible();
    const Silence* root_silence = silences_.of_root();
    if (lead_ != nullptr && is_known(need_of(*lead_, Event::root_cause, worst.severity))) return;

    // Behind a silenced root, the owner of the worst failure that is not silenced hears instead.
    const Route* hearer = audible == nullptr        ? nullptr
                          : root_silence != nullptr ? route_for(*audible)
                                                    : lead_;
    if (hearer != nullptr) {
      Need need =
          need_of(*hearer, hearer == lead_ ? Event::root_cause : Event::root_silenced, audible->severity);
      if (root_silence != nullptr) {
        need.failures = {audible};
        need.stand_ins = owners_failing_at(audible->severity);
      }
      meet(need, nullptr);
      if (hearer == lead_ && lead_->purpose_at(worst.severity) == need.purpose) return;
    }
    if (lead_ != nullptr) {
      meet(need_of(*lead_, Event::root_cause, worst.severity),
           hearer != lead_ && root_silence != nullptr ? root_silence : silences_.of(worst));
    }
  }

  bool is_late(const Failure& failure) const {
    if (!failure.firing || failure.inferred) return false;
    if (incident_.recovering_since && failure.joined_at > *incident_.recovering_since) return true;
    Time last_page = incident_.opened_at;
    if (failure.joined_at <= last_page + late_after) return false;
    for (const Thread& thread : threads_.all()) {
      const Message& message = *thread.first;
      if (message.purpose == Purpose::page && message.created_at < failure.joined_at) {
        last_page = std::max(last_page, message.created_at);
      }
    }
    return failure.joined_at > last_page + late_after;
  }

  void tell_late_owners() {
    // For each owner, one need for the failures that are silenced and one for the others.
    std::map<std::pair<std::string_view, bool>, Need> needs;
    for (const Failure& failure : incident_.failures) {
      poll();
      const Route* route = is_late(failure) ? route_for(failure) : nullptr;
      if (route == nullptr) continue;
      Need own = need_of(*route, Event::late_failure, failure.severity);
      own.since = failure.joined_at;
      if (is_known(own)) continue;
      if (now_ < failure.joined_at + policy_.group_wait) {
        wake_at(failure.joined_at + policy_.group_wait);
        late_owners_.push_back(route);
        continue;
      }
      Need& need = needs.try_emplace({route->owner, silences_.of(failure) != nullptr}, own).first->second;
      if (own.severity > need.severity) {
        own.failures = std::move(need.failures);
        need = std::move(own);
      }
      need.failures.push_back(&failure);
    }
    for (const auto& [key, need] : needs) meet(need, silences_.of(*need.failures.front()));
  }

  void tell_affected_owners() {
    for (const auto& [owner, assets] : incident_.affected) {
      const Route* route = policy_.route_of(owner);
      if (route == nullptr || route == lead_ || std::ranges::count(late_owners_, route) > 0) continue;
      const Silence* silence = silences_.of_incident();
      meet(need_of(*route, Event::affected, incident_.severity),
           silence != nullptr ? silence : silences_.of_all(assets));
    }
  }

  // Sends the message, or records why not.
  void meet(const Need& need, const Silence* silence) {
    if (is_known(need)) return;
    if (silence != nullptr) wake_at(silences_.first_end());
    if (const auto obstacle = silence != nullptr ? std::optional{*silence} : obstacle_to(need)) {
      unmet_.emplace_back(need, *obstacle);
      return;
    }
    Message& message = threads_.start(need, need.severity);
    message.failures.insert(message.failures.end(), need.failures.begin(), need.failures.end());
    message.root_is_silenced = silences_.of_root() != nullptr;
  }

  bool is_known(const Need& need) const {
    const std::string_view lead = lead_ != nullptr ? std::string_view{lead_->owner} : "";
    return std::ranges::any_of(threads_.all(),
                               [&](const Thread& thread) { return says(thread, need, lead); }) ||
           (!need.is_critical_page() && was_held(need, [&](const Hold& hold) {
             return hold.outcome == Outcome::digest && hold.held_at >= need.since;
           }));
  }

  bool was_held(const Need& need, FunctionRef<bool(const Hold&)> matches) const {
    return std::ranges::any_of(earlier_holds_, [&](const Hold& hold) {
      return hold.event == need.event && hold.owner == need.owner && hold.purpose >= need.purpose &&
             matches(hold);
    });
  }

  std::optional<Silence> obstacle_to(const Need& need) const {
    if (auto handled = already_handled(need)) return handled;
    const Route* route = need.route;
    if (route == nullptr) return std::nullopt;
    if (route->hours_open_at > now_)
      return Silence{Reason::outside_operating_hours, 0, route->hours_open_at, {}};
    if (need.is_critical_page()) return std::nullopt;
    for (const Hold& hold : earlier_holds_) {
      if (awaits_digest(hold) && static_cast<const Address&>(hold) == need) return hold.silence;
    }
    if (policy_.daily_limit && route->told_today >= *policy_.daily_limit) {
      return Silence{Reason::daily_limit, 0, route->digest_at,
                     count_of(*policy_.daily_limit, "message") + " a day"};
    }
    return std::nullopt;
  }

  std::optional<Silence> already_handled(const Need& need) const {
    const auto handled = [](Time until, std::string detail) {
      return Silence{Reason::already_handled, 0, until, std::move(detail)};
    };
    // One team's snooze says nothing of another team's new failure.
    const bool late = need.event == Event::late_failure;
    if (incident_.snoozed_until > now_ && (!late || need.route == lead_)) {
      return handled(*incident_.snoozed_until, "snoozed");
    }
    if (late) {
      for (const Thread& thread : threads_.all()) {
        const Message& message = *thread.first;
        if (message.event == Event::late_failure && message.tells(need.owner) &&
            message.purpose >= need.purpose && message.progress < Progress::retrying &&
            message.created_at + late_after > now_) {
          return handled(message.created_at + late_after, "told of a late failure in the last day");
        }
      }
    } else if (asks_to_act(need.event) && incident_.acknowledgement != 0) {
      // An acknowledgement covers the incident as it then stood.
      const bool covered = !incident_.changed_since_acknowledged || was_held(need, [](const Hold& hold) {
        return hold.outcome == Outcome::held && hold.silence.until == Time::max();
      });
      if (covered) return handled(Time::max(), "acknowledged");
    }
    return std::nullopt;
  }

  static bool awaits_digest(const Hold& hold) {
    return hold.outcome == Outcome::held && hold.silence.reason == Reason::daily_limit;
  }

  void hold(const Need& need, const Silence& silence) {
    if (silence.reason != Reason::daily_limit) wake_at(silence.until);
    for (std::size_t i = 0; i < earlier_holds_.size(); ++i) {
      const Hold& earlier = earlier_holds_[i];
      if (earlier.outcome != Outcome::held || static_cast<const Address&>(earlier) != need ||
          still_held_[i] || earlier.silence.reason != silence.reason ||
          earlier.silence.source != silence.source) {
        continue;
      }
      still_held_[i] = true;
      if (earlier.silence.until != silence.until) plan_.holds.emplace_back(earlier).silence = silence;
      return;
    }
    plan_.holds.push_back({need, 0, silence, now_});
  }

  void end_holds() {
    for (std::size_t i = 0; i < earlier_holds_.size(); ++i) {
      const Hold& hold = earlier_holds_[i];
      if (hold.outcome != Outcome::held || still_held_[i]) continue;
      const bool sent = std::ranges::any_of(plan_.messages, [&](const Message& message) {
        return starts_thread(message.event) && message.purpose >= hold.purpose &&
               (hold.owner.empty() ? message.destination == hold.destination : message.tells(hold.owner));
      });
      // The digest lists what has cleared too.
      if (awaits_digest(hold) && !sent) continue;
      plan_.holds.emplace_back(hold).outcome = sent       ? Outcome::sent
                                               : firing() ? Outcome::superseded
                                                          : Outcome::cleared;
    }
  }

  const Incident& incident_;
  const Policy& policy_;
  Time now_;
  Silences silences_;
  Threads threads_;
  std::span<const Hold> earlier_holds_;
  std::vector<bool> still_held_;
  const Route* lead_ = nullptr;
  std::vector<const Route*> late_owners_;        // about to hear of a late failure, so in no need of a notice
  std::vector<std::pair<Need, Silence>> unmet_;  // held back, unless another message turns out to say it
  Plan plan_;
};

}  // namespace

Plan plan(const Incident& incident, std::span<const Message> history, std::span<const Hold> holds,
          const Policy& policy, Time now) {
  return Planner{incident, history, holds, policy, now}.run();
}

}  // namespace epicenter::routing
