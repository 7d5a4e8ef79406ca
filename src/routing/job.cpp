#include "routing/job.hpp"

#include <algorithm>
#include <span>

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
#include "routing/plans.hpp"
#include "routing/policy.hpp"

namespace epicenter::routing {
namespace {

// Each is a subtransaction, and past 64 of those every snapshot on the server gets slower.
constexpr std::size_t incidents_per_transaction = 50;
constexpr Duration retry_after_error = std::chrono::seconds{30};

// Planning costs in proportion to the members, so a large incident rests between repeats of its alerts.
Time rest_until(const Incident& incident) {
  const auto members = std::ssize(incident.failures);
  return members <= 100 ? Time::min() : pg::clock_time() + members * std::chrono::milliseconds{1};
}

void plan_incident(std::int64_t id, const graph::Graph& graph, Policy& policy, Time now) {
  std::optional<Incident> incident;
  pg::with_snapshot([&] { incident = load_incident(id, graph, policy, now); });
  if (!incident || incident->id != id || incident->resolved_at) agenda::remove(id);
  if (!incident) return;

  const History history = load_history(incident->id);
  const Plan next = plan(*incident, history.messages, history.holds, policy, now);
  for (const Message& message : next.messages) {
    enqueue(message, messages::compose(*incident, message));
    if (message.purpose >= Purpose::notice) ++policy.routes.at(message.owner).told_today;
  }
  for (const Hold& hold : next.holds) store(incident->id, hold);
  agenda::plan_again_at(incident->id, next.next, rest_until(*incident));
}

// Queues the digests that are due, and returns the incidents to plan.
std::vector<std::int64_t> find_due(std::optional<Time> as_of) {
  prefer_indexes();
  if (!agenda::is_active()) return {};
  agenda::catch_up();
  const Time now = as_of.value_or(pg::clock_time());
  send_digests(load_policy(*lineage::current_graph(), now), now);
  return agenda::due(now);
}

void plan_incidents(std::span<const std::int64_t> ids, std::optional<Time> as_of) {
  prefer_indexes();
  agenda::lock();
  const Time now = as_of.value_or(pg::clock_time());
  const auto graph = lineage::current_graph();
  Policy policy = load_policy(*graph, now);
  for (const std::int64_t id : ids) {
    // One incident that cannot be planned must not hold up the others.
    if (const auto problem = pg::attempt([&] { plan_incident(id, *graph, policy, now); })) {
      pg::warning("could not plan the messages of incident " + std::to_string(id) + ": " + problem->message);
      agenda::plan_again_at(id, now + retry_after_error, Time::min(), problem->message);
    }
  }
}

void run(pg::Transactions& transactions) {
  std::vector<std::int64_t> due;
  transactions.run([&] { due = find_due(std::nullopt); });
  for (std::span<const std::int64_t> rest = due; !rest.empty();) {
    const std::size_t count = std::min(rest.size(), incidents_per_transaction);
    transactions.run([&] { plan_incidents(rest.first(count), std::nullopt); });
    rest = rest.subspan(count);
    if (transactions.turn_is_over()) break;
  }
}

}  // namespace

const pg::Job route_job{"routing", agenda::next_due, run};

EPICENTER_FUNCTION(route)(pg::Call& call) {
  const auto as_of = call.arg<Time>(0);
  plan_incidents(find_due(as_of), as_of);
}

}  // namespace epicenter::routing
