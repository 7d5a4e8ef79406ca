// The live state: the settled open incidents, with the drafts that the snapshot can see replayed over
// them. Each backend keeps one, and brings it up to date when it is used.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_set>

#include "core/base/function_ref.hpp"
#include "core/grouping/search.hpp"
#include "core/grouping/state.hpp"
#include "incidents/drafts.hpp"
#include "incidents/rows.hpp"

namespace epicenter::incidents {

class Live {
 public:
  // Loads everything, under the active snapshot.
  explicit Live(const settings::Stamps& loaded_stamps);
  Live(const Live&) = delete;
  Live& operator=(const Live&) = delete;
  ~Live() = default;

  // Replays the drafts that have become visible.
  void catch_up();
  // Stores a draft of changes that have been made to `state`.
  void add_draft(std::vector<std::int64_t> alert_ids, grouping::Decisions decisions);

  const settings::Stamps stamps;
  const Progress progress;
  StoredHistory history;
  grouping::State state;
  grouping::Search search;  // call its catch_up() before reading from it
  pg::Horizon horizon;

  // This, unless a draft has lost a race and left a failure with no incident. Readers cannot draw ids, so
  // then it is a copy in which the failure has been placed, if need be in an incident whose id is minus its
  // own.
  Live& readable();

  // The drafts in `state`.
  std::unordered_set<std::int64_t> draft_ids;
  std::size_t draft_alerts = 0;
  Time oldest_draft = Time::max();

 private:
  void replay(std::vector<Draft> drafts);
  bool count(const Draft& draft);

  std::unique_ptr<Live> readable_;
  std::int64_t own_xid_ = 0;  // of the last transaction that added a draft
};

// These run `use` under one snapshot, in which queries are read-only. A reader must change no more than
// figures, and a writer must put its changes in a draft.
void with_live(FunctionRef<void(Live&)> use);
void with_live_for_writing(FunctionRef<void(Live&)> use);

// The state above can be newer than the snapshot of a cursor, or of a query that itself raises alerts. This
// one never is, so it can be laid over the tables that the query reads.
void with_live_at_snapshot(FunctionRef<void(Live&)> use);

// For the settler, whose changes no draft records: the next user loads afresh.
std::unique_ptr<Live> take_live();
void forget_live();

}  // namespace epicenter::incidents
