#include "core/routing/silences.hpp"

#include <algorithm>

#include "core/base/cancel.hpp"
#include "core/names/names.hpp"

namespace epicenter::routing {
namespace {

// With no failure, the question is whether the window covers the whole asset.
bool covers(const Window& window, const Failure* failure) {
  if (failure == nullptr) return window.monitor.empty() && window.kinds.empty();
  return (window.monitor.empty() || names::fold(window.monitor) == names::fold(failure->monitor)) &&
         (window.kinds.empty() || std::ranges::count(window.kinds, failure->kind) > 0);
}

void keep_worst(const Failure*& worst, const Failure& failure) {
  if (worst == nullptr || failure.severity > worst->severity) worst = &failure;
}

}  // namespace

Silences::Silences(const Incident& incident, const Policy& policy, Time now)
    : incident_(incident), policy_(policy), by_failure_(incident.failures.size()) {
  for (std::size_t i = 0; i < incident.failures.size(); ++i) {
    poll();
    const Failure& failure = incident.failures[i];
    if (const Silence* window = window_over(failure.asset_key, &failure)) {
      by_failure_[i] = *window;
    } else if (failure.cooldown_ends > now) {
      by_failure_[i] = {Reason::cooldown, 0, *failure.cooldown_ends,
                        "an earlier incident reported this check"};
    }
    const Silence* silence = of(failure);
    if (silence != nullptr) first_end_ = std::min(first_end_, silence->until);
    if (!failure.firing || failure.inferred) continue;

    keep_worst(worst_, failure);
    if (silence == nullptr) {
      keep_worst(worst_audible_, failure);
      by_failing_asset_[failure.asset_key] = nullptr;
    } else {
      by_failing_asset_.try_emplace(failure.asset_key, silence);
    }
  }
}

const Silence* Silences::window_over(std::string_view asset_key, const Failure* failure) const {
  const Silence* longest = nullptr;
  for (const std::string_view key : {asset_key, std::string_view{}}) {
    for (auto [entry, end] = policy_.windows.equal_range(key); entry != end; ++entry) {
      const Window& window = entry->second;
      if (covers(window, failure) && (longest == nullptr || window.silence.until > longest->until)) {
        longest = &window.silence;
      }
    }
  }
  return longest;
}

const Silence* Silences::of(const Failure& failure) const {
  const auto& silence = by_failure_.at(static_cast<std::size_t>(&failure - incident_.failures.data()));
  return silence ? &*silence : nullptr;
}

const Silence* Silences::of_root() const {
  const bool some_firing =
      std::ranges::any_of(incident_.failures, [](const Failure& f) { return f.is_root && f.firing; });
  const Silence* first = nullptr;
  for (const Failure& failure : incident_.failures) {
    if (!failure.is_root || failure.firing != some_firing) continue;
    if (of(failure) == nullptr) return nullptr;
    if (first == nullptr) first = of(failure);
  }
  return first;
}

const Silence* Silences::of_all(std::span<const AffectedAsset> assets) const {
  const Silence* first = nullptr;
  for (const AffectedAsset& asset : assets) {
    poll();
    const auto failing = by_failing_asset_.find(asset.key);
    const Silence* silence =
        failing != by_failing_asset_.end() ? failing->second : window_over(asset.key, nullptr);
    if (silence == nullptr) return nullptr;
    if (first == nullptr || silence->until < first->until) first = silence;
  }
  return first;
}

}  // namespace epicenter::routing
