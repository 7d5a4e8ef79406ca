#include "advisor/questions.hpp"

#include <unordered_set>

#include "advisor/model.hpp"
#include "core/advisor/briefing.hpp"
#include "core/grouping/figures.hpp"
#include "incidents/live.hpp"
#include "incidents/lookup.hpp"
#include "pg/call.hpp"
#include "pg/sql.hpp"

namespace epicenter::advisor {
namespace {

constexpr std::size_t failures_in_description = 8;

// The only column of alerts that is read here is message: details never leaves the database.
void add_message(Failure& failure) {
  if (failure.alert_id == 0) return;
  failure.message =
      pg::query("SELECT left(message, 2000) FROM epicenter.alerts WHERE id = $1", {failure.alert_id})
          .value<std::optional<std::string>>()
          .value_or("");
}

std::unordered_set<std::int64_t> judged_under(const std::string& root_asset) {
  const auto ids = pg::query_once(R"(SELECT v.failure_id FROM epicenter_internal.model_verdict v
                                JOIN epicenter_internal.failure f ON f.id = v.failure_id
                                WHERE f.open AND v.root_asset = $1)",
                                  {root_asset})
                       .column<std::int64_t>();
  return {ids.begin(), ids.end()};
}

std::vector<Prompt> in_batches(const Incident& incident, std::vector<Member> members, std::size_t at_most) {
  for (Member& member : members) add_message(member.failure);
  std::vector<Prompt> prompts;
  for (std::span<const Member> rest{members}; !rest.empty() && prompts.size() < at_most;) {
    prompts.push_back(ask_for_verdicts(incident, rest));
    rest = rest.subspan(prompts.back().failure_ids.size());
  }
  return prompts;
}

Prompt description_prompt(std::int64_t incident_id, Incident incident, std::vector<Failure> failures) {
  for (Failure& failure : failures) add_message(failure);
  incident.owners = pg::query(R"(
      SELECT owner FROM (SELECT owner, true AS is_root FROM epicenter.incidents WHERE id = $1
                         UNION ALL SELECT owner, false FROM epicenter.incident_impact WHERE incident_id = $1) affected
      WHERE owner IS NOT NULL GROUP BY owner ORDER BY bool_or(is_root) DESC, count(*) DESC, owner)",
                              {incident_id})
                        .column<std::string>();
  return ask_for_description(incident, failures);
}

}  // namespace

Questions questions_about(std::int64_t incident_id, Purpose purpose, std::size_t at_most) {
  Questions questions{incident_id};
  std::optional<Incident> incident;
  std::vector<Member> members;
  std::vector<Failure> failures;
  incidents::with_live([&](incidents::Live& live) {
    const grouping::IncidentRef ref = live.state.find_incident(incident_id);
    if (ref == grouping::none || !live.state.incidents[ref].open) return;
    grouping::refresh_figures(live.state, ref);
    incident = outline(live.state, ref);
    if (purpose == Purpose::verdicts) {
      members = doubtful_members(live.state, live.search, ref, judged_under(incident->root.asset),
                                 at_most * max_members_in_prompt);
    } else {
      failures = telling_failures(live.state, ref, failures_in_description);
    }
  });
  if (!incident || incident->failing_assets == 0) return questions;

  add_message(incident->root);
  questions.root_failure_id = incident->root.id;
  questions.root_asset = incident->root.asset;
  questions.prompts = purpose == Purpose::verdicts
                          ? in_batches(*incident, std::move(members), at_most)
                          : std::vector{description_prompt(incident_id, *incident, std::move(failures))};
  return questions;
}

// It works before a model is set, so that an admin can decide whether to set one.
EPICENTER_FUNCTION(preview_model_calls)(pg::Call& call) {
  auto id = call.arg<std::int64_t>(0);
  incidents::with_live([&](incidents::Live& live) { id = incidents::surviving_id(&live.state, id); });
  const Model model = current_model().value_or(Model{.name = "(not set)"});
  pg::Rows rows{call};
  for (const Purpose purpose : {Purpose::verdicts, Purpose::description}) {
    if (!is_enabled(purpose)) continue;
    for (const Prompt& prompt : questions_about(id, purpose, max_verdict_calls).prompts) {
      rows.add(name_of(purpose), request_body(model.name, prompt, model.options));
    }
  }
}

}  // namespace epicenter::advisor
