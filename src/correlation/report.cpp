// raise_alert() and clear_alert(): INSERTs that answer.
#include "alerts/rows.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"
#include "incidents/live.hpp"
#include "pg/call.hpp"
#include "pg/sql.hpp"

namespace epicenter::correlation {
namespace {

using grouping::none;

// The checks that one call of clear_alert() will clear.
struct Clearing {
  std::optional<std::string_view> monitor;
  std::optional<std::string_view> column;
  std::vector<std::string> monitors;
  std::vector<std::string> columns;
  std::vector<std::string> kinds;
  std::vector<Time> times;

  template <typename Record>
  void add_if_asked(const Record& check, Time not_before) {
    // A monitor that defaulted to the kind answers to the kind's other spellings.
    const bool named = !monitor || trim(*monitor) == check.monitor ||
                       (check.monitor == check.kind && grouping::rule_kind(*monitor) == keyword(check.kind));
    if (!named || (column && names::column_key(*column) != names::column_key(check.column))) return;
    monitors.push_back(check.monitor);
    columns.push_back(check.column);
    kinds.push_back(check.kind);
    times.push_back(std::max(not_before, alerts::default_time()));
  }
};

void find_firing(incidents::Live& live, std::string_view asset, Clearing& clearing) {
  grouping::State& state = live.state;
  const grouping::Site site = state.site_of(asset);
  live.search.catch_up();
  for (const grouping::FailureRef ref : live.search.failures_on(site)) {
    const grouping::Failure& failure = state.failures[ref];
    if (failure.firing && !failure.inferred) clearing.add_if_asked(failure, failure.last_fired.at);
  }
  // A known error fires with no failure to show for it.
  for (const grouping::Check& check : live.history.checks_on(state.site_name(site))) {
    if (check.known_error_until) clearing.add_if_asked(check, Time::min());
  }
}

}  // namespace

EPICENTER_FUNCTION(incident_of_alert)(pg::Call& call) {
  incidents::with_live([&](incidents::Live& live) {
    const grouping::State& state = live.state;
    const grouping::FailureRef failure = state.find_failure(call.arg<std::int64_t>(0));
    if (failure == none || state.failures[failure].incident == none) return;
    call.returns(state.incidents[state.failures[failure].incident].id);
  });
}

EPICENTER_FUNCTION(clear_alert)(pg::Call& call) {
  const std::string_view asset = call.text(0);
  names::checked_display(asset, "asset");
  Clearing clearing{call.arg<std::optional<std::string_view>>(1),
                    call.arg<std::optional<std::string_view>>(2)};
  const auto message = call.arg<std::optional<std::string_view>>(3);
  incidents::with_live([&](incidents::Live& live) { find_firing(live, asset, clearing); });
  if (!clearing.monitors.empty()) {
    pg::query(
        R"(INSERT INTO epicenter.alerts (asset, status, message, monitor, column_name, kind, occurred_at)
                 SELECT $1, 'cleared', $2, nullif(m, ''), nullif(c, ''), nullif(k, ''), t
                 FROM unnest($3, $4, $5, $6) checks (m, c, k, t))",
        {asset, message, clearing.monitors, clearing.columns, clearing.kinds, clearing.times});
  } else if (clearing.monitor) {
    // Nothing to clear, but the pass is worth knowing: it rules this asset out as a suspected cause.
    const std::string_view kind = alerts::canonical_kind(*clearing.monitor);
    const bool is_kind = std::ranges::count(alerts::familiar_kinds(), kind) > 0;
    pg::query(R"(INSERT INTO epicenter.alerts (asset, status, message, monitor, column_name, kind)
                 VALUES ($1, 'cleared', $2, $3, $4, $5))",
              {asset, message, is_kind ? kind : *clearing.monitor, clearing.column,
               pg::or_null(is_kind ? kind : "")});
  }
  call.returns(clearing.monitors.size());
}

}  // namespace epicenter::correlation
