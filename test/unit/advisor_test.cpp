#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/advisor/budget.hpp"
#include "core/advisor/chat.hpp"
#include "core/advisor/tokens.hpp"
#include "core/base/printable.hpp"
#include "core/formats/json.hpp"

namespace epicenter::advisor {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

const Time noon = std::chrono::sys_days{std::chrono::year{2027} / 1 / 2} + 12h;

std::string completion(std::string_view content, std::string_view ending = "stop") {
  return R"({"choices":[{"finish_reason":")" + std::string{ending} + R"(","message":)" +
         formats::json_object({{"content", content}}) + "}]}";
}

std::string verdicts(const std::string& entries) { return R"({"verdicts":[)" + entries + "]}"; }

std::string entry(const std::string& member, const std::string& verdict = "unrelated",
                  const std::string& confidence = "90") {
  return R"({"member":)" + member + R"(,"reason":"why","verdict":")" + verdict + R"(","confidence":)" +
         confidence + "}";
}

Prompt about_two() { return {.failure_ids = {71, 72}}; }

TEST(Chat, EndpointFromAnyOfItsSpellings) {
  for (const char* url : {"http://h:1", "http://h:1/", "http://h:1/v1/", "http://h:1/v1/chat/completions"}) {
    EXPECT_EQ(chat_endpoint(url), "http://h:1/v1/chat/completions");
  }
  EXPECT_EQ(chat_endpoint("https://h/deployments/d?version=1/2"),
            "https://h/deployments/d/chat/completions?version=1/2");
}

TEST(Chat, OnlyAConfidentUnrelatedSplits) {
  const auto splits = [](const std::string& verdict, const std::string& confidence) {
    const auto read = read_verdicts(completion(verdicts(entry("2", verdict, confidence))), about_two());
    EXPECT_EQ(read.at(0).failure_id, 72);
    return read.at(0).splits();
  };
  EXPECT_TRUE(splits("unrelated", "80"));
  EXPECT_FALSE(splits("unrelated", "79"));
  EXPECT_FALSE(splits("unsure", "100"));
  EXPECT_FALSE(splits("related", "100"));
}

TEST(Chat, ReasoningAndFencesAreUnwrapped) {
  const std::string content = "<think>{no}</think>\n```json\n" + verdicts(entry("1")) + "\n```\n";
  EXPECT_EQ(read_verdicts(completion(content), about_two()).size(), 1U);
}

TEST(Chat, OneBadVerdictSpoilsTheReply) {
  const std::string good = entry("1") + ",";
  const std::vector<std::pair<std::string, std::string>> replies{
      {"<html>", "not a chat completion"},
      {R"({"choices":[]})", "not a chat completion"},
      {std::string(100'000, '['), "not a chat completion"},
      {R"({"choices":[{"message":{"content":null,"refusal":"no"}}]})", "refused"},
      {completion(verdicts(entry("1")), "length"), "cut off"},
      {completion("Sure! " + verdicts(entry("1"))), "not one whole JSON object"},
      {completion(verdicts(entry("1")) + verdicts(entry("2"))), "not one whole JSON object"},
      {completion("```\n```"), "not one whole JSON object"},
      {completion(verdicts("")), "outside the schema"},
      {completion(R"({"resolve":true,"verdicts":[)" + entry("1") + "]}"), "outside the schema"},
      {completion(verdicts(good + entry("3"))), "not asked about"},
      {completion(verdicts(good + entry("0"))), "not asked about"},
      {completion(verdicts(good + entry("1e30"))), "not asked about"},
      {completion(verdicts(good + entry("1"))), "one verdict"},
      {completion(verdicts(good + entry("\"2\""))), "member is a whole number"},
      {completion(verdicts(good + entry("2", "merge"))), "related, unrelated or unsure"},
      {completion(verdicts(good + entry("2", "unrelated", "0.9"))), "from 0 to 100"},
      {completion(verdicts(good + entry("2", "unrelated", "101"))), "from 0 to 100"},
      {completion(verdicts(good + entry("2", "unrelated", "NaN"))), "from 0 to 100"}};
  for (const auto& reply : replies) {
    EXPECT_THAT([&] { read_verdicts(reply.first, about_two()); },
                ThrowsMessage<BadReply>(HasSubstr(reply.second)))
        << reply.first.substr(0, 300);
  }
}

TEST(Chat, ModelTextIsTamed) {
  EXPECT_EQ(read_description(completion("{\"description\":\" a\\nb\\u001b[2J\\u202ec\xFF\"}")),
            "a b [2J c\uFFFD");
  EXPECT_EQ(read_description(completion(R"({"description":")" + std::string(5000, 'x') + "\"}")).size(),
            1000U);
  EXPECT_THROW(read_description(completion(R"({"description":" "})")), BadReply);
  EXPECT_THROW(read_description(completion(R"({"description":7})")), BadReply);
}

TEST(Chat, ADamagedReplyIsReadOrRefused) {
  std::mt19937 random{1};
  const std::string whole = completion(verdicts(entry("1") + "," + entry("2")));
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    try {
      for (const Verdict& verdict : read_verdicts(damaged, about_two())) {
        ASSERT_THAT(verdict.failure_id, testing::AnyOf(71, 72));
        ASSERT_EQ(verdict.reason, printable_line(verdict.reason));
      }
    } catch (const BadReply&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 2500);
}

TEST(Tokens, DenseTextCostsMore) {
  EXPECT_EQ(estimate_tokens("the table"), 5U);
  EXPECT_EQ(estimate_tokens("9f3aC1"), 6U);
  EXPECT_EQ(estimate_tokens("注文"), 6U);
  EXPECT_EQ(clip(" short\nmessage ", 100), "short message");
  EXPECT_EQ(clip("注文注文注文", 10), "注文...");
}

TEST(Prompt, FitsWhateverTheAlertsSay) {
  std::mt19937 random{2};
  const std::vector<std::string> pieces{"\"", "\\", "7", "aB", "注", "\x1b", "word "};
  for (int round = 0; round < 70; ++round) {
    const auto text = [&] {
      std::string made;
      for (auto n = random() % (round < 35 ? 2000 : 30); n > 0; --n) made += pieces[round % pieces.size()];
      return made;
    };
    const auto failure = [&](std::int64_t id) {
      return Failure{id, id, text(), text(), text(), text(), "info", noon, text()};
    };
    const Incident incident{failure(1), false, 40, 900, std::vector(50, text())};
    std::vector<Member> members;
    std::vector<Failure> failures;
    for (std::int64_t id = 2; id < 20; ++id) {
      members.push_back({failure(id), text(), std::vector(random() % 30, text()), text()});
      failures.push_back(failure(id));
    }
    const Prompt prompt = ask_for_verdicts(incident, members);
    ASSERT_LE(prompt.tokens(), max_prompt_tokens);
    ASSERT_LE(ask_for_description(incident, failures).tokens(), max_prompt_tokens);
    ASSERT_EQ(prompt.failure_ids.at(0), 2);
    const auto facts =
        formats::read_json(prompt.facts, {"", {{"members", {"member"}}}}, [](int, formats::Json&) {});
    ASSERT_EQ(facts.at(0)["members"].items.size(), prompt.failure_ids.size());
  }
}

// Calls as often as the limits allow, about each of `incidents` in turn, for `length`.
std::vector<PastCall> greedy(std::int64_t incidents, const Limits& limits, Duration length,
                             bool failing = false) {
  std::vector<PastCall> calls;
  for (Time now = noon; now < noon + length; now += 10s) {
    for (std::int64_t id = 0; id < incidents; ++id) {
      for (const Purpose purpose : {Purpose::verdicts, Purpose::description}) {
        while (std::max(next_call_at(calls, limits), next_call_at(calls, id, purpose)) <= now) {
          calls.insert(calls.begin(), {id, purpose, now, failing, !failing});
        }
      }
    }
  }
  return calls;
}

TEST(Budget, OneIncidentTakesTenCallsADay) {
  EXPECT_EQ(greedy(1, {}, 1min).size(), 4U);
  EXPECT_EQ(greedy(1, {}, 24h).size(), 10U);
  EXPECT_EQ(greedy(1, {}, 24h + 1min).size(), 14U);
}

TEST(Budget, ManyIncidentsShareTheLimits) {
  EXPECT_EQ(greedy(30, {10, 200}, storm_window).size(), 10U);
  EXPECT_EQ(greedy(30, {10, 200}, storm_window + 1min).size(), 20U);
  EXPECT_EQ(greedy(30, {10, 25}, 5h).size(), 25U);
}

TEST(Budget, AFailedCallIsRepeatedOnce) {
  EXPECT_EQ(greedy(1, {}, 1min, true).size(), 2U);
  EXPECT_EQ(greedy(1, {}, longest_wait, true).size(), 4U);
}

}  // namespace
}  // namespace epicenter::advisor
