#include "core/advisor/chat.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/printable.hpp"
#include "core/base/text.hpp"
#include "core/formats/json.hpp"
#include "core/messages/json_writer.hpp"

namespace epicenter::advisor {
namespace {

using formats::Json;
using formats::Shape;

constexpr std::size_t max_reason_bytes = 300;
constexpr std::size_t max_description_bytes = 1000;

// A server that does not enforce the schema passes on the model's reasoning and its Markdown fence.
std::string_view unwrapped(std::string_view content) {
  constexpr std::string_view thought_end = "</think>";
  constexpr std::string_view fence = "```";
  content = trim(content);
  if (const std::size_t end = content.find(thought_end);
      content.starts_with("<think>") && end != content.npos) {
    content = trim(content.substr(end + thought_end.size()));
  }
  if (const std::size_t line_end = content.find('\n');
      content.starts_with(fence) && content.ends_with(fence) && line_end != content.npos) {
    content.remove_suffix(fence.size());
    content.remove_prefix(line_end);
  }
  return content;
}

// What the model said, which must be one JSON object.
Json answer_in(std::string_view body) {
  static const Shape completion{"", {{"choices", {"finish_reason", {"message", {"content", "refusal"}}}}}};
  static const Shape answer{"", {{"*", {"*"}}}};
  const Json reply = formats::read_object(body, completion);
  if (!reply["choices"].is_array() || reply["choices"].items.empty()) {
    throw BadReply{"the reply is not a chat completion: check the URL"};
  }
  const Json& choice = reply["choices"].items.front();
  const std::string& ending = choice["finish_reason"].text;
  if (ending == "length")
    throw BadReply{"the reply was cut off: give the model a larger context or token limit"};
  if (ending == "content_filter" || !choice["message"]["refusal"].text.empty()) {
    throw BadReply{"the model refused to answer"};
  }
  Json said = formats::read_object(unwrapped(choice["message"]["content"].text), answer);
  if (said.is_null())
    throw BadReply{"the answer is not one whole JSON object: the server may not support response_format"};
  return said;
}

void require(bool holds, const char* rule) {
  if (!holds) throw BadReply{std::string{"the answer is outside the schema: "} + rule};
}

std::optional<double> whole_number(const Json& value) {
  const std::optional<double> number = value.type == Json::Type::number ? value.number() : std::nullopt;
  return number && *number == std::floor(*number) ? number : std::nullopt;
}

std::string tamed(const Json& text, std::size_t max_bytes) {
  return text.type == Json::Type::string ? shorten(trim(printable_line(text.text)), max_bytes) : "";
}

Verdict read_verdict(const Json& entry, const Prompt& prompt) {
  require(entry.is_object() && entry.items.size() == 4,
          "a verdict has member, reason, verdict and confidence");
  const std::optional<double> member = whole_number(entry["member"]);
  require(member.has_value(), "member is a whole number");
  if (*member < 1 || *member > static_cast<double>(prompt.failure_ids.size())) {
    throw BadReply{"the answer has a verdict on a member that was not asked about"};
  }
  const std::string& verdict = entry["verdict"].text;
  require(verdict == "related" || verdict == "unrelated" || verdict == "unsure",
          "verdict is related, unrelated or unsure");
  const std::optional<double> confidence = whole_number(entry["confidence"]);
  require(confidence && *confidence >= 0 && *confidence <= 100, "confidence is a whole number from 0 to 100");
  require(entry["reason"].type == Json::Type::string, "reason is text");
  return {prompt.failure_ids[static_cast<std::size_t>(*member) - 1], verdict, static_cast<int>(*confidence),
          tamed(entry["reason"], max_reason_bytes)};
}

}  // namespace

std::string chat_endpoint(std::string_view url) {
  const std::size_t query = std::min(url.find_first_of("?#"), url.size());
  std::string address{url.substr(0, query)};
  while (address.ends_with('/')) address.pop_back();
  if (std::ranges::count(address, '/') == 2) address += "/v1";
  if (!address.ends_with("/chat/completions")) address += "/chat/completions";
  return address.append(url.substr(query));
}

// There is no temperature or token limit, since servers disagree on their names and values.
std::string request_body(std::string_view model, const Prompt& prompt, const RequestOptions& options) {
  using Message = std::pair<std::string_view, std::string_view>;
  const std::vector<Message> conversation{{"system", prompt.instructions}, {"user", prompt.facts}};
  messages::JsonWriter json;
  json.text("model", model).array("messages", conversation, [&](const Message& message) {
    json.object(nullptr, [&] { json.text("role", message.first).text("content", message.second); });
  });
  json.object("response_format", [&] {
    json.text("type", "json_schema").object("json_schema", [&] {
      json.text("name", "answer").flag("strict", true).json("schema", prompt.schema);
    });
  });
  for (const auto& [name, value] : options) json.json(name.c_str(), value);
  return json.finish();
}

std::string explain_status(int status) {
  const char* advice = status == 401 || status == 403 ? ": check the API key"
                       : status == 404                ? ": check the URL and the model's name"
                       : status == 429                ? ": too many requests, or the quota is used up"
                       : status / 100 == 3            ? ": redirects are not followed, so give the final URL"
                                                      : "";
  return "the server answered " + std::to_string(status) + advice;
}

std::vector<Verdict> read_verdicts(std::string_view body, const Prompt& prompt) {
  const Json answer = answer_in(body);
  const Json& entries = answer["verdicts"];
  require(answer.items.size() == 1 && entries.is_array() && !entries.items.empty(),
          "it holds only a list, verdicts");
  std::vector<Verdict> verdicts;
  for (const Json& entry : entries) {
    Verdict verdict = read_verdict(entry, prompt);
    require(std::ranges::count(verdicts, verdict.failure_id, &Verdict::failure_id) == 0,
            "a member has one verdict");
    verdicts.push_back(std::move(verdict));
  }
  return verdicts;
}

std::string read_description(std::string_view body) {
  const Json answer = answer_in(body);
  std::string description = tamed(answer["description"], max_description_bytes);
  require(answer.items.size() == 1 && !description.empty(), "it holds only a text, description");
  return description;
}

}  // namespace epicenter::advisor
