#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "core/formats/dbt_checks.hpp"
#include "core/formats/document.hpp"
#include "core/formats/fields.hpp"
#include "core/formats/openlineage_names.hpp"
#include "core/formats/test_kinds.hpp"

namespace epicenter::formats {
namespace {

using namespace std::chrono;
using testing::HasSubstr;

const Time noon = sys_days{2026y / 3 / 1} + 12h;

std::string refusal(FunctionRef<void()> work) {
  try {
    work();
  } catch (const Error& error) {
    return std::string{error.sqlstate()} + " " + error.what() + " " + error.hint();
  }
  return "accepted";
}

std::string refusal(const std::string& text) {
  return refusal([&] { read_document(text); });
}

Json parse(std::string_view text, const Shape& shape) {
  return read_json(text, shape, [](int, Json&) {}).at(0);
}

std::string artifact(const std::string& schema, const std::string& body) {
  return R"({"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/)" + schema +
         R"(.json", "generated_at": "2026-03-01T12:00:00Z"}, )" + body + "}";
}

TEST(Json, KeepsOnlyWhatTheShapeNames) {
  const Json kept = parse(R"({"x": {"a": [1, {"b": 2}]}, "a": [{"y": 1, "b": 3}, {"b": NaN}, 5], "z": 0})",
                          {"", {{"a", {"b"}}}});
  ASSERT_EQ(kept.items.size(), 1U);
  ASSERT_EQ(kept["a"].items.size(), 3U);
  EXPECT_EQ(kept["a"].items[0].items.size(), 1U);
  EXPECT_EQ(kept["a"].items[0]["b"].number(), 3);
  EXPECT_EQ(kept["a"].items[1]["b"].number(), std::nullopt);
  EXPECT_TRUE(kept["x"]["a"]["b"].is_null());
}

TEST(Json, MendsWhatPostgresCannotStore) {
  EXPECT_EQ(parse(R"("a\u0000 \ud83d \udd25 \ud83d\udd25 \\ud83d \ud83d\u0041")", "").text,
            "a? ? ? 🔥 \\ud83d ?A");
}

TEST(Json, EveryCutIsCalledTruncated) {
  const std::string whole =
      R"({"alerts": [{"labels": {"a": "\u00e9\n"}, "x": [true, false, null, -1.5e3, NaN]}]})";
  ASSERT_EQ(refusal(whole), "accepted");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    EXPECT_THAT(refusal(whole.substr(0, size)), HasSubstr("truncated")) << whole.substr(0, size);
  }
}

TEST(Json, NamesOtherCauses) {
  EXPECT_THAT(refusal(" \n"), HasSubstr("empty"));
  EXPECT_THAT(refusal("{\n\"a\": 1,\n}"), HasSubstr("line 3"));
  EXPECT_THAT(refusal("target/manifest.json"), HasSubstr("contents, not its name"));
  EXPECT_THAT(refusal(R"("{\"alerts\": []}")"), HasSubstr("no format"));
  EXPECT_THAT(refusal(R"([{"alerts": []}, 1])"), HasSubstr("item 2"));
  EXPECT_THAT(refusal(artifact("manifest/v12", R"("nodes": {"model.a.b": 7})")), HasSubstr("model.a.b"));
  EXPECT_THAT(
      refusal(artifact("manifest/v12", R"("nodes": {"m": {"meta": {"epicenter": {"severity": "loud"}}}})")),
      HasSubstr("info, warning or critical"));
}

TEST(Json, LimitsNesting) {
  const auto nested = [](std::size_t depth) {
    return R"({"alerts": [], "x": )" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  EXPECT_EQ(refusal(nested(max_nesting)), "accepted");
  EXPECT_THAT(refusal(nested(max_nesting + 1)), HasSubstr("54000"));
}

TEST(Fields, ReadsTimes) {
  for (const char* text :
       {"2026-03-01T12:00:00Z", "2026-03-01 12:00", "2026-03-01T12:00:00.0000009",
        "2026-03-01T22:00:00+10:00", "2026-03-01T06:30:00-0530", "2026-03-01t13:00:00+01"}) {
    EXPECT_EQ(parse_time(text), noon) << text;
  }
  EXPECT_EQ(parse_time("2026-03-01T12:00:00.25Z"), noon + 250ms);
  for (const char* text :
       {"", "2026-03-01", "2026-02-30T00:00:00Z", "01/03/2026 12:00", "2026-03-01T12:00:00 PM"}) {
    EXPECT_EQ(parse_time(text), std::nullopt) << text;
  }
}

TEST(Fields, DropsCredentials) {
  for (const char* password : {"secret", "p@ss", "a/b", "12ab/c", "a:b"}) {
    EXPECT_EQ(without_credentials(std::string{"at mysql://me:"} + password + "@db:3306/x?a=1 now"),
              "at mysql://db:3306/x?a=1 now");
  }
  EXPECT_EQ(without_credentials("jdbc:sqlserver://db;Password=x;user=me"),
            "jdbc:sqlserver://db;Password=;user=me");
  for (const char* harmless :
       {"abfss://raw@lake.dfs.core.windows.net/a", "http://db:80/to/me@example.com", "s3://b/a@2"}) {
    EXPECT_EQ(without_credentials(harmless), harmless);
  }
}

TEST(Fields, BoundedTextsStayDistinct) {
  const std::string start(600, 'x');
  EXPECT_LE(bounded(start).size(), 500U);
  EXPECT_NE(bounded(start + "a"), bounded(start + "b"));
}

TEST(Names, OfDatasets) {
  EXPECT_EQ(dataset_name("snowflake://me:pw@org-account", "DB.RAW.ORDERS").name, "DB.RAW.ORDERS");
  EXPECT_EQ(dataset_name("arn:aws:glue:eu-west-1:1", "table/raw/orders").name, "raw.orders");
  EXPECT_EQ(dataset_name("s3a://lake/", "/orders/").name, "s3://lake/orders");
  EXPECT_EQ(dataset_name("file", "/tmp/a").name, "file:///tmp/a");
  EXPECT_EQ(dataset_name("kafka://me:pw@broker:9092", "orders").name, "kafka://broker:9092/orders");
  EXPECT_EQ(job_name("me:pw@host", "load"), "host/load");
}

TEST(Kinds, OfTests) {
  EXPECT_EQ(kind_of_test("dbt_utils.recency"), "freshness");
  EXPECT_EQ(kind_of_test("expect_table_row_count_to_be_between"), "volume");
  EXPECT_EQ(kind_of_test("unique_visitors_add_up"), "custom");
  EXPECT_EQ(kind_of_test_node("dbt_utils_source_not_accepted_values_shop_orders_status"), "value_list");
}

DbtResults results(const std::string& body) {
  return std::get<DbtResults>(read_document(artifact("run-results/v6", body)));
}

TEST(DbtResults, SomeRunsSayNothing) {
  for (const char* args :
       {R"("which": "generate")", R"("which": "compile")", R"("which": "build", "empty": true)",
        R"("which": "run", "sample": {"start": "2026"})", R"("which": "clone")", ""}) {
    EXPECT_NE(results(R"("results": [{"unique_id": "test.a.b", "status": "success"}], "args": {)" +
                      std::string{args} + "}")
                  .inert,
              "")
        << args;
  }
  EXPECT_EQ(results(R"("results": [], "args": {"which": "build", "empty": false, "sample": null})").inert,
            "");
}

TEST(DbtResults, ErrorMeansStaleOnlyForSources) {
  const std::string body =
      R"("results": [{"unique_id": "a", "status": "error"}, {"unique_id": "b", "status": "runtime error"},
      {"unique_id": "c", "status": "partial success"}, {"unique_id": "d", "status": "no-op"}])";
  const auto sources = std::get<DbtResults>(read_document(artifact("sources/v3", body)));
  EXPECT_EQ(sources.results[0].status, DbtStatus::fail);
  EXPECT_EQ(sources.results[1].status, DbtStatus::error);
  EXPECT_EQ(results(body).results[0].status, DbtStatus::error);
  EXPECT_EQ(results(body).results[2].status, DbtStatus::error);
  EXPECT_EQ(results(body).results[3].status, DbtStatus::unchanged);
}

TEST(DbtResults, ATestsSqlShowsWhereItRan) {
  const auto accepted = [](const char* sql) {
    const DbtResults run{.results = {{.node = "t", .code = sql}}};
    const std::vector<Placement> nodes{
        {.node = "t", .role = DbtRole::test, .asset = "db.marts.orders", .direct = true}};
    return refusal([&] { refuse_other_relations(run, nodes, "dbt"); }) == "accepted";
  };
  for (const char* sql :
       {"from `DB`.`marts`.`orders`", "from marts.orders", "from db.raw.orders, db.marts.orders", "select 1",
        "select c.orders from elsewhere c", ""}) {
    EXPECT_TRUE(accepted(sql)) << sql;
  }
  for (const char* sql : {R"(from "db"."dev"."orders")", "from ci_db.marts.orders",
                          "from db.dev.orders, db.marts.orders_old"}) {
    EXPECT_FALSE(accepted(sql)) << sql;
  }
}

Finding word(const char* subject, bool firing, Time at) {
  return {.id = {subject}, .asset = "a", .monitor = "m", .firing = firing, .at = at};
}

TEST(Ledger, APassDoesNotClearAnotherCheckInTheSamePlace) {
  Ledger ledger{{}, noon};
  ledger.record({word("x", true, noon), word("y", false, noon)});
  ASSERT_EQ(ledger.alerts().size(), 1U);
  ledger.record({word("x", false, noon + 1s)});
  EXPECT_FALSE(ledger.alerts().back().firing);
}

TEST(Ledger, AnyOrderEndsOnTheLatestWordAndRepeatsAddNothing) {
  std::mt19937 random{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 200; ++round) {
    std::vector<Finding> words;
    words.reserve(8);
    for (int i = 0; i < 8; ++i) words.push_back(word("x", random() % 2 == 0, noon + seconds{i}));
    const bool latest = words.back().firing;
    std::ranges::shuffle(words, random);
    Ledger ledger{{}, noon};
    for (const Finding& one : words) ledger.record({one});
    const std::size_t alerts = ledger.alerts().size();
    EXPECT_EQ(ledger.alerts().back().firing, latest);
    ledger.record(words);
    EXPECT_EQ(ledger.alerts().size(), alerts);
  }
}

// Sends one alert's webhooks, as minutes after noon, and tells what each added.
class Alertmanager : public testing::Test {
 protected:
  std::string send(int now, const std::string& status, const std::string& start,
                   const std::string& end = "") {
    const auto time = [](const std::string& minute) {
      return minute.empty() ? "0001-01-01T00:00:00Z" : "2026-03-01T12:" + minute + ":00Z";
    };
    const std::string body = R"({"alerts": [{"labels": {"job": "j"}, "status": ")" + status +
                             R"(", "startsAt": ")" + time(start) + R"(", "endsAt": ")" + time(end) +
                             R"("}]})";
    Ledger ledger{known_, noon + minutes{now}};
    record_webhook(std::get<Webhook>(read_document(body)), "", ledger);
    known_ = {ledger.checks().begin()->second};
    return ledger.alerts().empty() ? "nothing" : ledger.alerts().back().firing ? "fires" : "clears";
  }

 private:
  std::vector<Finding> known_;
};

TEST_F(Alertmanager, ResendsAndStragglersAddNothing) {
  EXPECT_EQ(send(1, "firing", "00"), "fires");
  EXPECT_EQ(send(2, "firing", "00"), "nothing");
  EXPECT_EQ(send(3, "resolved", "00"), "clears");
  EXPECT_EQ(send(4, "resolved", "00"), "nothing");
  EXPECT_EQ(send(5, "firing", "00"), "nothing");
  EXPECT_EQ(send(6, "firing", "02"), "fires");
  EXPECT_EQ(send(7, "resolved", "00"), "nothing");
}

TEST_F(Alertmanager, AnAlertCanComeBackWithItsOldStart) {
  send(1, "firing", "00");
  EXPECT_EQ(send(3, "resolved", "00", "02"), "clears");
  EXPECT_EQ(send(30, "firing", "00"), "fires");
  EXPECT_EQ(send(31, "resolved", "00", "02"), "nothing");
  EXPECT_EQ(send(41, "resolved", "00", "40"), "clears");
}

TEST_F(Alertmanager, WorksWithoutTimes) {
  EXPECT_EQ(send(1, "firing", ""), "fires");
  EXPECT_EQ(send(2, "firing", ""), "nothing");
  EXPECT_EQ(send(3, "resolved", ""), "clears");
  EXPECT_EQ(send(4, "firing", ""), "fires");
}

}  // namespace
}  // namespace epicenter::formats
