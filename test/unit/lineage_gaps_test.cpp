#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "core/inference/missing_edges.hpp"
#include "core/inference/nearest_names.hpp"
#include "core/inference/reach.hpp"

namespace epicenter::inference {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(NearestNames, FindsTyposPrefixesAndOtherSchemas) {
  std::vector<graph::NamedEdge> edges{{"prod.raw.orders", "prod.staging.stg_customers"},
                                      {"prod.marts.größe", "prod.marts.orders"}};
  for (int n = 0; n < 5000; ++n)
    edges.push_back({"prod.raw.table_" + std::to_string(n), "prod.marts.revenue"});
  const graph::Graph graph = graph::from_edges(edges);
  const NearestNames nearest{graph};
  const auto best = [&](std::string_view name) {
    const auto found = nearest.to(name, 1);
    return found.empty() ? "" : graph.name(found.front());
  };
  EXPECT_EQ(best("revnue"), "prod.marts.revenue");
  EXPECT_EQ(best("Customers"), "prod.staging.stg_customers");
  EXPECT_EQ(best("dev.raw.orders_v2"), "prod.raw.orders");
  EXPECT_EQ(best("dev.marts.ordres"), "prod.marts.orders");
  EXPECT_EQ(best("GRÖSSEN"), "prod.marts.größe");
  EXPECT_EQ(best("tabel_4321"), "prod.raw.table_4321");
  for (const char* unlike : {"prod.marts.inventory", "x", ".", ""}) EXPECT_EQ(best(unlike), "");
}

TEST(Reach, IsTheBlastRadiusUpToTheLimit) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 dice{seed};
    std::vector<graph::NamedEdge> edges(35);
    for (auto& edge : edges) edge = {std::to_string(dice() % 30), std::to_string(dice() % 30)};
    const graph::Graph graph = graph::from_edges(edges);
    const std::vector<std::uint32_t> reach = reach_of_assets(graph, 8);
    for (graph::AssetId asset = 0; asset < graph.size(); ++asset) {
      ASSERT_EQ(reach[asset],
                std::min<std::size_t>(8, graph.walk(asset, graph::Direction::downstream).size()))
          << seed;
    }
  }
}

class MissingEdges : public testing::Test {
 protected:
  void fail(const char* asset, int first_day, int days, Duration at = 0h, std::uint32_t hops = 0,
            const char* kind = "freshness") {
    for (int day = first_day; day < first_day + days; ++day) {
      onsets_.push_back({graph_.resolve(asset), rules_.id_of(kind), Time{day * 24h + at}, hops == 0, hops});
    }
  }

  std::vector<std::string> suggested() const {
    std::vector<std::string> edges;
    for (const MissingEdge& edge : find_missing_edges(graph_, rules_, onsets_)) {
      edges.push_back(std::string{graph_.name(edge.upstream)} + ">" +
                      std::string{graph_.name(edge.downstream)});
    }
    return edges;
  }

 private:
  graph::Graph graph_ =
      graph::from_edges({{"top", "mid"}, {"mid", "low"}, {"mid", "twin"}, {"x", "x"}, {"y", "y"}});
  grouping::Rules rules_;
  std::vector<Onset> onsets_;
};

TEST_F(MissingEdges, TheEarlierOfTwoIsUpstreamAfterThreeTimes) {
  fail("y", 0, 2);
  fail("x", 0, 2, 10min);
  EXPECT_THAT(suggested(), IsEmpty());
  fail("y", 2, 1);
  fail("x", 2, 1, 10min);
  EXPECT_THAT(suggested(), ElementsAre("y>x"));
}

TEST_F(MissingEdges, TheOneThatAlsoFailsAloneIsDownstream) {
  fail("y", 0, 4);
  fail("x", 0, 6);
  EXPECT_THAT(suggested(), ElementsAre("y>x"));
}

TEST_F(MissingEdges, TheInputIsFoundInsideTheOtherIncident) {
  fail("top", 0, 4);
  fail("mid", 0, 4, 1min, 1);
  fail("low", 0, 4, 2min, 2);
  fail("x", 0, 4, 2min);
  EXPECT_THAT(suggested(), ElementsAre("top>x"));
  fail("mid", 4, 3);
  fail("low", 4, 3, 1min, 1);
  fail("x", 4, 3, 1min);
  EXPECT_THAT(suggested(), ElementsAre("mid>x"));
}

TEST_F(MissingEdges, AnAssetCanLackTwoInputs) {
  fail("top", 0, 4);
  fail("y", 4, 5);
  fail("x", 0, 9, 5min);
  EXPECT_THAT(suggested(), ElementsAre("y>x", "top>x"));
}

TEST_F(MissingEdges, NotWhenHoursApart) {
  fail("x", 0, 9);
  fail("y", 0, 9, 5h);
  EXPECT_THAT(suggested(), IsEmpty());
}

TEST_F(MissingEdges, NotWhenNoRuleWouldGroupThem) {
  fail("x", 0, 9);
  fail("y", 0, 9, 1min, 0, "format");
  EXPECT_THAT(suggested(), IsEmpty());
}

TEST_F(MissingEdges, NotForChecksThatFailEveryNight) {
  fail("x", 0, 90);
  fail("y", 0, 90, 1min);
  fail("top", 10, 4, 2min);
  EXPECT_THAT(suggested(), IsEmpty());
}

TEST_F(MissingEdges, NotForReadersOfOneUnwatchedAsset) {
  fail("low", 0, 9);
  fail("twin", 0, 9, 1min);
  EXPECT_THAT(suggested(), IsEmpty());
}

TEST_F(MissingEdges, NotOnceTheEdgeIsThere) {
  fail("mid", 0, 9);
  fail("twin", 0, 9, 1min, 1);
  fail("low", 0, 9, 2min);
  EXPECT_THAT(suggested(), IsEmpty());
}

}  // namespace
}  // namespace epicenter::inference
