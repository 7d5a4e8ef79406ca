#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/reports/scene.hpp"

namespace epicenter::reports {

// What a summary says besides the scene. Absent text is empty.
struct Facts {
  struct Quote {
    const grouping::Failure* failure;
    std::string message;
  };

  std::int64_t id = 0;
  std::int64_t asked_for = 0;  // another id if that incident was merged into this
  std::string status;
  std::string severity;
  std::string owner;
  std::string evidence;
  std::string model_description;
  std::string resolution;
  std::int64_t alert_count = 0;
  std::int64_t downstream_count = 0;
  int impact_score = 0;
  std::optional<Time> last_alert_at;
  std::optional<Time> acknowledged_at;
  std::string acknowledged_by;
  std::optional<Time> snoozed_until;
  std::optional<Time> resolved_at;
  std::string last_comment;
  std::string commented_by;
  std::string root_message;
  std::vector<Quote> latest;  // of other members, newest first
  Time now;
};

std::string summary(const Facts& facts, const Scene& scene);

}  // namespace epicenter::reports
