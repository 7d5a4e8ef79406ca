// A target's checks, and the alerts that a run raises and clears for them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/alerts/alert.hpp"
#include "observers/target.hpp"

namespace epicenter::observers {

struct Report {
  std::optional<alerts::Severity> severity;  // none for a pass
  std::string message;
  // What it rests on, where that applies and may be shown.
  std::optional<Time> measured_at;
  std::string metric;
  std::optional<double> confidence;
  std::optional<double> value;
  std::optional<double> expected;
  std::optional<double> low;
  std::optional<double> high;
  std::optional<std::string> former_type;
};

class Checks {
 public:
  struct State {
    bool firing = false;
    std::string asset;
    std::optional<std::string> former_type;
    Time reported_at;
  };

  explicit Checks(const Target& target);

  // What a check last reported, or null if it never has. A null rule is the run itself.
  const State* find(const StoredRule* rule, const std::string& column) const;
  std::vector<std::string> firing_columns(const StoredRule& rule) const;

  // A pass is news only the first time and after a failure, unless `repeat_pass`.
  void report(const StoredRule* rule, const std::string& column, const Report& report,
              bool repeat_pass = false);

  // Inserts the alerts, in one statement.
  void send();

 private:
  struct Alert {
    const StoredRule* rule;
    std::string asset;
    std::string column;
    Report report;
  };

  const Target& target_;
  std::map<std::pair<int, std::string>, State> states_;
  std::vector<Alert> alerts_;
};

}  // namespace epicenter::observers
