// The outbox: claim a message, commit, send it, and record what happened. Call these inside a transaction.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/time.hpp"
#include "core/messages/services.hpp"
#include "delivery/options.hpp"

namespace epicenter::delivery {

// A claimed message, with all that is needed to send it.
struct Parcel {
  std::int64_t id = 0;
  int attempt = 0;
  std::string key;
  std::string destination;
  std::string revision;
  routing::Service service = routing::Service::notify;
  Options options;
  messages::Outgoing message;
  std::string alert_key;  // a pager alert's dedup_key
  messages::SlackPlace slack_place;
  std::string obstacle;  // why it cannot be sent at all
};

namespace outbox {

std::optional<Time> next_due();

// Acts on destinations that an admin has changed or retried.
void take_up_revisions();

struct Queue {
  std::string destination;
  routing::Service service;
  bool paced;  // it has had its messages for the moment, and takes another within a second
};
// The destinations that have messages pending and have not asked for a pause.
std::vector<Queue> queues();

// Pages first.
std::vector<Parcel> claim(const std::string& destination, int at_most);

// Counts a message against a destination that takes a short burst, and then one a second.
void pace(const std::string& destination);

void record(const Parcel& parcel, const messages::Verdict& verdict, std::optional<Duration> retry_after = {});

}  // namespace outbox
}  // namespace epicenter::delivery
