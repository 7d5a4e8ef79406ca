#include "routing/job.hpp"

#include "core/messages/compose.hpp"
#include "core/routing/planner.hpp"
#include "lineage/cache.hpp"
#include "pg/call.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"
#include "routing/agenda.hpp"
#include "routing/digests.hpp"
#include "routing/history.hpp"
#include "routing/incident.hpp"
#include "routing/policy.hpp"

namespace epicenter::routing {
namespace {

// Each is a subtransaction, and past 64 of those every snapshot on the server gets slower.
constexpr int incidents_per_round = 50;
constexpr Duration retry_after_error = std::chrono::seconds{30};

// Planning costs in proportion to the members, so a large incident rests between repeats of its alerts.
Time rest_until(const Incident& incident) {
  const auto members = std::ssize(incident.failures);
  return members <= 100 ? Time::min() : pg::clock_time() + members * std::chrono::milliseconds{1};
}

std::int64_t plan_incident(std::int64_t id, const graph::Graph& graph, Policy& policy, Time now) {
  std::optional<Incident> incident;
  pg::with_snapshot([&] { incident = load_incident(id, graph, policy, now); });
  if (!incident || incident->id != id || incident->resolved_at) agenda::remove(id);
  if (!incident) return 0;

  const History history = load_history(incident->id);
  const Plan next = plan(*incident, history.messages, history.holds, policy, now);
  for (const Message& message : next.messages) {
    enqueue(message, messages::compose(*incident, message));
    if (message.purpose >= Purpose::notice) ++policy.routes.at(message.owner).told_today;
  }
  for (const Hold& hold : next.holds) store(incident->id, hold);
  agenda::plan_again_at(incident->id, next.next, rest_until(*incident));
  return std::ssize(next.messages);
}

struct Round {
  std::int64_t messages = 0;
  bool more = false;
};

Round plan_round(std::optional<Time> as_of) {
  if (!agenda::is_active()) return {};
  agenda::catch_up();
  const Time now = as_of.value_or(pg::clock_time());
  const auto graph = lineage::current_graph();
  Policy policy = load_policy(*graph, now);
  const std::vector<std::int64_t> due = agenda::due(now, incidents_per_round);
  Round round{send_digests(policy, now), std::ssize(due) == incidents_per_round};
  for (const std::int64_t id : due) {
    // One incident that cannot be planned must not hold up the others.
    if (const auto problem = pg::attempt([&] { round.messages += plan_incident(id, *graph, policy, now); })) {
      pg::warning("could not plan the messages of incident " + std::to_string(id) + ": " + problem->message);
      agenda::plan_again_at(id, now + retry_after_error, Time::min(), problem->message);
    }
  }
  return round;
}

void run(pg::Transactions& transactions) {
  Round round;
  do {
    transactions.run([&] { round = plan_round(std::nullopt); });
  } while (round.more && !transactions.turn_is_over());
}

}  // namespace

const pg::Job route_job{"routing", agenda::next_due, run};

EPICENTER_FUNCTION(route)(pg::Call& call) {
  std::int64_t messages = 0;
  for (Round round{0, true}; round.more; messages += round.messages) round = plan_round(call.arg<Time>(0));
  call.returns(messages);
}

}  // namespace epicenter::routing
