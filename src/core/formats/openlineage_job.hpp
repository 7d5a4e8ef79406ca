// An OpenLineage job: its runs, put together from events that come one at a time and in any order.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/formats/openlineage_event.hpp"
#include "core/graph/declaration.hpp"

namespace epicenter::formats {

struct JobRun {
  std::string id;
  std::int64_t arrival = 0;  // orders the runs that began at one moment
  std::string parent;
  Time began{};
  std::optional<Time> completed;
  std::optional<Time> failed;
  bool declaration = false;  // it stands for a job or dataset event
  std::string error;
  Facts facts;

  bool operator==(const JobRun&) const = default;
};

struct RowCount {
  std::string dataset;
  double rows = 0;
  Time at{};
  bool written = false;  // by one run, and so not the table's size
};

// The table that is stored at each path.
using Locations = std::map<std::string, std::string>;

class LineageJob {
 public:
  LineageJob(std::string name, const std::vector<JobRun>& runs);

  void add(const LineageEvent& event);
  // Has outcomes() look at a stored run again.
  void revisit(const std::string& run) { touched_.push_back(run); }

  // Its latest complete run's lineage, and that of the latest run since. A run that is still going or has
  // failed may not have named everything, so it removes nothing that a complete one declared.
  graph::Declaration lineage(const Locations& locations) const;

  // What the runs of the added events have come to. `explained` holds runs with a child that failed.
  std::vector<Finding> outcomes(const Locations& locations, const std::set<std::string>& explained,
                                const Ledger& ledger) const;
  std::vector<RowCount> row_counts() const;

  // Forgets the runs that no later event will need.
  void trim();

  const std::map<std::string, JobRun>& runs() const { return runs_; }

 private:
  std::vector<const JobRun*> newest_first() const;
  std::vector<const JobRun*> current() const;
  std::vector<const JobRun*> touched() const;

  std::string name_;
  std::map<std::string, JobRun> runs_;
  std::vector<std::string> touched_;  // runs of the added events, in order
  std::vector<RowCount> rows_held_;
  std::int64_t arrivals_ = 0;
};

// The name under which we know a dataset.
const std::string& located(const Locations& locations, const std::string& dataset);

}  // namespace epicenter::formats
