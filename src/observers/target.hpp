// One asset of one observer, with its rules: the unit that is run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/time.hpp"
#include "core/detectors/rule.hpp"

namespace epicenter::observers {

struct StoredRule {
  int id = 0;
  std::string monitor;
  detectors::Rule rule;
};

struct Target {
  int id = 0;
  std::string observer;
  std::string owner;
  Duration every{};
  double row_budget = 0;
  Duration timeout{};
  std::string time_zone;
  std::vector<StoredRule> rules;

  std::string asset;
  std::string schema;  // both empty for a table that lives elsewhere
  std::string table;
  int failures = 0;
  std::optional<std::int64_t> fingerprint;
  std::optional<Time> changed_at;

  std::string alert_name;          // what lineage calls it, or else `asset`
  std::vector<std::string> names;  // every spelling that means it alone
  std::vector<std::string> keys;   // their keys

  bool profiled() const { return !table.empty(); }
  bool has(detectors::Kind kind) const;
  std::string time_column() const;
};

// The caller holds the target's lock. Nothing if it has gone.
std::optional<Target> load_target(int id);

// Throws an Error if the options, a JSON object, are not valid for the kind.
detectors::Rule read_rule(detectors::Kind kind, std::string_view options);

}  // namespace epicenter::observers
