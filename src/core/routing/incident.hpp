// An incident's settled state, as far as messages are concerned.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"
#include "core/routing/vocabulary.hpp"

namespace epicenter::routing {

struct Failure {
  std::string asset;
  std::string asset_key;  // as Policy::windows is keyed
  std::string owner;
  std::string monitor;
  std::string column;
  std::string kind;
  std::string message;  // raw alert text, which can quote rows
  Severity severity = Severity::warning;
  bool firing = true;
  bool is_root = false;
  bool inferred = false;
  Time joined_at{};                   // or fired again, or got worse
  std::optional<Time> cooldown_ends;  // set when an earlier incident has reported this check lately
};

// Borrows from the graph or from a Failure.
struct AffectedAsset {
  std::string_view name;
  std::string_view key;
  bool failing = false;
};

struct Incident {
  std::int64_t id = 0;
  std::string status = "open";
  Severity severity = Severity::warning;
  std::string title;
  std::string model_description;  // empty unless a language model wrote one
  std::string root_asset;
  std::string root_kind;
  bool root_inferred = false;
  std::string evidence;  // for an inferred root
  std::string root_owner;
  std::string assignee;
  std::int64_t failing_assets = 0;
  std::int64_t downstream_count = 0;
  Time opened_at{};
  std::optional<Time> snoozed_until;  // unset after a merge, or a new root or assignee
  std::optional<Time> recovering_since;
  std::optional<Time> resolved_at;
  std::string resolution;

  // Places in the activity log.
  std::int64_t last_activity = 0;
  std::int64_t acknowledgement = 0;  // 0 when it is not acknowledged
  std::string acknowledged_by;
  bool changed_since_acknowledged = false;  // in severity, root or assignee

  std::vector<Failure> failures;  // the root group first, then nearest first
  // The blast radius and the members by owner, failing assets first.
  std::map<std::string_view, std::vector<AffectedAsset>> affected;

  const std::string& owner() const { return assignee.empty() ? root_owner : assignee; }
};

}  // namespace epicenter::routing
