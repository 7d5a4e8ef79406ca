// Between the core's records and the rows of the settled tables.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/function_ref.hpp"
#include "core/grouping/state.hpp"
#include "pg/value.hpp"

namespace epicenter::incidents {

// Adds the settled open incidents, their failures, and the known errors.
void load_open(grouping::State& state);

std::optional<grouping::Incident> stored_incident(std::int64_t id);

class StoredHistory : public grouping::History {
 public:
  std::vector<grouping::Check> checks_on(std::string_view site_name) override;
  std::optional<std::pair<grouping::Failure, grouping::Incident>> closed_failure(std::int64_t id) override;
  bool has_alerts(const grouping::Failure& failure) override;
};

// The rows in which a state differs from the settled tables. The views lay these over the tables and the
// settler stores them, so the two cannot disagree. Figures must be fresh.
using SinkFor = FunctionRef<pg::RowSink&(const grouping::Storage&)>;
void changed_incidents(const grouping::State& state, SinkFor sink);
void changed_failures(const grouping::State& state, SinkFor sink);
void changed_checks(const grouping::State& state, SinkFor sink);
void new_activity(const grouping::State& state, pg::RowSink& rows,
                  FunctionRef<std::optional<std::int64_t>()> next_id);
// Visits the failures that have new alerts.
void new_links(const grouping::State& state, FunctionRef<void(const grouping::Failure&)> visit);

}  // namespace epicenter::incidents
