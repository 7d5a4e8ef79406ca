// The view asset_status. It asks about one asset at a time, so that a filter saves the work for the others,
// and the calls of one query share what they find.
#include <algorithm>
#include <map>

#include "core/reports/exposure.hpp"
#include "incidents/live.hpp"
#include "pg/call.hpp"

namespace epicenter::reports {
namespace {

struct Status {
  const char* name;
  Trouble trouble = {};
};

class Statuses {
 public:
  explicit Statuses(const grouping::State& state) {
    for (const auto& [key, check] : state.checks) {
      if (check.storage.changed) unsettled_checks_[check.asset].push_back(check);
    }
  }

  Status of(const incidents::Live& live, std::string_view name) {
    const auto asset = live.state.graph().find(name);
    if (!asset) return {"unmonitored"};
    if (const Trouble own = worst_on(live.state, live.search, *asset, false)) return {"failing", own};
    const std::vector<grouping::Check> checks = checks_on(name);
    const Time now = pg::transaction_start();
    if (std::ranges::any_of(checks, [&](const auto& check) { return check.known_error_until > now; }))
      return {"failing"};
    if (const Trouble above = exposure_.worst_at_or_above(live.state, live.search, *asset))
      return {"suspect", above};
    const auto reported = [&](grouping::FailureRef ref) { return !live.state.failures[ref].inferred; };
    return {!checks.empty() || std::ranges::any_of(live.search.failures_on(*asset), reported)
                ? "healthy"
                : "unmonitored"};
  }

 private:
  std::vector<grouping::Check> checks_on(std::string_view name) {
    std::vector<grouping::Check> checks = incidents::StoredHistory{}.checks_on(name);
    if (const auto unsettled = unsettled_checks_.find(name); unsettled != unsettled_checks_.end()) {
      for (const grouping::Check& check : unsettled->second) {
        std::erase_if(checks, [&](const grouping::Check& stored) { return stored.id == check.id; });
        checks.push_back(check);
      }
    }
    return checks;
  }

  Exposure exposure_;
  std::map<std::string, std::vector<grouping::Check>, std::less<>> unsettled_checks_;
};

std::unique_ptr<Statuses> shared;
std::int64_t shared_by = 0;

// Out of `shared` while in use, so that a cancel discards what is half done.
Status status_for(const pg::Call& call) {
  static constexpr pg::TransactionHooks hooks{.ended = [](bool /*committed*/) { shared.reset(); }};
  const auto query = call.arg<std::int64_t>(1);
  std::unique_ptr<Statuses> statuses = std::move(shared);
  Status status{};
  incidents::with_live([&](incidents::Live& live) {
    live.search.catch_up();
    if (!statuses || shared_by != query) {
      pg::listen(hooks);
      statuses = std::make_unique<Statuses>(live.state);
    }
    status = statuses->of(live, call.text(0));
  });
  shared = std::move(statuses);
  shared_by = query;
  return status;
}

}  // namespace

EPICENTER_FUNCTION(next_query_number)(pg::Call& call) {
  static std::int64_t last = 0;
  call.returns(++last);
}

EPICENTER_FUNCTION(status_of)(pg::Call& call) { call.returns(status_for(call).name); }

EPICENTER_FUNCTION(incident_over)(pg::Call& call) {
  if (const Trouble trouble = status_for(call).trouble) call.returns(trouble.incident);
}

EPICENTER_FUNCTION(failing_unplaced)(pg::Call& call) {
  pg::Rows rows{call};
  incidents::with_live([&](incidents::Live& live) {
    live.search.catch_up();
    const grouping::State& state = live.state;
    for (auto site = static_cast<grouping::Site>(state.graph().size()); site < state.site_count(); ++site) {
      if (const Trouble worst = worst_on(state, live.search, site, true))
        rows.add(state.failures[live.search.failures_on(site).back()].asset, worst.incident);
    }
  });
}

}  // namespace epicenter::reports
