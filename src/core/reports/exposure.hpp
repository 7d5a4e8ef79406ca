// Which incident each asset is exposed to.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>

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

// Looks only above the assets that it is asked about, and at no asset twice.
class Exposure {
 public:
  explicit Exposure(std::shared_ptr<const graph::Graph> graph) : graph_(std::move(graph)) {}

  const graph::Graph& graph() const { return *graph_; }

  // Add all before asking.
  void add_firing(graph::AssetId asset, Trouble trouble);

  // The worst that is firing on the asset or upstream of it.
  Trouble worst_at_or_above(graph::AssetId asset);

 private:
  std::shared_ptr<const graph::Graph> graph_;
  std::unordered_map<std::uint32_t, Trouble> firing_;  // both by strong component
  std::unordered_map<std::uint32_t, Trouble> known_;
};

}  // namespace epicenter::reports
