// Which incident each asset is exposed to.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "core/grouping/search.hpp"
#include "core/grouping/state.hpp"

namespace epicenter::reports {

// The worse of two is the greater: the more severe, then the older. The default is none.
struct Trouble {
  std::int64_t incident = 0;
  alerts::Severity severity = alerts::Severity::info;

  explicit operator bool() const { return incident != 0; }
  bool operator<(const Trouble& other) const;
};

// Whether a failure is firing in an open incident.
inline bool is_trouble(const grouping::Failure& failure) {
  return failure.open && failure.firing && failure.incident != grouping::none;
}

// For such a failure. A suspected root is as severe as its incident.
Trouble trouble_of(const grouping::State& state, const grouping::Failure& failure);

// The worst that is firing on one site. Suspected roots count only if asked for.
Trouble worst_on(const grouping::State& state, const grouping::Search& search, grouping::Site site,
                 bool suspected);

// Looks only above the assets that it is asked about, and at no asset twice.
class Exposure {
 public:
  // The worst that is firing on the asset or upstream of it. The state must not change between calls.
  Trouble worst_at_or_above(const grouping::State& state, const grouping::Search& search,
                            graph::AssetId asset);

 private:
  std::unordered_map<std::uint32_t, Trouble> known_;  // by strong component
};

}  // namespace epicenter::reports
