// One incident, a clock and an outbox, for the planner's tests.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/routing/planner.hpp"

namespace epicenter::routing {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

// Owners a, b and c each have a pager and a chat. Asset a1 belongs to a, and so on.
struct World {
  Time now{std::chrono::sys_days{std::chrono::year{2027} / 3 / 1} + 10h};
  Incident incident;
  Policy policy;
  std::vector<std::string> healthy;  // in the blast radius
  std::vector<Message> history;
  std::vector<Hold> holds;
  std::vector<Message> latest;
  Time next = Time::max();

  World() {
    incident.id = 1;
    incident.opened_at = now;
    for (const std::string owner : {"a", "b", "c"}) {
      policy.destinations[owner + "-pager"] = Service::pagerduty;
      policy.destinations[owner + "-chat"] = Service::slack_webhook;
      route(owner, owner + "-pager", owner + "-chat");
    }
    policy.destinations["all"] = Service::webhook;
    policy.destinations["bot"] = Service::slack_bot;
  }

  void route(const std::string& owner, std::string page_to, std::string notify_to = {}) {
    policy.routes[owner] = {owner, std::move(page_to), std::move(notify_to)};
  }

  // The first failure is the root.
  Failure& fail(const std::string& asset, Severity severity = Severity::critical) {
    Failure& failure = incident.failures.emplace_back();
    failure.asset = failure.asset_key = asset;
    failure.owner = asset.substr(0, 1);
    failure.monitor = failure.kind = "freshness";
    failure.severity = severity;
    failure.is_root = incident.failures.size() == 1;
    failure.joined_at = now;
    return failure;
  }

  Failure& promote(const std::string& asset, Severity severity = Severity::critical) {
    for (Failure& failure : incident.failures) failure.is_root = false;
    fail(asset, severity).is_root = true;
    std::rotate(incident.failures.begin(), incident.failures.end() - 1, incident.failures.end());
    incident.changed_since_acknowledged = true;
    return incident.failures.front();
  }

  // As if what has been said so far was about another incident, now merged into this one.
  void merge_into(std::int64_t id) { incident.id = id; }

  void acknowledge() {
    incident.status = "acknowledged";
    incident.acknowledgement = ++incident.last_activity;
    incident.changed_since_acknowledged = false;
  }

  void set_severity(std::size_t failure, Severity severity) {
    incident.failures.at(failure).severity = severity;
    incident.changed_since_acknowledged = true;
  }

  void clear_all() {
    for (Failure& failure : incident.failures) failure.firing = false;
  }

  void resolve() {
    incident.status = "resolved";
    incident.resolution = "auto";
    incident.resolved_at = now;
  }

  void silence(Reason reason, const std::string& asset, Duration lasting, std::string monitor = {},
               Lines kinds = {}) {
    policy.windows.emplace(
        asset, Window{{reason, ++last_id_, now + lasting, {}}, std::move(monitor), std::move(kinds)});
  }

  // Plans, stores the result, and returns it as "page root_cause a-pager".
  Lines tick(Duration later = {}) {
    now += later;
    derive();
    const Plan result = plan(incident, history, holds, policy, now);
    next = result.next;
    latest = result.messages;
    Lines lines;
    for (Message& message : latest) {
      lines.push_back(std::string{spell(message.purpose)} + " " + std::string{spell(message.event)} + " " +
                      message.destination);
      message.id = ++last_id_;
      history.push_back(message);
      history.back().progress = Progress::sent;
      if (message.purpose >= Purpose::notice) ++policy.routes.at(message.owner).told_today;
    }
    for (Hold hold : result.holds) {
      if (hold.id != 0) {
        *std::ranges::find(holds, hold.id, &Hold::id) = hold;
      } else {
        hold.id = ++last_id_;
        holds.push_back(hold);
      }
    }
    std::ranges::sort(lines);
    return lines;
  }

  // As "page a mute held".
  Lines held() const {
    Lines lines;
    for (const Hold& hold : holds) {
      lines.push_back(std::string{spell(hold.purpose)} + " " + hold.owner + " " +
                      std::string{spell(hold.silence.reason)} + " " + std::string{spell(hold.outcome)});
    }
    return lines;
  }

 private:
  void derive() {
    std::erase_if(policy.windows, [&](const auto& entry) { return entry.second.silence.until <= now; });
    const Failure& root = incident.failures.front();
    incident.root_asset = root.asset;
    incident.root_owner = root.owner;
    incident.severity = Severity::info;
    incident.affected.clear();
    for (const Failure& failure : incident.failures) {
      if (failure.firing) incident.severity = std::max(incident.severity, failure.severity);
      if (&failure != &root)
        incident.affected[failure.owner].push_back({failure.asset, failure.asset, failure.firing});
    }
    for (const std::string_view asset : healthy)
      incident.affected[asset.substr(0, 1)].push_back({asset, asset, false});
  }

  std::int64_t last_id_ = 0;
};

}  // namespace epicenter::routing
