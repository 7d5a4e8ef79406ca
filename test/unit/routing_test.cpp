// Who hears what, a row of the table in docs/reference/routing.md at a time.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "core/routing/weekdays.hpp"
#include "routing_world.hpp"

namespace epicenter::routing {
namespace {

struct Routing : testing::Test, World {};
const Lines nothing;
const Lines page_a{"page root_cause a-pager"};

TEST_F(Routing, PagesTheRootsOwnerAndTellsEveryOtherOwnerOnce) {
  policy.summary_to = "all";
  for (const char* asset : {"a1", "a2", "b1", "b2"}) fail(asset);
  healthy = {"c1", "x1"};
  EXPECT_EQ(tick(), (Lines{"notice affected b-chat", "notice affected c-chat", "page root_cause a-pager",
                           "summary summary all"}));
  EXPECT_EQ(tick(1h), nothing);
}

TEST_F(Routing, WaitsForGroupWaitAndSaysNothingOfWhatClearedBefore) {
  policy.group_wait = 30s;
  fail("a1");
  EXPECT_EQ(tick(29s), nothing);
  EXPECT_EQ(next, incident.opened_at + 30s);
  clear_all();
  EXPECT_EQ(tick(1s), nothing);
  incident.failures[0].firing = true;
  EXPECT_EQ(tick(1s), page_a);
}

TEST_F(Routing, WaitsForUnsettledAlertsButNotForEver) {
  policy.group_wait = 30s;
  fail("a1");
  policy.unsettled_since = now + 10s;
  EXPECT_EQ(tick(30s), nothing);
  EXPECT_EQ(next, now + 1s);
  EXPECT_EQ(tick(settling_patience), page_a);
}

TEST_F(Routing, DoesNotWaitForAlertsThatCameAfterGroupWait) {
  fail("a1");
  policy.unsettled_since = now + 1s;
  EXPECT_EQ(tick(2s), page_a);
}

TEST_F(Routing, FallsBackForARootButNotForTheAffected) {
  route("*", "all");
  fail("x1");
  fail("y1");
  EXPECT_EQ(tick(), Lines{"page root_cause all"});
  EXPECT_EQ(latest[0].owners, Lines{"*"});
}

TEST_F(Routing, BelowPageAtItIsANoticeToNotifyToOrElsePageTo) {
  fail("a1", Severity::warning);
  World other = *this;
  EXPECT_EQ(tick(), Lines{"notice root_cause a-chat"});
  other.route("a", "a-pager");
  EXPECT_EQ(other.tick(), Lines{"notice root_cause a-pager"});
}

TEST_F(Routing, ADestinationGetsOneMessageTheMostUrgent) {
  policy.summary_to = "all";
  for (const char* owner : {"a", "b", "c"}) route(owner, "all");
  for (const char* asset : {"a1", "b1", "c1"}) fail(asset);
  EXPECT_EQ(tick(), Lines{"page root_cause all"});
  EXPECT_EQ(tick(1min), nothing);
  resolve();
  EXPECT_EQ(tick(), Lines{"resolved resolved all"});
}

TEST_F(Routing, OnlyANewOwnerHearsOfMoreMembers) {
  fail("a1");
  fail("b1");
  tick();
  for (const char* asset : {"a2", "b2", "c1"}) fail(asset);
  EXPECT_EQ(tick(1min), Lines{"notice affected c-chat"});
}

TEST_F(Routing, EditsAtALimitedRateAndOnlyWhenSomethingChanged) {
  policy.edit_interval = 1min;
  route("a", "bot");
  fail("a1");
  tick();
  fail("a2");
  EXPECT_EQ(tick(10s), nothing);
  EXPECT_EQ(next, now + 50s);
  fail("a3");
  EXPECT_EQ(tick(50s), Lines{"update changed bot"});
  EXPECT_EQ(tick(1h), nothing);
  EXPECT_EQ(next, Time::max());
}

TEST_F(Routing, PagesWhenSeverityReachesPageAtEvenIfAcknowledged) {
  fail("a1", Severity::warning);
  tick();
  acknowledge();
  set_severity(0, Severity::critical);
  EXPECT_EQ(tick(), (Lines{"page root_cause a-pager", "update acknowledged a-chat"}));
  EXPECT_EQ(tick(), nothing) << "the old acknowledgement must not silence the new pager alert";
  set_severity(0, Severity::warning);
  EXPECT_EQ(tick(), nothing);
  set_severity(0, Severity::critical);
  EXPECT_EQ(tick(), nothing);
  acknowledge();
  EXPECT_EQ(tick(), (Lines{"update acknowledged a-chat", "update acknowledged a-pager"}));
}

TEST_F(Routing, ALateFailurePagesItsOwnOwnerAtMostOnceADay) {
  fail("a1");
  healthy = {"b9"};
  tick();
  acknowledge();
  tick(23h);
  fail("b1");
  EXPECT_EQ(tick(2h), nothing);
  fail("b2");
  EXPECT_EQ(tick(), Lines{"page late_failure b-pager"});
  now += 1h;
  fail("b3");
  EXPECT_EQ(tick(), nothing);
  now += 24h;
  fail("b4");
  EXPECT_EQ(tick(), Lines{"page late_failure b-pager"});
}

TEST_F(Routing, AChronicWarningDoesNotSwallowTonightsOutage) {
  fail("a1", Severity::warning);
  tick();
  now += 72h;
  fail("b1");
  incident.changed_since_acknowledged = true;
  EXPECT_EQ(tick(), (Lines{"page late_failure b-pager", "page root_cause a-pager"}));
}

TEST_F(Routing, AFailureThatJoinsWhileRecoveringPagesAndTheNextWaitsADay) {
  fail("a1");
  fail("b1");
  tick();
  incident.failures[0].firing = false;
  incident.recovering_since = now += 1h;
  now += 1min;
  fail("b2");
  EXPECT_EQ(tick(), Lines{"page late_failure b-pager"});
  now += 1min;
  fail("b3");
  fail("c1", Severity::warning);
  EXPECT_EQ(tick(), Lines{"notice late_failure c-chat"});
  EXPECT_EQ(held(), Lines{"page b already_handled held"});
  EXPECT_EQ(tick(next - now), Lines{"page late_failure b-pager"});
}

TEST_F(Routing, ALateFailureWaitsForGroupWaitToo) {
  policy.group_wait = 30s;
  fail("a1");
  tick(30s);
  now += 25h;
  fail("b1");
  EXPECT_EQ(tick(), nothing);
  EXPECT_EQ(tick(next - now), Lines{"page late_failure b-pager"});
}

TEST_F(Routing, PromotionPagesTheNewOwnerClosesTheOldAlertAndTellsTheOldOwner) {
  fail("b1");
  tick();
  acknowledge();
  tick();
  promote("a1");
  EXPECT_EQ(tick(1min),
            (Lines{"notice affected b-chat", "page root_cause a-pager", "update reassigned b-pager"}));
  resolve();
  EXPECT_EQ(tick(), (Lines{"resolved resolved a-pager", "resolved resolved b-chat"}));
}

TEST_F(Routing, PromotionWithinOneRoutePagesNobodyAgain) {
  fail("a2");
  tick();
  promote("a1");
  EXPECT_EQ(tick(1min), nothing);
}

TEST_F(Routing, PromotionToARootWithNoRouteLeavesThePagerAlertOpen) {
  fail("b1");
  tick();
  promote("x1");
  EXPECT_EQ(tick(1min), nothing);
}

TEST_F(Routing, PromotionToAMutedRootLeavesThePagerAlertOpenUntilTheMuteEnds) {
  silence(Reason::mute, "a1", 1h);
  fail("b1");
  tick();
  promote("a1");
  EXPECT_EQ(tick(1min), nothing);
  EXPECT_EQ(tick(1h),
            (Lines{"notice affected b-chat", "page root_cause a-pager", "update reassigned b-pager"}));
}

TEST_F(Routing, OwnersWhoShareAChannelGetOneMessageOnPromotion) {
  route("a", "all");
  route("b", "all");
  fail("b1");
  tick();
  promote("a1");
  EXPECT_EQ(tick(1min), Lines{"page root_cause all"});
  incident.assignee = "b";
  EXPECT_EQ(tick(1min), Lines{"page root_cause all"});
}

TEST_F(Routing, AnAssigneeWithNoRouteLeavesTheOwnerResponsible) {
  route("*", "all");
  fail("a1");
  tick();
  incident.assignee = "someone";
  EXPECT_EQ(tick(), nothing);
}

TEST_F(Routing, AMergeClosesTheLosersAlertAndPagesTheSurvivorsOwner) {
  fail("b1");
  tick();
  merge_into(2);
  promote("a1");
  EXPECT_EQ(tick(1min),
            (Lines{"notice affected b-chat", "page root_cause a-pager", "update merged b-pager"}));
}

TEST_F(Routing, AMergeUnderOneOwnerKeepsOneAlertAndPagesNobodyAgain) {
  fail("a1");
  tick();
  for (const std::int64_t other : {7, 8}) {
    history.push_back(history.front());
    history.back().id = history.back().incident = 100 + other;
  }
  merge_into(2);
  EXPECT_EQ(tick(), (Lines{"update merged a-pager", "update merged a-pager"}));
  resolve();
  EXPECT_EQ(tick(), Lines{"resolved resolved a-pager"});
}

TEST_F(Routing, AChatHearsOfManyMergesInOneMessage) {
  route("b", "b-chat");
  fail("b1");
  tick();
  history.push_back(history.front());
  history.back().id = history.back().incident = 100;
  merge_into(2);
  promote("a1");
  EXPECT_EQ(tick(), (Lines{"page root_cause a-pager", "update merged b-chat"}));
  resolve();
  EXPECT_EQ(tick(), (Lines{"resolved resolved a-pager", "resolved resolved b-chat"}));
}

TEST_F(Routing, ResolvedGoesToWhoeverWasToldAndNobodyElse) {
  policy.routes["c"].hours_open_at = now + 8h;
  for (const char* asset : {"a1", "b1", "c1"}) fail(asset);
  tick();
  history.back().progress = Progress::failed;
  resolve();
  EXPECT_EQ(tick(1h), Lines{"resolved resolved a-pager"});
  EXPECT_EQ(held(), Lines{"notice c outside_operating_hours cleared"});
}

TEST_F(Routing, ANewRouteGetsThePageOnlyIfTheOldOneIsBroken) {
  fail("a1");
  tick();
  route("a", "all");
  EXPECT_EQ(tick(), nothing);
  history[0].progress = Progress::retrying;
  EXPECT_EQ(tick(), Lines{"page root_cause all"});
}

TEST_F(Routing, AMuteAfterThePageDoesNotHoldTheResolveOrPageAnyoneElse) {
  fail("a1");
  fail("b1");
  tick();
  now += 5min;
  silence(Reason::mute, "a1", 24h);
  EXPECT_EQ(tick(), nothing);
  clear_all();
  resolve();
  EXPECT_EQ(tick(5min), (Lines{"resolved resolved a-pager", "resolved resolved b-chat"}));
}

TEST_F(Routing, ABlackoutHoldsThePageUntilItEnds) {
  silence(Reason::blackout, "", 30min);
  fail("a1");
  EXPECT_EQ(tick(), nothing);
  World clears = *this;
  EXPECT_EQ(tick(next - now), page_a);
  EXPECT_EQ(held(), Lines{"page a blackout sent"});
  clears.clear_all();
  EXPECT_EQ(clears.tick(30min), nothing);
  EXPECT_EQ(clears.held(), Lines{"page a blackout cleared"});
}

TEST_F(Routing, WindowsCoverOnlyTheirOwnAssetMonitorAndKinds) {
  silence(Reason::blackout, "", 1h, {}, {"volume"});
  silence(Reason::mute, "a1", 1h, "row_count");
  silence(Reason::mute, "a2", 1h);
  fail("a1");
  EXPECT_EQ(tick(), page_a);
}

TEST_F(Routing, AMutedRootDoesNotSilenceItsMembers) {
  silence(Reason::mute, "a1", 1h);
  for (const char* asset : {"a1", "b1", "c1"}) fail(asset);
  EXPECT_EQ(tick(), (Lines{"notice affected c-chat", "page root_silenced b-pager"}));
  EXPECT_EQ(held(), Lines{"page a mute held"});
  EXPECT_EQ(tick(1h), page_a);
}

TEST_F(Routing, BehindAMutedRootTheNextOwnerIsPagedOnceTheFirstHasNothingLeft) {
  silence(Reason::mute, "a1", 24h);
  for (const char* asset : {"a1", "b1", "c1"}) fail(asset);
  tick();
  incident.failures[1].firing = false;
  EXPECT_EQ(tick(1min), Lines{"page root_silenced c-pager"});
  incident.failures[1].firing = true;
  EXPECT_EQ(tick(1min), nothing);
}

TEST_F(Routing, AMutedRootsOwnerHearsOfTheirUnmutedMember) {
  silence(Reason::mute, "a1", 1h);
  fail("a1");
  fail("a2");
  EXPECT_EQ(tick(), page_a);
  EXPECT_EQ(tick(1h), nothing);
}

TEST_F(Routing, AMutedMemberDoesNotRaiseTheSeverityOrTellItsOwner) {
  silence(Reason::mute, "b1", 1h);
  fail("a1", Severity::warning);
  fail("b1");
  EXPECT_EQ(tick(), Lines{"notice root_cause a-chat"});
  EXPECT_EQ(held(), (Lines{"page a mute held", "notice b mute held"}));
  EXPECT_EQ(tick(1h), (Lines{"notice affected b-chat", "page root_cause a-pager"}));
}

TEST_F(Routing, ACooldownHoldsEverythingUntilANewCheckFails) {
  fail("a1").cooldown_ends = now + 1h;
  fail("b1").cooldown_ends = now + 1h;
  EXPECT_EQ(tick(), nothing);
  EXPECT_EQ(held(), (Lines{"page a cooldown held", "notice b cooldown held"}));
  fail("c1");
  EXPECT_EQ(tick(1min), Lines{"page root_silenced c-pager"});
}

TEST_F(Routing, AnAcknowledgementHoldsThePageButNotOtherOwnersNotices) {
  fail("a1");
  fail("b1");
  acknowledge();
  EXPECT_EQ(tick(), Lines{"notice affected b-chat"});
  promote("a0");
  EXPECT_EQ(tick(), nothing);
  EXPECT_EQ(held(), Lines{"page a already_handled held"});
}

TEST_F(Routing, ASnoozeHoldsAllButAnotherOwnersLateFailure) {
  fail("a1", Severity::warning);
  tick();
  incident.snoozed_until = now + 72h;
  now += 30h;
  fail("b1");
  EXPECT_EQ(tick(), Lines{"page late_failure b-pager"});
  EXPECT_EQ(tick(next - now), page_a);
}

TEST_F(Routing, OnlyACriticalPagePassesTheDailyLimit) {
  policy.daily_limit = 0;
  policy.routes["a"].page_at = Severity::warning;
  fail("a1", Severity::warning);
  fail("b1", Severity::warning);
  EXPECT_EQ(tick(), nothing);
  set_severity(0, Severity::critical);
  EXPECT_EQ(tick(), page_a);
  EXPECT_EQ(held(), (Lines{"page a daily_limit sent", "notice b daily_limit held"}));
  policy.daily_limit.reset();
  EXPECT_EQ(tick(), nothing) << "it waits for the digest";
  holds.back().outcome = Outcome::digest;
  EXPECT_EQ(tick(), nothing) << "the digest has said it";
}

void disturb(World& w, std::mt19937& random) {
  const auto pick = [&](std::size_t count) { return random() % count; };
  const std::string asset = std::string{"abcx"[pick(4)]} + std::to_string(pick(1000));
  const auto severity = static_cast<Severity>(pick(3));
  const std::size_t member = pick(w.incident.failures.size());
  Failure& failure = w.incident.failures[member];
  switch (pick(12)) {
    case 0:
      w.fail(asset, severity);
      break;
    case 1:
      w.promote(asset, severity);
      break;
    case 2:
      w.merge_into(w.incident.id + 1);
      break;
    case 3:
      w.acknowledge();
      break;
    case 4:
      w.set_severity(member, severity);
      break;
    case 5:
      failure.firing = !failure.firing;
      break;
    case 6:
      w.silence(Reason::mute, failure.asset, 2h);
      break;
    case 7:
      w.silence(Reason::blackout, "", 1h);
      break;
    case 8:
      w.incident.snoozed_until = w.now + 3h;
      break;
    case 9:
      w.policy.routes["b"].hours_open_at = w.now + 5h;
      break;
    case 10:
      w.incident.recovering_since = w.now;
      break;
    default:
      w.now += 25h;
  }
}

// Whatever happens: nothing is said twice, nothing is hidden without a record, and all that was opened is
// closed once.
TEST(RoutingProperties, HoldForRandomHistories) {
  int pager_alerts = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random{seed};
    World w;
    const Lines places{"a-pager", "b-pager", "a-chat", "all", "bot"};
    for (const char* owner : {"a", "b", "c", "*"}) w.route(owner, places[random() % 5], places[random() % 5]);
    w.policy.summary_to = places[random() % 5];
    w.fail("a1");
    for (int step = 0; step < 14; ++step) {
      disturb(w, random);
      w.tick(10min);
      std::set<std::string> started;
      for (const Message& m : w.latest)
        ASSERT_TRUE(!starts_thread(m.event) || started.insert(m.destination).second);
      ASSERT_GT(w.next, w.now);
      const Lines holds = w.held();
      for (const std::string& again : w.tick()) ASSERT_EQ(again, "update changed bot");
      ASSERT_EQ(w.held(), holds);

      if (w.incident.severity != Severity::critical) continue;
      const std::string lead = w.incident.root_owner == "x" ? "*" : w.incident.root_owner;
      const auto is_page_for_lead = [&](const Message& m) {
        return m.purpose == Purpose::page && m.lead == lead && m.tells(lead);
      };
      const auto is_held_for_lead = [&](const Hold& h) {
        return h.purpose == Purpose::page && h.owner == lead && h.outcome == Outcome::held;
      };
      ASSERT_TRUE(std::ranges::any_of(w.history, is_page_for_lead) ||
                  std::ranges::any_of(w.holds, is_held_for_lead));
    }
    w.resolve();
    w.tick();
    std::map<std::int64_t, int> closings;
    std::set<std::string> told, resolved;
    for (const Message& m : w.history) {
      if (m.service != Service::pagerduty) {
        if (starts_thread(m.event)) told.insert(m.destination);
        if (m.event == Event::resolved) resolved.insert(m.destination);
      } else if (starts_thread(m.event)) {
        closings[m.id] = 0;
      } else if (m.event != Event::acknowledged) {
        ++closings.at(m.about.at(0));
      }
    }
    ASSERT_EQ(told, resolved);
    for (const auto& [alert, times] : closings) ASSERT_EQ(times, 1) << alert;
    for (const Hold& hold : w.holds) ASSERT_NE(hold.outcome, Outcome::held);
    pager_alerts += static_cast<int>(closings.size());
  }
  EXPECT_GT(pager_alerts, 1000);
}

TEST(Weekdays, AreReadAsPeopleWriteThem) {
  using Days = std::vector<int>;
  for (const char* text :
       {"mon-fri", "Monday - Friday", "weekdays", "1-5", "{1,2,3,4,5}", "mon, tues,wed,thur,fri"}) {
    EXPECT_EQ(parse_weekdays(text), (Days{1, 2, 3, 4, 5})) << text;
  }
  EXPECT_EQ(parse_weekdays("fri-mon"), (Days{1, 5, 6, 7}));
  EXPECT_EQ(parse_weekdays("0,7,sun"), Days{7});
  for (const char* text : {"all", "0-6", "0-7"}) EXPECT_EQ(parse_weekdays(text).size(), 7U) << text;
  for (const char* text : {"", "{}", "8", "t", "mon,", "mon-", "funday", "-1"}) {
    EXPECT_THROW(parse_weekdays(text), Error) << text;
  }
}

}  // namespace
}  // namespace epicenter::routing
