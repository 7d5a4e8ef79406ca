// Failures, incidents and checks, as the grouping code holds them.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/alerts/alert.hpp"
#include "core/grouping/rules.hpp"

namespace epicenter::grouping {

// Where a failure is: an asset's id in the graph, or a higher number for a name that is not in it.
using Site = std::uint32_t;

// Positions in a State.
using FailureRef = std::uint32_t;
using IncidentRef = std::uint32_t;
inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

// How a record stands to its row in the settled tables.
struct Storage {
  bool stored = false;
  bool changed = false;
};

struct Failure {
  std::int64_t id = 0;      // its first alert's
  std::string asset;        // the full name, or the tidied name if lineage does not know it
  std::string reported_as;  // the latest firing alert's spelling, resolved again when lineage changes
  std::string monitor;
  std::string column;
  std::string kind;
  alerts::Severity severity = alerts::Severity::warning;
  bool open = true;  // its incident is not resolved
  bool firing = false;
  bool is_root = false;            // in its incident's root group
  bool pinned = false;             // a person put it where it is
  bool inferred = false;           // a suspected cause with no alert, and not a member
  bool inference_refused = false;  // a person withdrew a suspected cause above it
  bool placed = false;             // its asset is in lineage
  std::optional<std::uint32_t> hops;
  Time first_seen;
  alerts::Moment last_fired;
  std::int64_t occurrences = 0;
  std::optional<Time> cleared_at;
  std::optional<Time> expires_at;
  Time joined_at;

  // Set by State.
  IncidentRef incident = none;
  std::uint32_t position = 0;  // among its incident's members
  bool undecided = false;      // regroup() is working on it
  bool in_journal = false;
  Site site = 0;
  KindId kind_id = 0;
  std::string column_key;
  std::vector<std::int64_t> new_alerts;  // linked since the last settling
  Storage storage;
};

// The order that picks a root: earliest, then by asset, monitor and column.
inline bool earlier(const Failure& a, const Failure& b) {
  return std::tie(a.first_seen, a.asset, a.monitor, a.column, a.id) <
         std::tie(b.first_seen, b.asset, b.monitor, b.column, b.id);
}

// What follows from an incident's members and the graph. refresh_figures() keeps it true.
struct Figures {
  std::int64_t root_failure_id = 0;
  std::string root_asset;
  std::string root_kind;
  bool root_inferred = false;
  alerts::Severity severity = alerts::Severity::info;
  std::string title;
  std::string description;
  std::int64_t alert_count = 0;
  std::int32_t failing_assets = 0;
  std::int32_t downstream_count = 0;
  std::int32_t impact_score = 0;
  std::optional<Time> last_alert_at;
  std::optional<Time> recovering_since;  // when the whole root group had cleared

  bool operator==(const Figures&) const = default;
};

struct Incident {
  std::int64_t id = 0;  // 0 until its first commit
  Figures figures;
  std::string evidence;  // for an inferred root
  std::string assignee;
  Time opened_at;
  std::optional<Time> acknowledged_at;
  std::optional<Time> snoozed_until;
  std::optional<Time> resolved_at;
  std::string resolution;
  std::optional<std::int64_t> merged_into;
  std::optional<std::int64_t> split_from;

  // Set by State.
  bool open = true;
  FailureRef root = none;
  IncidentRef survivor = none;
  std::vector<FailureRef> members;
  bool figures_stale = false;
  std::optional<Figures> settled_figures;  // once they have changed
  Storage storage;
};

// What outlives a check's failures.
struct Check {
  std::int64_t id = 0;
  std::string asset;  // State::site_name()
  bool placed = false;
  std::string monitor;
  std::string column;
  std::string kind;
  std::optional<alerts::Moment> passed;
  std::optional<std::int64_t> last_failure_id;  // its latest failure in a resolved incident
  std::optional<Time> resolved_at;
  bool auto_resolved = false;
  std::optional<Time> known_error_until;
  Storage storage;
};

// A line of an incident's activity log.
struct Note {
  IncidentRef incident = none;
  Time at;
  std::string actor;
  std::string action;
  std::string detail;
};

inline constexpr const char* system_actor = "system";
inline constexpr const char* auto_resolution = "auto";
inline constexpr const char* handover_resolution = "handed_over";
inline constexpr const char* known_error_resolution = "known_error";

}  // namespace epicenter::grouping
