// Bringing a rule's series up to date with their measurements.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "observers/checks.hpp"

namespace epicenter::observers {

struct SeriesNews {
  std::string column;
  std::optional<Report> before;  // its finding before this run, unless it was learning
  // Findings on measurements that are new, oldest first, leaving out any made while learning. For a series
  // judged for the first time, only the last: the rest is history.
  std::vector<Report> findings;
  bool learning = false;
};

// Every series of the rule. The cost depends on the measurements that are new, not on those before them.
// After a profile at `profiled_at`, a series that it did not measure no longer counts.
std::vector<SeriesNews> advance_series(const Target& target, const StoredRule& rule,
                                       std::optional<Time> profiled_at);

}  // namespace epicenter::observers
