#include "delivery/options.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "delivery/http.hpp"
#include "pg/crypto.hpp"
#include "pg/sql.hpp"

namespace epicenter::delivery {
namespace {

using routing::Service;

constexpr std::string_view secret_prefix = "whsec_";
constexpr std::size_t made_secret_bytes = 32;
constexpr std::size_t max_options_bytes = 20000;
constexpr std::size_t max_notify_channel_bytes = 63;
constexpr std::size_t max_slack_channel_bytes = 255;
constexpr int default_timeout_seconds = 10;
constexpr int max_timeout_seconds = 60;

std::vector<std::string> options_of(std::string_view type) {
  if (type == "slack") return {"url", "token", "channel", "timeout"};
  if (type == "pagerduty") return {"routing_key", "url", "timeout"};
  if (type == "webhook") return {"url", "secret", "timeout"};
  if (type == "notify") return {"channel"};
  throw Error{sqlstate::invalid_value,
              "unknown destination type " + in_quotes(type),
              {},
              "Use slack, pagerduty, webhook or notify."};
}

[[noreturn]] void refuse(const std::string& message, const std::string& hint = {}) {
  throw Error{sqlstate::invalid_value, message, {}, hint};
}

}  // namespace

Options::Options(std::string_view json) {
  if (json.size() > max_options_bytes) {
    throw Error{sqlstate::limit_exceeded, "options are longer than " + count_of(max_options_bytes, "byte")};
  }
  if (!json.starts_with('{'))
    refuse("options must be a JSON object", R"(For example '{"url": "https://example.com/hook"}'.)");
  for (const pg::Row& row :
       pg::query("SELECT key, jsonb_typeof(value), value #>> '{}' FROM jsonb_each($1)", {pg::Jsonb{json}})) {
    const std::string_view name = row[0].text();
    const std::string_view form = row[1].text();
    if (form == "null") continue;
    if (form != "string" && name != "timeout") refuse("option " + in_quotes(name) + " must be a string");
    if (trim(row[2].text()).empty()) refuse("option " + in_quotes(name) + " cannot be empty");
    values_.emplace(name, trim(row[2].text()));
  }
}

std::string Options::get(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? "" : found->second;
}

void Options::require(std::string_view name, std::string_view needed_by) const {
  if (!values_.contains(name)) refuse(std::string{needed_by} + " needs the option " + in_quotes(name));
}

Service Options::check(std::string_view type) const {
  const std::vector<std::string> allowed = options_of(type);
  for (const auto& [name, value] : values_) {
    if (std::ranges::count(allowed, name) == 0) {
      refuse("a " + std::string{type} + " destination has no option " + in_quotes(name),
             "It takes " + list_in_words(allowed) + ".");
    }
    if (name == "url") http::check_url(value);
    if (name == "token" || name == "routing_key") http::check_token(value, name);
    if (name == "secret") signing_key();
    if (name == "timeout") timeout();
  }
  const std::size_t max_channel_bytes = type == "notify" ? max_notify_channel_bytes : max_slack_channel_bytes;
  if (get("channel").size() > max_channel_bytes) {
    refuse("channel is longer than " + std::to_string(max_channel_bytes) + " bytes");
  }
  if (type == "notify") return Service::notify;
  if (type == "pagerduty") {
    require("routing_key", "a pagerduty destination");
    return Service::pagerduty;
  }
  if (values_.contains("token") || values_.contains("channel")) {
    require("token", "a slack destination with a channel");
    require("channel", "a slack destination with a token");
    return Service::slack_bot;
  }
  require("url", "a " + std::string{type} + " destination");
  return type == "slack" ? Service::slack_webhook : Service::webhook;
}

std::optional<std::string> Options::make_secret() {
  if (values_.contains("secret")) return std::nullopt;
  return values_["secret"] = std::string{secret_prefix} + pg::to_base64(pg::random_bytes(made_secret_bytes));
}

Duration Options::timeout() const {
  const std::string text = get("timeout");
  int seconds = default_timeout_seconds;
  const char* const end = text.data() + text.size();
  const auto read = std::from_chars(text.data(), end, seconds);
  if (read.ptr != end || read.ec == std::errc::result_out_of_range || seconds < 1 ||
      seconds > max_timeout_seconds) {
    refuse("invalid timeout " + in_quotes(text),
           "Use whole seconds from 1 to " + std::to_string(max_timeout_seconds) + ".");
  }
  return std::chrono::seconds{seconds};
}

std::string Options::signing_key() const {
  const std::string secret = get("secret");
  const auto key =
      secret.starts_with(secret_prefix) ? pg::from_base64(secret.substr(secret_prefix.size())) : std::nullopt;
  if (!key || key->empty())
    refuse("secret must be whsec_ followed by base64", "Leave it out to have one made.");
  return *key;
}

std::string Options::json() const {
  std::vector<std::string_view> pairs;
  for (const auto& [name, value] : values_) pairs.insert(pairs.end(), {name, value});
  return pg::query("SELECT jsonb_object($1)", {pairs}).value<std::string>();
}

}  // namespace epicenter::delivery
