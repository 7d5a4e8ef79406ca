#include "core/graph/graph.hpp"

#include <gmock/gmock.h>

#include <random>

#include "core/base/cancel.hpp"

namespace epicenter::graph {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

std::vector<std::string> described(const Graph& graph, const std::vector<Reached>& reached) {
  std::vector<std::string> lines;
  lines.reserve(reached.size());
  for (const Reached& step : reached)
    lines.push_back(std::string{graph.name(step.asset)} + std::to_string(step.hops));
  return lines;
}

Graph chain(int length) {
  std::vector<NamedEdge> edges;
  for (int i = 1; i < length; ++i) edges.push_back({"n" + std::to_string(i - 1), "n" + std::to_string(i)});
  return from_edges(edges);
}

TEST(Graph, DropsDuplicatesAndSelfLoops) {
  const Graph graph = from_edges({{"a", "b"}, {"a", "a"}, {"a", "c"}, {"A", "B"}, {"a", "b", "x", "y"}});
  EXPECT_THAT(graph.children(0), ElementsAre(1, 2));
  EXPECT_THAT(graph.parents(1), ElementsAre(0));
  EXPECT_THAT(graph.parents(0), IsEmpty());
}

TEST(Graph, AnEmptyOneKnowsNothing) { EXPECT_THROW(Graph{}.resolve("a"), Error); }

TEST(Graph, WalksFromSeveralAssets) {
  const Graph graph = from_edges({{"a", "b"}, {"b", "c"}, {"c", "d"}, {"d", "a"}});
  EXPECT_THAT(described(graph, graph.walk(std::vector<AssetId>{0, 2}, Direction::downstream)),
              ElementsAre("b1", "d1"));
}

TEST(Graph, FollowsDeclaredColumnsAndElseTheSameName) {
  const Graph graph = from_edges({{"a", "b", "ID", "a_id"},
                                  {"a", "c", "total", "sum"},
                                  {"b", "d"},
                                  {"d", "e", "a_id", "key"},
                                  {"d", "f", "id", "id"}});
  EXPECT_THAT(described(graph, graph.walk_column(0, "id", Direction::downstream)),
              ElementsAre("b1", "d2", "e3"));
  EXPECT_THAT(described(graph, graph.walk_column(0, "id", Direction::downstream, 2)),
              ElementsAre("b1", "d2"));
  EXPECT_THAT(described(graph, graph.walk_column(graph.resolve("e"), "key", Direction::upstream)),
              ElementsAre("d1", "b2", "a3"));
  EXPECT_THAT(described(graph, graph.walk_column(1, "never_declared", Direction::downstream)),
              ElementsAre("d1"));
}

TEST(Graph, AColumnWalkCanPassThroughAnAssetTwice) {
  const Graph graph = from_edges({{"a", "b", "x", "y"}, {"b", "a", "y", "z"}, {"a", "c", "z", "z"}});
  EXPECT_THAT(described(graph, graph.walk_column(0, "x", Direction::downstream)), ElementsAre("b1", "c3"));
}

TEST(Graph, GivesTheSourcesOfAColumn) {
  const Graph graph = from_edges({{"a", "b", "x", "sum"}, {"a", "b", "Y", "sum"}, {"b", "c"}});
  const auto sources = [&](AssetId upstream, AssetId downstream, std::string_view column) {
    std::vector<std::string_view> columns;
    graph.source_columns(upstream, downstream, column, columns);
    return columns;
  };
  EXPECT_THAT(sources(0, 1, "sum"), UnorderedElementsAre("x", "y"));
  EXPECT_THAT(sources(0, 1, "x"), IsEmpty());
  EXPECT_THAT(sources(1, 2, "other"), ElementsAre("other"));
}

TEST(Graph, ALongChainNeedsNoDeepStack) {
  const Graph graph = chain(100'000);
  EXPECT_EQ(graph.walk(0, Direction::downstream).back(), (Reached{99'999, 99'999}));
  EXPECT_EQ(graph.path(0, 99'999).size(), 100'000);
  EXPECT_EQ(graph.component(99'999), 99'999);
}

TEST(Graph, WalksCanBeCancelledAndRunAgain) {
  const Graph graph = chain(10'000);
  cancel_hook = [] { throw std::runtime_error{"cancelled"}; };
  EXPECT_THROW(graph.walk(0, Direction::downstream), std::runtime_error);
  EXPECT_THROW(graph.path(0, 9'999), std::runtime_error);
  cancel_hook = nullptr;
  EXPECT_EQ(graph.walk(0, Direction::downstream).size(), 9'999);
}

constexpr std::uint32_t far = 1000;
using Distances = std::vector<std::vector<std::uint32_t>>;

void floyd_warshall(Distances& hops) {
  for (std::size_t via = 0; via < hops.size(); ++via) {
    hops[via][via] = 0;
    for (auto& from : hops) {
      for (std::size_t to = 0; to < hops.size(); ++to)
        from[to] = std::min(from[to], from[via] + hops[via][to]);
    }
  }
}

void expect_walks(const Graph& graph, const Distances& hops, AssetId start, std::uint32_t depth) {
  for (const Direction direction : {Direction::downstream, Direction::upstream}) {
    std::vector<Reached> expected;
    for (AssetId other = 0; other < graph.size(); ++other) {
      const auto distance = direction == Direction::downstream ? hops[start][other] : hops[other][start];
      if (other != start && distance <= depth) expected.push_back({other, distance});
    }
    const std::vector<Reached> walked = graph.walk(start, direction, depth);
    EXPECT_TRUE(std::ranges::is_permutation(walked, expected));
    EXPECT_TRUE(std::ranges::is_sorted(walked, {}, &Reached::hops));
  }
}

void expect_path(const Graph& graph, const Distances& hops, AssetId from, AssetId to) {
  const std::vector<AssetId> path = graph.path(from, to);
  ASSERT_EQ(path.size(), hops[from][to] == far ? 0 : hops[from][to] + 1);
  if (path.empty()) return;
  for (std::size_t i = 1; i < path.size(); ++i) EXPECT_EQ(hops[path[i - 1]][path[i]], 1);
  EXPECT_EQ(std::pair(path.front(), path.back()), std::pair(from, to));
  EXPECT_LE(graph.component(from), graph.component(to));
  EXPECT_EQ(graph.component(from) == graph.component(to), hops[to][from] < far);
}

TEST(Graph, AgreesWithFloydWarshall) {
  std::mt19937 random{1};
  for (int round = 0; round < 300; ++round) {
    const AssetId size = 1 + random() % 12;
    Blueprint blueprint;
    Distances hops(size, std::vector<std::uint32_t>(size, far));
    for (AssetId asset = 0; asset < size; ++asset) blueprint.add_asset(std::to_string(asset));
    for (auto edges = random() % 24; edges > 0; --edges) {
      const AssetId from = random() % size;
      const AssetId to = random() % size;
      blueprint.add_edge(from, to);
      hops[from][to] = 1;
    }
    floyd_warshall(hops);
    const Graph graph{std::move(blueprint)};
    for (AssetId from = 0; from < size; ++from) {
      expect_walks(graph, hops, from, random() % 6);
      for (AssetId to = 0; to < size; ++to) expect_path(graph, hops, from, to);
    }
  }
}

}  // namespace
}  // namespace epicenter::graph
