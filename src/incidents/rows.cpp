#include "incidents/rows.hpp"

#include "core/grouping/figures.hpp"
#include "pg/sql.hpp"
#include "pg/table.hpp"

namespace epicenter::incidents {
namespace {

using grouping::Check;
using grouping::Failure;
using grouping::Incident;
using grouping::none;
using grouping::State;
using pg::or_null;

// Reads a row's columns in order. NULL text is empty.
class Columns {
 public:
  explicit Columns(const pg::Row& row) : row_(row) {}

  template <typename... Targets>
  void read(Targets&... targets) {
    (read_one(targets), ...);
  }

 private:
  template <typename Target>
  void read_one(Target& target) {
    target = row_.get<Target>(next_++);
  }
  void read_one(std::string& text) { text = row_[next_++].text(); }
  void read_one(alerts::Severity& severity) { severity = alerts::parse_severity(row_[next_++].text()); }

  const pg::Row& row_;
  int next_ = 0;
};

Incident read_incident(const pg::Row& row) {
  Incident i{.storage = {.stored = true}};
  grouping::Figures& f = i.figures;
  std::string_view status;
  Columns{row}.read(i.id, status, f.root_failure_id, f.root_asset, f.root_kind, f.root_inferred, i.evidence,
                    f.severity, f.title, f.description, i.assignee, f.alert_count, f.failing_assets,
                    f.downstream_count, f.impact_score, i.opened_at, f.last_alert_at, i.acknowledged_at,
                    i.snoozed_until, f.recovering_since, i.resolved_at, i.resolution, i.merged_into,
                    i.split_from);
  return i;
}

void write_incident(const Incident& i, pg::RowSink& rows) {
  const grouping::Figures& f = i.figures;
  rows.add(i.id, grouping::status_of(i), f.root_failure_id, f.root_asset, or_null(f.root_kind),
           f.root_inferred, or_null(f.root_inferred ? std::string_view{i.evidence} : ""),
           alerts::severity_name(f.severity), f.title, f.description, or_null(i.assignee), f.alert_count,
           f.failing_assets, f.downstream_count, f.impact_score, i.opened_at, f.last_alert_at,
           i.acknowledged_at, i.snoozed_until, f.recovering_since, i.resolved_at, or_null(i.resolution),
           i.merged_into, i.split_from);
}

Failure read_failure(const pg::Row& row, std::int64_t& incident_id) {
  Failure f{.storage = {.stored = true}};
  Columns{row}.read(f.id, incident_id, f.open, f.asset, f.placed, f.reported_as, f.monitor, f.column, f.kind,
                    f.severity, f.firing, f.is_root, f.hops, f.first_seen, f.last_fired.at,
                    f.last_fired.alert_id, f.occurrences, f.cleared_at, f.expires_at, f.joined_at, f.pinned,
                    f.inferred, f.inference_refused);
  return f;
}

void write_failure(const Failure& f, std::int64_t incident_id, pg::RowSink& rows) {
  rows.add(f.id, incident_id, f.open, f.asset, f.placed, f.reported_as, or_null(f.monitor), or_null(f.column),
           or_null(f.kind), alerts::severity_name(f.severity), f.firing, f.is_root, f.hops, f.first_seen,
           f.last_fired.at, f.last_fired.alert_id, f.occurrences, f.cleared_at, f.expires_at, f.joined_at,
           f.pinned, f.inferred, f.inference_refused);
}

Check read_check(const pg::Row& row) {
  Check c{.storage = {.stored = true}};
  std::optional<Time> passed_at;
  std::optional<std::int64_t> passed_alert_id;
  Columns{row}.read(c.id, c.asset, c.placed, c.monitor, c.column, c.kind, passed_at, passed_alert_id,
                    c.last_failure_id, c.resolved_at, c.auto_resolved, c.known_error_until);
  if (passed_at) c.passed = {*passed_at, passed_alert_id.value_or(0)};
  return c;
}

void write_check(const Check& c, pg::RowSink& rows) {
  rows.add(c.id, c.asset, c.placed, or_null(c.monitor), or_null(c.column), or_null(c.kind),
           c.passed ? std::optional{c.passed->at} : std::nullopt,
           c.passed ? std::optional{c.passed->alert_id} : std::nullopt, c.last_failure_id, c.resolved_at,
           c.auto_resolved, c.known_error_until);
}

}  // namespace

void load_open(State& state) {
  pg::Table{"incident"}.scan_index("incident_open",
                                   [&](const pg::Row& row) { state.add_incident(read_incident(row)); });
  pg::Table{"failure"}.scan_index("failure_open", [&](const pg::Row& row) {
    std::int64_t incident_id = 0;
    const grouping::FailureRef failure = state.add_failure(read_failure(row, incident_id));
    const grouping::IncidentRef incident = state.find_incident(incident_id);
    if (incident == none) return;
    state.attach(failure, incident);
    if (state.incidents[incident].figures.root_failure_id == state.failures[failure].id) {
      state.incidents[incident].root = failure;
    }
  });
  pg::Table{"check_state"}.scan_index("check_state_known_error", [&](const pg::Row& row) {
    state.load_checks(state.site_of(row[1].text()));
  });
}

std::optional<Incident> stored_incident(std::int64_t id) {
  std::optional<Incident> incident;
  pg::Table{"incident"}.lookup("incident_pkey", id,
                               [&](const pg::Row& row) { incident = read_incident(row); });
  return incident;
}

std::vector<Check> StoredHistory::checks_on(std::string_view site_name) {
  std::vector<Check> checks;
  pg::Table{"check_state"}.lookup("check_state_asset", site_name,
                                  [&](const pg::Row& row) { checks.push_back(read_check(row)); });
  return checks;
}

std::optional<std::pair<Failure, Incident>> StoredHistory::closed_failure(std::int64_t id) {
  std::optional<Failure> failure;
  std::int64_t incident_id = 0;
  pg::Table{"failure"}.lookup("failure_pkey", id,
                              [&](const pg::Row& row) { failure = read_failure(row, incident_id); });
  if (!failure || failure->open) return std::nullopt;
  auto incident = stored_incident(incident_id);
  if (!incident) return std::nullopt;
  return std::pair{std::move(*failure), std::move(*incident)};
}

bool StoredHistory::has_alerts(const Failure& failure) {
  return pg::query(R"(SELECT EXISTS (SELECT FROM epicenter_internal.alert_link l
                                     WHERE l.failure_id = $1
                                       AND EXISTS (SELECT FROM epicenter.alerts a WHERE a.id = ANY (l.alert_ids) OFFSET 0)))",
                   {failure.id})
      .value<bool>();
}

void changed_incidents(const State& state, SinkFor sink) {
  for (const Incident& incident : state.incidents) {
    if (incident.storage.changed && incident.id != 0) write_incident(incident, sink(incident.storage));
  }
}

void changed_failures(const State& state, SinkFor sink) {
  for (const Failure& failure : state.failures) {
    if (!failure.storage.changed || failure.incident == none) continue;
    write_failure(failure, state.incidents[failure.incident].id, sink(failure.storage));
  }
}

void changed_checks(const State& state, SinkFor sink) {
  for (const auto& [key, check] : state.checks) {
    if (check.storage.changed) write_check(check, sink(check.storage));
  }
}

void new_activity(const State& state, pg::RowSink& rows, FunctionRef<std::optional<std::int64_t>()> next_id) {
  const auto write = [&](const std::vector<grouping::Note>& notes) {
    for (const grouping::Note& note : notes) {
      // An incident that never got an id lives on in its survivor.
      const grouping::IncidentRef incident =
          state.incidents[note.incident].id != 0 ? note.incident : state.surviving(note.incident);
      rows.add(next_id(), state.incidents[incident].id, note.at, note.actor, note.action,
               or_null(note.detail));
    }
  };
  write(state.notes);
  write(grouping::notes_on_figures(state));
}

void new_links(const State& state, FunctionRef<void(const Failure&)> visit) {
  for (const Failure& failure : state.failures) {
    if (!failure.new_alerts.empty() && failure.incident != none) visit(failure);
  }
}

}  // namespace epicenter::incidents
