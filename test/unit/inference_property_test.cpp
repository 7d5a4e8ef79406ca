// Seeded stories of alerts, passes, lineage changes and people's actions, checked after every settling.
#include <gtest/gtest.h>

#include <random>

#include "core/grouping/ending.hpp"
#include "core/grouping/overrides.hpp"
#include "inference_world.hpp"

namespace simulation {
namespace {

constexpr int size = 24;
const Names assets = numbered("a", size);

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int below(std::size_t limit) { return static_cast<int>(engine_() % limit); }
  bool one_in(int times) { return below(times) == 0; }

  // Mostly a forest with a few wide fans, and now and then a cycle. Padding makes coincidence unlikely.
  Edges lineage() {
    Edges edges = fan("elsewhere", numbered("e", one_in(2) ? 0 : 150));
    for (int n = 1; n < size; ++n) {
      edges.push_back({assets[below(1 + n / 3)], assets[n]});
      if (one_in(3)) edges.push_back({assets[below(one_in(8) ? size : n)], assets[n]});
    }
    return edges;
  }

  // Part of a blast radius.
  Names outage(const graph::Graph& graph) {
    Names names{assets[below(size)]};
    if (const auto origin = graph.find(assets[below(size / 3)])) {
      for (const auto& reached : graph.walk(*origin, graph::Direction::downstream)) {
        if (!one_in(3)) names.emplace_back(graph.name(reached.asset));
      }
    }
    return names;
  }

 private:
  std::mt19937 engine_;
};

// Returns how many suspected causes there are.
int check_invariants(World& world) {
  const State& state = world.db.connect(0).state;
  int causes = 0;
  for (const Incident& incident : state.incidents) {
    EXPECT_NE(incident.root, none) << "incident " << incident.id;
  }
  for (const Failure& cause : state.failures) {
    if (!cause.inferred) continue;
    ++causes;
    const Incident& incident = state.incidents[cause.incident];
    EXPECT_EQ(state.failures[incident.root].id, cause.id);
    EXPECT_FALSE(incident.evidence.empty());
    std::set<Site> below;
    bool firing = false;
    for (const FailureRef ref : incident.members) {
      const Failure& member = state.failures[ref];
      if (member.inferred || member.pinned) continue;
      if (!state.graph().path(cause.site, member.site).empty()) below.insert(member.site);
      firing = firing || member.firing;
    }
    EXPECT_GE(below.size(), 2U);
    EXPECT_TRUE(firing || !cause.firing);
  }
  return causes;
}

void act(Dice& dice, Connection& settler, std::int64_t& last_incident, Time now) {
  State& state = settler.state;
  std::vector<IncidentRef> open;
  for (IncidentRef ref = 0; ref < state.incidents.size(); ++ref) {
    if (state.incidents[ref].open) open.push_back(ref);
  }
  if (open.empty()) return;
  const IncidentRef one = open[dice.below(open.size())];
  const IncidentRef other = open[dice.below(open.size())];
  const Incident& incident = state.incidents[one];
  const FailureRef member = incident.members[dice.below(incident.members.size())];
  const int choice = dice.below(6);
  if (choice == 0 && state.failures[incident.root].inferred) inference::refuse_cause(state, one);
  if (choice == 1 && one != other) merge_by_hand(state, one, other);
  if (choice == 2 && member != incident.root) split_by_hand(state, std::vector{member}, ++last_incident);
  if (choice == 3) resolve(state, one, now, "fixed");
  if (choice > 3) end_incidents(state, settler.search, now);
}

TEST(InferenceProperty, CausesStayGroundedAndComeToRest) {
  int causes = 0;
  for (unsigned seed = 0; seed < 600 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice{seed};
    World world{dice.lineage()};
    if (dice.one_in(4)) world.db.policy.max_depth = 1 + dice.below(3);
    Duration now{};
    for (int step = 0; step < 12 && !HasFailure(); ++step) {
      now += dice.one_in(6) ? 20h : 10min;
      const char* kind = dice.one_in(8) ? "technical_error" : dice.one_in(4) ? "volume" : "freshness";
      world.report(dice.outage(*world.db.graph), !dice.one_in(3), now, kind);
      if (dice.one_in(10)) world.set_lineage(dice.lineage());
      world.settle([&](Connection& settler) {
        if (dice.one_in(3)) act(dice, settler, world.db.last_incident, midnight + now);
      });
      causes += check_invariants(world);
      EXPECT_EQ(world.settle(), Names{}) << "step " << step;
    }
  }
  EXPECT_GT(causes, 500);
}

TEST(InferenceProperty, TurningItOffLeavesTheRootsThatGroupingAloneGives) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Dice dice{seed};
    const Edges edges = dice.lineage();
    World inferring{edges};
    World plain{edges};
    plain.enabled = false;
    for (int step = 0; step < 4; ++step) {
      const Names stale = dice.outage(*plain.db.graph);
      for (World* world : {&inferring, &plain}) {
        world->fail(stale, step * 1h);
        world->settle();
      }
    }
    inferring.enabled = false;
    ASSERT_EQ(inferring.roots(), plain.roots()) << seed;
  }
}

TEST(InferenceProperty, BatchingSeldomChangesTheResult) {
  constexpr int stories = 300;
  int differing = 0;
  for (unsigned seed = 0; seed < stories; ++seed) {
    Dice dice{seed};
    const Edges edges = dice.lineage();
    World at_once{edges};
    World trickled{edges};
    for (const std::string& asset : dice.outage(*at_once.db.graph)) {
      at_once.fail({asset});
      trickled.fail({asset});
      trickled.settle();
    }
    differing += at_once.roots() != trickled.roots() ? 1 : 0;
  }
  EXPECT_LE(differing, stories / 50);
}

}  // namespace
}  // namespace simulation
