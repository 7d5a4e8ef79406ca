// The draft table: what writers have decided and the settler has not yet stored.
#pragma once

#include <cstdint>
#include <vector>

#include "core/grouping/decisions.hpp"
#include "pg/transaction.hpp"
#include "settings/stamps.hpp"

namespace epicenter::incidents {

struct Draft {
  std::int64_t id = 0;
  Time created_at;
  std::vector<std::int64_t> alert_ids;
  grouping::Decisions decisions;
};

// How far the settler has come.
struct Progress {
  settings::Stamp lineage{};  // what the settled tables were grouped under
  settings::Stamp settings{};
  std::int64_t drafts_from = 0;
  std::optional<Time> swept_at;
  Time passes_until;
};
Progress read_progress();

bool drafts_waiting();

// In the order in which to replay them. The second reads only those that an earlier snapshot could not see.
std::vector<Draft> read_drafts(const Progress& progress);
std::vector<Draft> read_drafts_between(const pg::Horizon& before, const pg::Horizon& now);

// Takes no lock that another writer could hold.
void append_draft(const Draft& draft);

}  // namespace epicenter::incidents
