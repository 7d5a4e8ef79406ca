// Seeded random histories, checked after every step against the brute-force oracle.
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <sstream>

#include "core/grouping/ending.hpp"
#include "core/grouping/overrides.hpp"
#include "grouping_oracle.hpp"
#include "grouping_simulation.hpp"

namespace {

using namespace simulation;
using std::chrono::hours;

struct Features {
  bool lineage_changes = false;
  bool races = false;
  bool endings = false;
  bool overrides = false;  // which the oracle knows nothing of
};

class Story {
 public:
  Story(unsigned seed, Features features) : random_(seed), features_(features) {
    world_.assets = 2 + pick(8);
    cyclic_ = pick(3) == 0;
    for (int i = pick(2 * world_.assets); i > 0; --i) add_edge();
    choose_settings();
    // Few kinds and a short span make failures meet; many and a long one keep them apart.
    std::shuffle(kinds_.begin(), kinds_.end(), random_);
    kinds_.resize(1 + pick(6));
    span_ = std::array{1, 20, 80, 400}[pick(4)];
    load_world();
  }

  void run() {
    for (int step = 0; step < (features_.overrides ? 30 : 14) && !testing::Test::HasFailure(); ++step) {
      const int choice = pick(10);
      if (choice == 0) {
        settle();
      } else if (choice == 1 && features_.lineage_changes) {
        change_world();
      } else if (choice < 4 && features_.endings) {
        end_something();
      } else if (choice < 6 && features_.overrides) {
        override_something();
      } else {
        insert();
      }
    }
    db_.commit_open_transactions();
    settle();
    check_nothing_is_lost();
  }

 private:
  int pick(int below) { return static_cast<int>(random_() % below); }
  const char* column() { return std::array{"x", "y"}[pick(2)]; }

  void add_edge() {
    oracle::Edge edge{pick(world_.assets), pick(world_.assets)};
    if (!cyclic_ && edge.from > edge.to) std::swap(edge.from, edge.to);
    if (pick(5) == 0) std::tie(edge.from_column, edge.to_column) = std::pair{column(), column()};
    world_.edges.push_back(edge);
  }

  void choose_settings() {
    world_.preset = std::array{"balanced", "balanced", "strict", "lineage"}[pick(4)];
    world_.max_depth = pick(3) == 0 ? std::optional{pick(3)} : std::nullopt;
    world_.promotion_window = pick(4) > 0 ? std::optional{24L} : std::nullopt;
    world_.recency_window = pick(4) > 0 ? std::optional{48L} : std::nullopt;
  }

  void load_world() {
    std::vector<graph::NamedEdge> edges;
    for (int i = 0; i < world_.assets; ++i) edges.push_back({std::to_string(i), std::to_string(i)});
    for (const oracle::Edge& edge : world_.edges) {
      edges.push_back({std::to_string(edge.from), std::to_string(edge.to), edge.from_column, edge.to_column});
    }
    db_.graph = std::make_shared<const graph::Graph>(graph::from_edges(edges));
    db_.policy = {.rules = Rules{world_.preset}, .recovery_grace = hours{24}, .flap_window = hours{1}};
    if (world_.max_depth) db_.policy.max_depth = *world_.max_depth;
    if (world_.promotion_window) db_.policy.promotion_window = hours{*world_.promotion_window};
    if (world_.recency_window) db_.policy.recency_window = hours{*world_.recency_window};
    db_.connections.clear();
  }

  void change_world() {
    if (pick(4) == 0) choose_settings();
    if (!world_.edges.empty() && pick(2) == 0) {
      world_.edges.erase(world_.edges.begin() + pick(static_cast<int>(world_.edges.size())));
    }
    if (pick(2) == 0) add_edge();
    load_world();
    unsettled_change_ = true;
    if (pick(2) == 0) settle();
  }

  alerts::Alert random_alert() {
    const std::string_view kind = kinds_[pick(static_cast<int>(kinds_.size()))];
    // A monitor of its own name reports several kinds.
    const bool own_name = !kind.empty() && pick(8) == 0;
    return {.moment = {Time{hours{pick(span_)}}, static_cast<std::int64_t>(log_.size() + 1)},
            .asset = std::string_view{"0123456789"}.substr(pick(world_.assets), 1),
            .monitor = own_name ? "job" : kind,
            .column = pick(2) == 0 && (kind == "nulls" || kind == "referential_integrity") ? column() : "",
            .kind = kind,
            .firing = pick(features_.endings && !features_.overrides ? 2 : 5) > 0};
  }

  void insert() {
    std::vector<alerts::Alert> batch;
    for (int size = std::array{1, 1, 2, 7}[pick(4)]; size > 0; --size) {
      batch.push_back(log_.emplace_back(random_alert()));
    }
    if (features_.races) {
      if (pick(3) == 0) db_.commit_open_transactions();
      db_.insert(pick(3), batch, pick(2) == 0);
      return;
    }
    const int writer = pick(3);
    const oracle::Grouping before = observe(db_.connect(writer).state);
    db_.insert(writer, batch, true);
    if (unsettled_change_) return;
    // The writer's own view, and one made by replaying its draft.
    for (const int reader : {writer, 3}) check(db_.connect(reader).state);
    if (batch.size() == 1 && !features_.overrides) check_one_arrival(before, db_.connect(writer).state);
  }

  void settle() {
    db_.settle(pick(3), [](Connection& /*settler*/) {});
    unsettled_change_ = false;
    check(db_.connect(0).state);
  }

  void end_something() {
    db_.settle(pick(3), [&](Connection& settler) {
      State& state = settler.state;
      if (pick(3) > 0) {
        end_incidents(state, settler.search, Time{hours{span_ + pick(30)}});
        return;
      }
      for (IncidentRef incident = 0; incident < state.incidents.size(); ++incident) {
        if (!state.incidents[incident].open || pick(3) > 0) continue;
        resolve(state, incident, Time{hours{span_}}, "fixed");
        resolved_by_hand_ = true;
      }
    });
    unsettled_change_ = false;
    check(db_.connect(0).state);
    if (features_.overrides) check_sweeps_come_to_rest();
  }

  void check_sweeps_come_to_rest() {
    const auto sweep = [&](Connection& settler) { end_incidents(settler.state, settler.search, Time{}); };
    for (int i = 0; i < 3; ++i) db_.settle(0, sweep);
    db_.settle(0, [&](Connection& settler) {
      sweep(settler);
      EXPECT_TRUE(settler.state.notes.empty() && settler.state.journal.failures.empty())
          << "an idle sweep moved something" << picture(observe(settler.state));
    });
  }

  void override_something() {
    db_.settle(pick(3), [&](Connection& settler) {
      State& state = settler.state;
      if (state.failures.empty()) return;
      const auto any = [&] { return state.failures[pick(static_cast<int>(state.failures.size()))]; };
      const Failure one = any();
      const Failure other = any();
      if (!one.open || !other.open) return;
      std::vector<FailureRef> moved = state.incidents[one.incident].members;
      const std::int64_t target = state.incidents[other.incident].id;
      if (one.incident != other.incident) {
        // The person has thought again about these.
        const std::int64_t loser = state.incidents[one.incident].id;
        std::erase_if(splits_, [&](const auto& split) {
          const std::int64_t part = lasting(state, split.first);
          return part == loser || (part == target && lasting(state, split.second) == loser);
        });
        merge_by_hand(state, one.incident, other.incident);
      } else if (state.failures[state.incidents[one.incident].root].site != one.site) {
        std::erase_if(moved, [&](FailureRef member) { return state.failures[member].site != one.site; });
        split_by_hand(state, moved, ++db_.last_incident);
        splits_.emplace_back(db_.last_incident, target);
      } else {
        return;
      }
      for (const FailureRef member : moved) {
        put_in_[state.failures[member].id] = state.incidents[state.failures[member].incident].id;
      }
    });
    unsettled_change_ = false;
    check(db_.connect(0).state);
  }

  // The id that an incident goes by now, or 0 once it is resolved.
  std::int64_t lasting(const State& state, std::int64_t id) const {
    while (state.find_incident(id) == none && db_.tables.incidents.at(id).merged_into) {
      id = *db_.tables.incidents.at(id).merged_into;
    }
    const IncidentRef incident = state.surviving(state.find_incident(id));
    return incident != none && state.incidents[incident].open ? state.incidents[incident].id : 0;
  }

  void check_overrides_last(const State& state, const oracle::Grouping& grouping) const {
    for (const oracle::Failure& failure : grouping.failures) {
      const auto put = put_in_.find(failure.id);
      if (put == put_in_.end() || lasting(state, put->second) == 0) continue;
      EXPECT_EQ(failure.incident, lasting(state, put->second)) << failure.id << picture(grouping);
    }
    for (const auto& [part, whole] : splits_) {
      EXPECT_TRUE(lasting(state, part) == 0 || lasting(state, part) != lasting(state, whole))
          << part << " rejoined " << whole << picture(grouping);
    }
  }

  oracle::Grouping observe(const State& state) const {
    const auto in_hours = [](Time time) {
      return std::chrono::floor<hours>(time).time_since_epoch().count();
    };
    std::vector<oracle::Failure> open;
    for (FailureRef ref = 0; ref < state.failures.size(); ++ref) {
      const Failure& f = state.failures[ref];
      if (!f.open) continue;
      const Incident* incident = f.incident != none ? &state.incidents[f.incident] : nullptr;
      open.push_back({f.id, std::stoi(f.asset), f.monitor, f.column, f.kind, in_hours(f.first_seen),
                      in_hours(f.last_fired.at), incident != nullptr && incident->open ? incident->id : 0,
                      f.is_root, incident != nullptr && incident->root == ref});
    }
    return {world_, open};
  }

  void check(const State& state) const {
    const oracle::Grouping grouping = observe(state);
    if (features_.overrides) {
      check_overrides_last(state, grouping);
    } else {
      EXPECT_EQ(grouping.violation(), "") << picture(grouping);
    }
    for (const oracle::Failure& failure : grouping.failures) {
      EXPECT_NE(failure.incident, 0) << picture(grouping);
      EXPECT_TRUE(failure.in_root_group || !failure.is_the_root) << picture(grouping);
    }
    for (const Incident& incident : state.incidents) {
      EXPECT_FALSE(incident.open && incident.members.empty())
          << incident.id << " is empty" << picture(grouping);
    }
  }

  std::string picture(const oracle::Grouping& grouping) const {
    std::ostringstream text;
    text << '\n' << world_.preset << ", depth " << world_.max_depth.value_or(-1) << ',';
    for (const oracle::Edge& e : world_.edges)
      text << ' ' << e.from << e.from_column << '>' << e.to << e.to_column;
    for (const oracle::Failure& f : grouping.failures) {
      text << "\nfailure " << f.id << " on " << f.asset << f.column << ' ' << f.monitor << '/' << f.kind
           << ", hours " << f.first_seen << '-' << f.last_seen << ", incident " << f.incident
           << (f.in_root_group ? " group" : "") << (f.is_the_root ? " root" : "");
    }
    for (const auto& [id, draft] : db_.drafts) text << "\ndraft " << testing::PrintToString(draft.decisions);
    return text.str();
  }

  // I3: a new symptom joins its nearest explainer, and the others stay while a chain reaches them.
  void check_one_arrival(const oracle::Grouping& before, const State& state) const {
    const oracle::Grouping after = observe(state);
    const auto successor = [&](long id) {
      return state.incidents[state.surviving(state.find_incident(id))].id;
    };
    for (std::size_t f = 0; f < after.failures.size(); ++f) {
      const oracle::Failure& failure = after.failures[f];
      if (f < before.failures.size()) {
        const long former = successor(before.failures[f].incident);
        if (before.failures[f].is_the_root) {
          EXPECT_EQ(failure.incident, former) << "an incident follows its root";
        } else if (failure.incident != former && !failure.in_root_group && !cyclic_) {
          EXPECT_FALSE(after.reached_inside(former, f)) << "failure " << failure.id << " moved for no reason";
        }
      } else if (!failure.in_root_group && open_incidents(before) == open_incidents(after)) {
        EXPECT_EQ(after.nearest_incident(f), failure.incident);
      }
    }
  }

  static std::set<long> open_incidents(const oracle::Grouping& grouping) {
    std::set<long> ids;
    for (const oracle::Failure& failure : grouping.failures) ids.insert(failure.incident);
    return ids;
  }

  // I4, and the order of events.
  void check_nothing_is_lost() {
    using CheckName = std::tuple<std::string_view, std::string_view, std::string_view>;
    std::map<CheckName, std::int64_t> fired;
    std::map<CheckName, std::tuple<Time, std::int64_t, bool>> latest;
    for (const alerts::Alert& alert : log_) {
      const CheckName name{alert.asset, alert.monitor, alert.column};
      fired[name] += alert.firing ? 1 : 0;
      const auto entry = latest.try_emplace(name, Time::min(), 0, false).first;
      entry->second = std::max(entry->second, {alert.moment.at, alert.moment.alert_id, alert.firing});
    }
    std::map<CheckName, int> firing;
    std::int64_t counted = 0;
    for (const auto& [id, row] : db_.tables.failures) {
      const auto& [failure, incident] = row;
      fired[{failure.asset, failure.monitor, failure.column}] -= failure.occurrences;
      firing[{failure.asset, failure.monitor, failure.column}] += failure.firing ? 1 : 0;
      counted += failure.occurrences;
      EXPECT_EQ(failure.open, !db_.tables.incidents.at(incident).resolved_at);
      EXPECT_TRUE(failure.open || !failure.firing);
    }
    for (const auto& [name, uncounted] : fired) EXPECT_EQ(uncounted, 0);
    for (const auto& [name, event] : latest) {
      if (!resolved_by_hand_ || !std::get<2>(event)) {
        EXPECT_EQ(firing[name], std::get<2>(event) ? 1 : 0);
      }
    }
    for (const auto& [id, incident] : db_.tables.incidents) counted -= incident.figures.alert_count;
    EXPECT_EQ(counted, 0);
    EXPECT_EQ(db_.tables.incidents.size(), db_.last_incident) << "every id that a writer saw must last";
  }

  std::mt19937 random_;
  Features features_;
  oracle::World world_;
  bool cyclic_ = false;
  int span_ = 1;
  std::vector<std::string> kinds_{
      "freshness", "volume",   "duplicates", "schema_change",        "nulls", "nulls",
      "custom",    "homemade", "",           "referential_integrity"};
  Database db_;
  std::vector<alerts::Alert> log_;
  std::map<std::int64_t, std::int64_t> put_in_;  // the incident that a person put a failure in
  std::vector<std::pair<std::int64_t, std::int64_t>> splits_;
  bool unsettled_change_ = false;
  bool resolved_by_hand_ = false;
};

void tell_stories(Features features) {
  const char* wanted = std::getenv("EPICENTER_STORIES");
  const unsigned stories = wanted != nullptr ? std::stoul(wanted) : features.overrides ? 400 : 1000;
  for (unsigned seed = 0; seed < stories && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Story{seed, features}.run();
  }
}

TEST(GroupingProperty, HoldsAfterEveryInsert) { tell_stories({}); }
TEST(GroupingProperty, HoldsWhenLineageAndSettingsChange) { tell_stories({.lineage_changes = true}); }
TEST(GroupingProperty, HoldsThroughSweepsAndResolves) {
  tell_stories({.lineage_changes = true, .endings = true});
}
TEST(GroupingProperty, IsRestoredAfterRaces) {
  tell_stories({.lineage_changes = true, .races = true, .endings = true});
}
TEST(GroupingProperty, KeepsMergesAndSplits) {
  tell_stories({.lineage_changes = true, .endings = true, .overrides = true});
}
TEST(GroupingProperty, KeepsMergesAndSplitsThroughRaces) {
  tell_stories({.lineage_changes = true, .races = true, .endings = true, .overrides = true});
}

TEST(GroupingOracle, NoticesWrongGroupings) {
  const oracle::World chain{.assets = 2, .edges = {{0, 1}}};
  const auto violation = [&](long child_incident, bool child_is_root) {
    return oracle::Grouping{chain,
                            {{1, 0, "", "", "", 0, 0, 1, true, true},
                             {2, 1, "", "", "", 0, 0, child_incident, child_is_root, child_is_root}}}
        .violation();
  };
  EXPECT_EQ(violation(1, false), "");
  EXPECT_NE(violation(2, true), "");
  EXPECT_NE(violation(2, false), "");
}

}  // namespace
