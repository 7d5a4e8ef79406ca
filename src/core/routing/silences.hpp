// Which of an incident's failures and assets a mute, a blackout or a cooldown covers.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/routing/incident.hpp"
#include "core/routing/policy.hpp"

namespace epicenter::routing {

class Silences {
 public:
  Silences(const Incident& incident, const Policy& policy, Time now);

  // Each of these is null when somebody may be told.
  const Silence* of(const Failure& failure) const;
  const Silence* of_root() const;
  const Silence* of_all(std::span<const AffectedAsset> assets) const;
  const Silence* of_incident() const { return worst_audible_ == nullptr ? of_worst() : nullptr; }

  // The nearest of the worst firing failures, with and without the silenced ones. Null if there is none.
  const Failure* worst() const { return worst_; }
  const Failure* worst_audible() const { return worst_audible_; }

  // When the first of them ends.
  Time first_end() const { return first_end_; }

 private:
  const Silence* of_worst() const { return worst_ == nullptr ? nullptr : of(*worst_); }
  const Silence* window_over(std::string_view asset_key, const Failure* failure) const;

  const Incident& incident_;
  const Policy& policy_;
  std::vector<std::optional<Silence>> by_failure_;
  std::unordered_map<std::string_view, const Silence*> by_failing_asset_;
  const Failure* worst_ = nullptr;
  const Failure* worst_audible_ = nullptr;
  Time first_end_ = Time::max();
};

}  // namespace epicenter::routing
