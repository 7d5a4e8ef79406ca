#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/grouping/ending.hpp"
#include "inference_world.hpp"

namespace simulation {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

const Names tables = numbered("t", 40);
const Edges connector = fan("loader", tables);

Names first(const Names& names, int count) { return {names.begin(), names.begin() + count}; }
Names last(const Names& names, int count) { return {names.end() - count, names.end()}; }

// Each case must come out the same alone and inside a large warehouse.
class AnySize : public testing::TestWithParam<int> {
 protected:
  static World world(const Edges& edges) {
    return World{edges + fan("elsewhere", numbered("e", GetParam()))};
  }
};
INSTANTIATE_TEST_SUITE_P(Inference, AnySize, testing::Values(0, 5000));

TEST_P(AnySize, StaleTablesPointToTheirLoader) {
  World w = world(connector);
  w.fail(first(tables, 37));
  w.fail({"t37"}, 20min);
  EXPECT_THAT(
      w.settle(),
      ElementsAre("loader is the suspected cause: 38 of its 40 tables went stale within 20 minutes."));
  EXPECT_THAT(w.roots(), ElementsAre("loader?"));
}

TEST_P(AnySize, TwoMartsThatShareADateDimensionStayTwo) {
  const Edges marts = fan("dim_date", {"a", "b"});
  const Edges inputs{{"stg_a", "a"}, {"stg_b", "b"}};
  const Edges spine{{"spine", "dim_date"}};
  for (const Edges& edges :
       {marts, marts + inputs, marts + inputs + spine, marts + spine + fan("dim_date", numbered("m", 12))}) {
    World w = world(edges);
    w.fail({"a", "b"});
    EXPECT_THAT(w.roots(), ElementsAre("a", "b"));
  }
}

TEST_P(AnySize, TwoOutagesThatShareADateDimensionStayTwo) {
  World w = world(fan("dim_date", {"a", "b"}) + Edges{{"stg_a", "a"}, {"stg_b", "b"}} +
                  fan("a", first(tables, 20)) + fan("b", last(tables, 20)));
  w.fail(tables);
  EXPECT_THAT(w.roots(), ElementsAre("a?", "b?"));
}

TEST_P(AnySize, RootsThatShareOnlyASymptomStayTwo) {
  World w = world({{"a", "c"}, {"x", "c"}});
  w.fail({"a", "c", "x"});
  EXPECT_THAT(w.roots(), ElementsAre("a", "x"));
}

TEST_P(AnySize, TwoTablesAreEnoughUnderAConnector) {
  World w = world(fan("connector.shop", {"a", "b"}));
  w.fail({"a", "b"});
  EXPECT_THAT(w.roots(), ElementsAre("connector.shop?"));
}

TEST_P(AnySize, TheLowestAssetThatCoversThemIsNamed) {
  World w = world(connector + Edges{{"above", "loader"}, {"above", "other"}});
  w.fail(tables);
  EXPECT_THAT(w.roots(), ElementsAre("loader?"));
}

TEST_P(AnySize, TwoDeadLoadersUnderAHealthyHubStayTwo) {
  World w = world(fan("hub", numbered("l", 30)) + fan("l0", first(tables, 20)) + fan("l1", last(tables, 20)));
  w.fail(tables);
  EXPECT_THAT(w.roots(), ElementsAre("l0?", "l1?"));
}

TEST_P(AnySize, ManySilentReadersBelowTheSymptomsChangeNothing) {
  World w = world(connector + fan("t0", numbered("x", 900)) + Edges{{"t39", "y"}} + Edges{{"y", "z"}} +
                  fan("z", numbered("z", 900)));
  w.fail(first(tables, 38));
  EXPECT_THAT(w.roots(), ElementsAre("loader?"));
}

TEST_P(AnySize, APassOnTheCandidateOrBetweenRulesItOut) {
  for (const char* passing : {"loader", "above"}) {
    World w = world(passing == std::string{"loader"} ? connector
                                                     : fan("above", tables) + Edges{{"loader", "above"}});
    w.fail(tables);
    w.pass({passing}, 1min);
    EXPECT_THAT(w.roots(), SizeIs(40)) << passing;
  }
}

TEST_P(AnySize, PassesThatSayNothingOfFreshnessDoNot) {
  World w = world(connector);
  w.pass({"loader"}, -1h);
  w.pass({"loader"}, 1h, "nulls");
  w.pass({"loader"}, 1h, "technical_error");
  w.fail(tables);
  EXPECT_THAT(w.roots(), ElementsAre("loader?"));
}

TEST_P(AnySize, HalfOfTheKnownChecksMustFail) {
  for (const Duration passed : {Duration{-1h}, Duration{1h}}) {
    for (const int stale : {15, 25}) {
      World w = world(connector);
      w.pass(last(tables, 40 - stale), passed);
      w.fail(first(tables, stale));
      EXPECT_THAT(w.roots(), SizeIs(stale == 15 ? 15 : 1));
    }
  }
}

TEST_P(AnySize, PassingVolumeChecksCountAgainstIt) {
  World w = world(connector);
  w.fail(first(tables, 4), 0h, "volume");
  w.pass(last(tables, 36), 1h, "volume");
  EXPECT_THAT(w.roots(), SizeIs(4));
}

TEST(Inference, OnlyStalenessThatBeganTogetherCounts) {
  World slow{fan("loader", first(tables, 4))};
  for (int n = 0; n < 4; ++n) slow.fail({tables[n]}, n * 7h);
  EXPECT_THAT(slow.roots(), SizeIs(4));

  World nulls{connector};
  nulls.fail(tables, 0h, "nulls");
  EXPECT_THAT(nulls.roots(), SizeIs(40));
}

TEST(Inference, ItKeepsToTheRulesAndTheDepthLimit) {
  World forbidden{connector};
  forbidden.db.policy.rules = Rules{"balanced", {{"freshness", "volume", Reach::none, false, "user"}}};
  forbidden.fail(tables, 0h, "volume");
  EXPECT_THAT(forbidden.roots(), SizeIs(40));

  Edges deep = fan("loader", numbered("s", 40));
  for (int n = 0; n < 40; ++n) deep.push_back({"s" + std::to_string(n), tables[n]});
  for (const std::uint32_t depth : {1U, 2U}) {
    World w{deep};
    w.db.policy.max_depth = depth;
    w.fail(tables);
    EXPECT_THAT(w.roots(), SizeIs(depth == 1 ? 40 : 1));
  }
}

TEST(Inference, AWiderCauseReplacesAnEarlyOneInTheSameIncident) {
  World w{fan("loader", last(tables, 30)) + Edges{{"loader", "schema"}} + fan("schema", first(tables, 10))};
  w.fail(first(tables, 10));
  EXPECT_THAT(w.roots(), ElementsAre("schema?"));
  w.fail(last(tables, 30), 1min);
  EXPECT_THAT(w.roots(), ElementsAre("loader?"));
  EXPECT_EQ(w.db.tables.incidents.at(1).figures.alert_count, 40);
}

TEST(Inference, ARealFailureOfMostLeavesTheRestTheirOwnIncident) {
  World w{Edges{{"loader", "schema"}, {"loader", "x"}, {"loader", "y"}} + fan("schema", tables)};
  w.fail(tables);
  w.fail({"x", "y"});
  EXPECT_THAT(w.roots(), ElementsAre("loader?"));
  w.fail({"schema", "x"}, 1h, "technical_error");
  EXPECT_THAT(w.roots(), ElementsAre("schema", "x", "y"));
}

TEST(Inference, PassesDuringRecoveryDoNotUndoIt) {
  World w{connector};
  w.fail(first(tables, 30));
  w.settle();
  w.pass(last(tables, 39), 2h);
  EXPECT_THAT(w.settle(), IsEmpty());
  EXPECT_FALSE(w.db.tables.incidents.at(1).figures.recovering_since);
  w.pass({"t0", "loader"}, 3h);
  EXPECT_THAT(w.roots(), ElementsAre("loader?"));
  EXPECT_EQ(w.db.tables.incidents.at(1).figures.recovering_since, midnight + 3h);
}

TEST(Inference, AStragglerIsHandedOver) {
  World w{connector};
  w.fail(tables);
  w.settle();
  w.pass(last(tables, 39), 2h);
  w.fail({"t0"}, 27h);
  w.settle([](Connection& settler) { end_incidents(settler.state, settler.search, midnight + 27h); });
  EXPECT_THAT(w.roots(), ElementsAre("t0"));
}

TEST(Inference, ALateAlertThatExplainsNothingLeavesItStanding) {
  World w{connector + Edges{{"above", "loader"}}};
  w.fail(tables);
  w.settle();
  w.fail({"above"}, 72h);
  EXPECT_THAT(w.roots(), ElementsAre("above", "loader?"));
}

TEST(Inference, ADenseGraphAndALongChainAreSearchedInBoundedTime) {
  constexpr int width = 1000;
  constexpr int layers = 20;
  const Names assets = numbered("a", width * layers);
  Edges edges = connector;
  for (int n = width; n < width * layers; ++n) {
    for (const int step : {0, 7, 90})
      edges.push_back({assets[(n / width - 1) * width + (n + step) % width], assets[n]});
  }
  const Names chain = numbered("c", 20'000);
  for (std::size_t n = 0; n < chain.size(); ++n)
    edges.push_back({chain[n], n + 1 < chain.size() ? chain[n + 1] : "loader"});
  World w{edges};
  w.fail(last(assets, width));
  w.fail(tables);
  EXPECT_THAT(w.roots(), Contains("loader?"));
}

}  // namespace
}  // namespace simulation
