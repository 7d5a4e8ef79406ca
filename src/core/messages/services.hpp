// What each service is sent, and what its answer means.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/routing/vocabulary.hpp"

namespace epicenter::messages {

struct Outgoing {
  routing::Purpose purpose = routing::Purpose::notice;
  routing::Event event = routing::Event::test;
  std::string created_at;  // ISO 8601
  std::string payload;
  // From the payload.
  std::string title;
  std::string text;
  std::string severity;
  std::string root_asset;
  std::string root_kind;
};

// Where a bot's message is, as Slack names it.
struct SlackPlace {
  std::string channel;
  std::string ts;  // empty until something has been posted
};

std::string slack_webhook_body(const Outgoing& message);

struct SlackCall {
  std::string_view method;
  std::string body;
};
// An edit alerts nobody, so a further page or notice is a reply that is shown in the channel too.
SlackCall slack_bot_call(const Outgoing& message, const SlackPlace& place);

std::string pagerduty_body(const Outgoing& message, std::string_view routing_key, std::string_view dedup_key);

std::string webhook_body(const Outgoing& message);

struct Verdict {
  enum class Result : std::uint8_t {
    sent,
    retry,
    throttled,   // retry, and send this destination nothing else until then
    post_again,  // the message to edit is gone
    refused,
    gone,  // refused, as everything else will be
  };
  Result result = Result::sent;
  std::string error;  // never quotes the reply, which could echo a secret
  SlackPlace posted;
};

// `status` is 0 and `error` says why, if nothing came back.
Verdict judge(routing::Service service, int status, std::string_view body, std::string_view error);

}  // namespace epicenter::messages
