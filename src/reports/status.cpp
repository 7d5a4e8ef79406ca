// The view asset_status. It asks about one asset at a time, so that a filter saves the work for the others,
// and the calls of one query share what they find.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/reports/exposure.hpp"
#include "incidents/live.hpp"
#include "lineage/cache.hpp"
#include "pg/call.hpp"

namespace epicenter::reports {
namespace {

struct Status {
  const char* name;
  Trouble trouble = {};
};

class Statuses {
 public:
  Statuses() : exposure_(lineage::current_graph()) {
    incidents::with_live([&](const incidents::Live& live) {
      for (const grouping::Failure& failure : live.state.failures) add(live.state, failure);
      for (const auto& [key, check] : live.state.checks) {
        if (check.storage.changed) unsettled_checks_[check.asset].push_back(check);
      }
    });
  }

  Status of(std::string_view name) {
    const auto asset = exposure_.graph().find(name);
    if (!asset) return {"unmonitored"};
    const auto own = own_.find(*asset);
    if (own != own_.end() && own->second) return {"failing", own->second};
    const std::vector<grouping::Check> checks = checks_on(name);
    const Time now = pg::transaction_start();
    if (std::ranges::any_of(checks, [&](const auto& check) { return check.known_error_until > now; }))
      return {"failing"};
    if (const Trouble above = exposure_.worst_at_or_above(*asset)) return {"suspect", above};
    return {own != own_.end() || !checks.empty() ? "healthy" : "unmonitored"};
  }

  // Names that are firing and that lineage does not know, by site.
  std::map<grouping::Site, std::pair<std::string, Trouble>> unplaced;

 private:
  void add(const grouping::State& state, const grouping::Failure& failure) {
    const Trouble trouble = is_trouble(failure) ? trouble_of(state, failure) : Trouble{};
    if (!state.in_graph(failure.site)) {
      if (!trouble) return;
      Trouble& worst = unplaced.try_emplace(failure.site, failure.asset, trouble).first->second.second;
      worst = std::max(worst, trouble);
      return;
    }
    if (trouble) exposure_.add_firing(failure.site, trouble);
    if (!failure.inferred) own_[failure.site] = std::max(own_[failure.site], trouble);
  }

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
  std::unordered_map<graph::AssetId, Trouble> own_;  // has every asset with an open failure
  std::map<std::string, std::vector<grouping::Check>, std::less<>> unsettled_checks_;
};

std::unique_ptr<Statuses> shared;
std::int64_t shared_by = 0;

// Out of `shared` while in use, so that a cancel discards what is half done.
Status status_for(const pg::Call& call) {
  static constexpr pg::TransactionHooks hooks{.ended = [](bool /*committed*/) { shared.reset(); }};
  const auto query = call.arg<std::int64_t>(1);
  std::unique_ptr<Statuses> statuses = std::move(shared);
  if (!statuses || shared_by != query) {
    pg::listen(hooks);
    statuses = std::make_unique<Statuses>();
  }
  const Status status = statuses->of(call.text(0));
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
  const Statuses statuses;
  pg::Rows rows{call};
  for (const auto& [site, entry] : statuses.unplaced) rows.add(entry.first, entry.second.incident);
}

}  // namespace epicenter::reports
