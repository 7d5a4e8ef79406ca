#include "delivery/requests.hpp"

#include "pg/crypto.hpp"
#include "pg/transaction.hpp"

namespace epicenter::delivery {
namespace {

using routing::Service;

constexpr const char* slack_api = "https://slack.com/api";
constexpr const char* pagerduty_events = "https://events.pagerduty.com/v2/enqueue";

// The option can be the API's root, or the address of chat.postMessage.
std::string slack_method_url(std::string_view api, std::string_view method) {
  for (const std::string_view ending : {"/", "/chat.postMessage"}) {
    if (api.ends_with(ending)) api.remove_suffix(ending.size());
  }
  return std::string{api}.append("/").append(method);
}

// As Standard Webhooks has it: the id stays the same on a retry, and the time does not.
void sign(http::Request& request, const Parcel& parcel) {
  const std::string id = "msg_" + parcel.key;
  const std::string time =
      std::to_string(std::chrono::floor<std::chrono::seconds>(pg::clock_time()).time_since_epoch().count());
  const std::string digest =
      pg::hmac_sha256(parcel.options.signing_key(), id + "." + time + "." + request.body);
  request.headers = {
      {"webhook-id", id}, {"webhook-timestamp", time}, {"webhook-signature", "v1," + pg::to_base64(digest)}};
}

}  // namespace

http::Request request_for(const Parcel& parcel) {
  const Options& options = parcel.options;
  http::Request request{.url = options.get("url"), .timeout = options.timeout()};
  if (parcel.service == Service::slack_webhook) {
    request.body = messages::slack_webhook_body(parcel.message);
  } else if (parcel.service == Service::slack_bot) {
    messages::SlackCall call = messages::slack_bot_call(parcel.message, parcel.slack_place);
    request.url = slack_method_url(request.url.empty() ? slack_api : request.url, call.method);
    request.headers = {{"Authorization", "Bearer " + options.get("token")}};
    request.body = std::move(call.body);
    request.max_reply_bytes *= 4;  // the reply repeats the message, in escapes
  } else if (parcel.service == Service::pagerduty) {
    if (request.url.empty()) request.url = pagerduty_events;
    request.body = messages::pagerduty_body(parcel.message, options.get("routing_key"), parcel.alert_key);
  } else {
    request.body = messages::webhook_body(parcel.message);
    sign(request, parcel);
  }
  return request;
}

}  // namespace epicenter::delivery
