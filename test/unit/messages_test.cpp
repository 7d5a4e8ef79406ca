// Wording, and each service's limits.
#include <gmock/gmock.h>
#include <rapidjson/document.h>

#include "core/messages/compose.hpp"
#include "core/messages/services.hpp"
#include "routing_world.hpp"

namespace epicenter::messages {
namespace {

using namespace routing;  // NOLINT(google-build-using-namespace)
using testing::HasSubstr;
using testing::Not;
using Result = Verdict::Result;

rapidjson::Document parse(const std::string& json) {
  rapidjson::Document document;
  document.Parse<rapidjson::kParseValidateEncodingFlag>(json.c_str());
  if (document.HasParseError()) throw std::runtime_error{"not JSON in UTF-8: " + json};
  return document;
}

std::string repeated(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

struct Wording : testing::Test, World {
  std::string payload_for(std::string_view destination) {
    return compose(incident, *std::ranges::find(latest, destination, &Message::destination));
  }
};

TEST_F(Wording, OnlyThoseAskedToActSeeAlertText) {
  policy.summary_to = "all";
  incident.model_description = "DESCRIPTION";
  for (const char* asset : {"a1", "b1", "c1"}) fail(asset).message = "row 7: QUOTED";
  healthy = {"b2"};
  for (int round = 0; round < 2; ++round, acknowledge()) {
    tick();
    EXPECT_THAT(payload_for("a-pager"), testing::AllOf(HasSubstr("QUOTED"), HasSubstr("DESCRIPTION")));
    for (const char* other : {"all", "b-chat"}) {
      EXPECT_THAT(payload_for(other),
                  Not(testing::AnyOf(HasSubstr("QUOTED"), HasSubstr("DESCRIPTION"), HasSubstr("c1"))));
    }
    EXPECT_THAT(payload_for("b-chat"), HasSubstr("nothing for you to fix"));
    EXPECT_THAT(payload_for("b-chat"), HasSubstr(R"("assets":["b1","b2"])"));
  }
}

TEST_F(Wording, AnOldOwnerIsToldWhoHasItNow) {
  route("b", "b-chat");
  fail("b1");
  tick();
  promote("a1").message = "QUOTED";
  tick();
  EXPECT_THAT(payload_for("b-chat"), testing::AllOf(HasSubstr("now belongs to a"), Not(HasSubstr("QUOTED"))));
}

TEST_F(Wording, AHugeIncidentFitsEveryService) {
  for (const std::string piece : {"x", "\"", "&", "\xF0\x9F\x94\xA5", "@", "\n"}) {
    World w;
    w.policy.summary_to = "all";
    w.incident.title = w.incident.model_description = w.incident.evidence = w.incident.root_kind =
        "t" + repeated(piece, 2000);
    for (int i = 0; i < 5000; ++i) {
      Failure& failure =
          w.fail((i % 2 == 0 ? "a" : "b") + std::to_string(i) + repeated(piece, i < 50 ? 500 : 1));
      if (i < 50) failure.message = failure.monitor = failure.column = repeated(piece, 300);
    }
    w.tick();
    ASSERT_EQ(w.latest.size(), 3U);
    for (const Message& message : w.latest) {
      const std::string payload = compose(w.incident, message);
      EXPECT_LE(payload.size(), max_payload_bytes);
      const rapidjson::Document content = parse(payload);
      const Outgoing outgoing{message.purpose,
                              message.event,
                              "2027-03-01T10:00:00Z",
                              payload,
                              content["title"].GetString(),
                              content["text"].GetString(),
                              {},
                              {},
                              {}};
      const rapidjson::Document slack = parse(slack_webhook_body(outgoing));
      EXPECT_LE(slack["text"].GetStringLength(), 4000U);
      for (const auto& block : slack["blocks"].GetArray()) {
        const std::string text = block["text"]["text"].GetString();
        EXPECT_LE(text.size(), block["type"] == "header" ? 150U : 3000U);
        EXPECT_EQ(std::ranges::count(text, '&'),
                  std::ranges::count(text, ';') - (text.ends_with(");") ? 1 : 0));
      }
      EXPECT_LE(parse(pagerduty_body(outgoing, "key", "alert"))["payload"]["summary"].GetStringLength(),
                1024U);
      EXPECT_EQ(parse(webhook_body(outgoing))["data"], content);
    }
  }
}

TEST(Slack, TextCannotMentionAnyone) {
  Outgoing message;
  message.title = "<!here>";
  message.text = "@channel <@U1> & \"}] me@example.com";
  EXPECT_STREQ(parse(slack_webhook_body(message))["text"].GetString(),
               "&lt;!here&gt;\n@\u200Bchannel &lt;@\u200BU1&gt; &amp; \"}] me@example.com");
}

TEST(Slack, ABotEditsForNewsAndRepliesForAPage) {
  Outgoing message{Purpose::page, Event::root_cause, {}, {}, "title", "text", {}, {}, {}};
  EXPECT_FALSE(parse(slack_bot_call(message, {"#ops", ""}).body).HasMember("thread_ts"));
  EXPECT_EQ(parse(slack_bot_call(message, {"C1", "1.2"}).body)["thread_ts"], "1.2");
  message.event = Event::resolved;
  EXPECT_EQ(slack_bot_call(message, {"C1", "1.2"}).method, "chat.update");
  EXPECT_EQ(slack_bot_call(message, {"#ops", ""}).method, "chat.postMessage");
}

TEST(Replies, AreJudgedByStatus) {
  const std::vector<std::pair<int, Result>> cases{
      {0, Result::retry},   {202, Result::sent}, {302, Result::refused},   {400, Result::refused},
      {408, Result::retry}, {410, Result::gone}, {429, Result::throttled}, {503, Result::retry}};
  for (const auto& [status, result] : cases) {
    const Verdict verdict = judge(Service::pagerduty, status, "key=secret", "");
    EXPECT_EQ(verdict.result, result) << status;
    EXPECT_THAT(verdict.error, Not(HasSubstr("secret")));
  }
}

TEST(Replies, OfSlacksApiAreJudgedByTheirBody) {
  const auto of = [](const std::string& body) { return judge(Service::slack_bot, 200, body, ""); };
  EXPECT_EQ(of(R"({"ok":true,"channel":"C1","ts":"1.2"})").posted.ts, "1.2");
  EXPECT_EQ(of(R"({"ok":true,"channel":null,"ts":"\n"})").posted.ts, "");
  EXPECT_EQ(of(R"({"ok":false,"error":"channel_not_found"})").result, Result::refused);
  EXPECT_EQ(of(R"({"ok":false,"error":"ratelimited"})").result, Result::throttled);
  EXPECT_EQ(of(R"({"ok":false,"error":"message_not_found"})").result, Result::post_again);
  EXPECT_EQ(of(R"({"ok":false,"error":"xoxb-1-secret"})").error, "Slack answered with an error");
  for (const std::string& garbage : Lines{"", "ok", "[]", "{}", "\xFF\xFE", repeated("[", 200000)}) {
    EXPECT_EQ(of(garbage).result, Result::retry);
  }
}

}  // namespace
}  // namespace epicenter::messages
