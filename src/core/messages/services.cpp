#include "core/messages/services.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "core/base/text.hpp"
#include "core/formats/json.hpp"
#include "core/messages/json_writer.hpp"

namespace epicenter::messages {
namespace {

using routing::Event;
using routing::Purpose;
using routing::Service;
using Result = Verdict::Result;

// The services count characters, so counting bytes is always within their limits.
constexpr std::size_t slack_header_bytes = 150;
constexpr std::size_t slack_section_bytes = 3000;
constexpr std::size_t slack_text_bytes = 4000;
// About 13,000 characters of blocks are refused, whatever their number.
constexpr std::size_t slack_sections = 3;
constexpr std::size_t pagerduty_summary_bytes = 1024;

// A mention is <!channel> to Slack, and a bare @channel to the servers that imitate it.
std::string slack_escape(std::string_view text) {
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : text.substr(i, 1);
    if (c == '@' && (i == 0 || std::isalnum(static_cast<unsigned char>(text[i - 1])) == 0))
      escaped += "\u200B";
  }
  return escaped;
}

// Cuts escaped text between characters, and not inside an escape.
std::string slack_cut(std::string_view escaped, std::size_t max_bytes) {
  if (escaped.size() <= max_bytes) return std::string{escaped};
  std::string kept = shorten(escaped, max_bytes - 3, "");
  const std::size_t escape = kept.rfind('&');
  if (escape != std::string::npos && kept.find(';', escape) == std::string::npos) kept.resize(escape);
  return kept + "...";
}

std::vector<std::string> sections_of(std::string_view escaped) {
  std::vector<std::string> sections;
  while (!escaped.empty() && sections.size() < slack_sections) {
    std::size_t end =
        escaped.size() <= slack_section_bytes ? escaped.size() : escaped.rfind('\n', slack_section_bytes);
    if (end == std::string_view::npos) end = std::min(escaped.find('\n'), escaped.size());
    sections.push_back(slack_cut(escaped.substr(0, end), slack_section_bytes));
    escaped.remove_prefix(std::min(end + 1, escaped.size()));
  }
  return sections;
}

// Plain text throughout, so that the underscores in a name are not read as formatting.
void write_slack_content(JsonWriter& json, const Outgoing& message) {
  const std::string title = slack_escape(message.title);
  const std::string text = slack_escape(message.text);
  std::vector<std::pair<std::string_view, std::string>> blocks{
      {"header", slack_cut(title, slack_header_bytes)}};
  for (std::string& section : sections_of(text)) blocks.emplace_back("section", std::move(section));

  json.text("text", slack_cut(title + "\n" + text, slack_text_bytes))
      .flag("mrkdwn", false)
      .flag("unfurl_links", false);
  json.flag("unfurl_media", false).array("blocks", blocks, [&](const auto& block) {
    json.object(nullptr, [&] {
      json.text("type", block.first).object("text", [&] {
        json.text("type", "plain_text").text("text", block.second).flag("emoji", false);
      });
    });
  });
}

// PagerDuty can take an alert's urgency from this: error and above wake somebody.
std::string_view pagerduty_severity(const Outgoing& message) {
  if (message.purpose == Purpose::page) return message.severity == "critical" ? "critical" : "error";
  return asks_to_act(message.event) && message.severity != "info" ? "warning" : "info";
}

// Slack's error codes are safe to show, and anything else that comes back is not.
bool is_slack_code(std::string_view text) {
  return !text.empty() && text.size() <= 50 &&
         std::ranges::all_of(text, [](char c) { return c == '_' || (c >= 'a' && c <= 'z'); });
}

// Empty unless it is short, printable text.
std::string word_of(const formats::Json& value) {
  const bool printable = std::ranges::all_of(value.text, [](char c) { return c > ' ' && c < 0x7F; });
  return printable && value.text.size() <= 100 ? value.text : "";
}

// The Web API reports failure under status 200.
Verdict judge_slack_reply(std::string_view body) {
  const formats::Json reply = formats::read_object(body, {"", {"ok", "channel", "ts", "error"}});
  const std::optional<bool> ok = reply["ok"].boolean();
  if (!ok) return {Result::retry, "the reply is not Slack's"};
  if (*ok) return {Result::sent, {}, {word_of(reply["channel"]), word_of(reply["ts"])}};
  const std::string_view code = reply["error"].text;
  const std::string error = "Slack answered " + std::string{is_slack_code(code) ? code : "with an error"};
  if (code == "ratelimited" || code == "rate_limited") return {Result::throttled, error};
  if (code == "message_not_found" || code == "cant_update_message" || code == "edit_window_closed") {
    return {Result::post_again, error};
  }
  const bool passing = code == "internal_error" || code == "fatal_error" || code == "service_unavailable" ||
                       code == "request_timeout";
  return {passing ? Result::retry : Result::refused, error};
}

}  // namespace

std::string slack_webhook_body(const Outgoing& message) {
  JsonWriter json;
  write_slack_content(json, message);
  return json.finish();
}

SlackCall slack_bot_call(const Outgoing& message, const SlackPlace& place) {
  const bool edit = !place.ts.empty() && !starts_thread(message.event);
  JsonWriter json;
  json.text("channel", place.channel).text("parse", "none");
  if (edit) {
    json.text("ts", place.ts);
  } else if (!place.ts.empty()) {
    json.text("thread_ts", place.ts).flag("reply_broadcast", true);
  }
  write_slack_content(json, message);
  return {edit ? "chat.update" : "chat.postMessage", json.finish()};
}

std::string pagerduty_body(const Outgoing& message, std::string_view routing_key,
                           std::string_view dedup_key) {
  JsonWriter json;
  json.text("routing_key", routing_key).text("dedup_key", dedup_key);
  if (!starts_thread(message.event)) {
    return json.text("event_action", message.event == Event::acknowledged ? "acknowledge" : "resolve")
        .finish();
  }
  json.text("event_action", "trigger").text("client", "pg_epicenter").object("payload", [&] {
    json.text("summary", shorten(message.title, pagerduty_summary_bytes))
        .text("source", message.root_asset.empty() ? "pg_epicenter" : std::string_view{message.root_asset})
        .text("severity", pagerduty_severity(message))
        .text("timestamp", message.created_at)
        .json("custom_details", message.payload);
    if (!message.root_kind.empty()) json.text("class", message.root_kind);
  });
  return json.finish();
}

std::string webhook_body(const Outgoing& message) {
  return JsonWriter{}
      .text("type", "incident." + std::string{spell(message.purpose)})
      .text("timestamp", message.created_at)
      .json("data", message.payload)
      .finish();
}

Verdict judge(Service service, int status, std::string_view body, std::string_view error) {
  if (status < 200) return {Result::retry, error.empty() ? "no reply" : std::string{error}};
  if (status < 300 && service != Service::slack_bot) return {};
  if (status < 300)
    return error.empty() ? judge_slack_reply(body) : Verdict{Result::retry, std::string{error}};

  std::string problem = "HTTP " + std::to_string(status);
  if (service == Service::slack_webhook && is_slack_code(body)) problem.append(" ").append(body);
  if (status < 400) return {Result::refused, problem + "; redirects are not followed"};
  if (status == 429) return {Result::throttled, problem};
  if (status == 410) return {Result::gone, problem};
  return {status >= 500 || status == 408 || status == 425 ? Result::retry : Result::refused, problem};
}

}  // namespace epicenter::messages
