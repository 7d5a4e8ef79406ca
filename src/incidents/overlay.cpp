// The functions through which the views see unsettled drafts.
#include "core/grouping/figures.hpp"
#include "incidents/live.hpp"
#include "pg/call.hpp"

namespace epicenter::incidents {
namespace {

using grouping::State;

// With no draft waiting, which is usual, a view loads nothing.
void overlay(pg::Call& call, FunctionRef<void(const State&, pg::RowSink&)> list) {
  pg::Rows rows{call};
  if (!drafts_waiting()) return;
  with_live_at_snapshot([&](Live& live) {
    grouping::refresh_figures(live.state);
    list(live.state, rows);
  });
}

// Keeps the ids of the rows that replace a settled row.
class ReplacedIds : public pg::RowSink {
 public:
  explicit ReplacedIds(pg::RowSink& ids) : ids_(ids) {}

  pg::RowSink& of(const grouping::Storage& storage) {
    stored_ = storage.stored;
    return *this;
  }
  void add_row(pg::Values values) override {
    if (stored_) ids_.add(*values.begin());
  }

 private:
  pg::RowSink& ids_;
  bool stored_ = false;
};

using Changed = void (*)(const State&, SinkFor);

void list_changed(pg::Call& call, Changed changed) {
  overlay(call, [&](const State& state, pg::RowSink& rows) {
    changed(state, [&](const grouping::Storage& /*storage*/) -> pg::RowSink& { return rows; });
  });
}

}  // namespace

EPICENTER_FUNCTION(pending_incidents)(pg::Call& call) { list_changed(call, changed_incidents); }
EPICENTER_FUNCTION(pending_failures)(pg::Call& call) { list_changed(call, changed_failures); }
EPICENTER_FUNCTION(pending_checks)(pg::Call& call) { list_changed(call, changed_checks); }

EPICENTER_FUNCTION(replaced_ids)(pg::Call& call) {
  const std::string_view table = call.text(0);
  const Changed changed = table == "incident"  ? changed_incidents
                          : table == "failure" ? changed_failures
                                               : changed_checks;
  overlay(call, [&](const State& state, pg::RowSink& rows) {
    ReplacedIds ids{rows};
    changed(state, [&](const grouping::Storage& storage) -> pg::RowSink& { return ids.of(storage); });
  });
}

EPICENTER_FUNCTION(pending_links)(pg::Call& call) {
  overlay(call, [](const State& state, pg::RowSink& rows) {
    new_links(state, [&](const grouping::Failure& failure) {
      rows.add(state.incidents[failure.incident].id, failure.id, failure.new_alerts);
    });
  });
}

EPICENTER_FUNCTION(pending_activity)(pg::Call& call) {
  overlay(call, [](const State& state, pg::RowSink& rows) {
    new_activity(state, rows, [] { return std::optional<std::int64_t>{}; });
  });
}

}  // namespace epicenter::incidents
