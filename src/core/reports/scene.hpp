// One incident laid over the lineage graph: what summaries, drawings and recovery plans are made from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/graph/graph.hpp"
#include "core/grouping/model.hpp"

namespace epicenter::reports {

// Worst first.
enum class Condition : std::uint8_t {
  failing,            // a member is firing
  failing_elsewhere,  // in another incident
  suspect,            // downstream of one of those
  cleared,            // it has members, and none is firing
  downstream,
};

std::string_view condition_name(Condition condition);

class Scene {
 public:
  using Position = std::uint32_t;  // the root's is 0, and a parent's is below its child's

  struct Place {
    std::string_view name;
    std::optional<graph::AssetId> asset = {};
    Position parent = 0;    // in a tree of shortest paths
    bool detached = false;  // a member that the root does not reach
    std::uint32_t hops = 0;
    Condition condition = Condition::downstream;
    std::int64_t other_incident = 0;
    std::vector<const grouping::Failure*> failures = {};  // firing ones first
  };

  // The id of another incident in which an asset is firing, or 0.
  using Elsewhere = FunctionRef<std::int64_t(graph::AssetId)>;

  // It borrows the graph and the failures. `members` holds the root too, unless that is inferred.
  Scene(const graph::Graph& graph, const grouping::Failure& root, std::span<const grouping::Failure> members,
        Elsewhere elsewhere);

  const graph::Graph& graph() const { return graph_; }
  const grouping::Failure& root() const { return root_; }
  const std::vector<Place>& places() const { return places_; }
  std::optional<Position> position(graph::AssetId asset) const;

  // What it adds to the impact score.
  double weight(const Place& place) const;

  // All but the root: those that matter most to the business first, then the worst off, then the nearest.
  std::vector<Position> by_importance() const;

  // For each place, the earliest step at which it can be rebuilt, from 1. A cycle shares one step.
  std::vector<std::uint32_t> rebuild_steps() const;

 private:
  Position add_with_descendants(std::string_view name, std::optional<graph::AssetId> asset);
  void judge_conditions(Elsewhere elsewhere);

  const graph::Graph& graph_;
  const grouping::Failure& root_;
  std::vector<Place> places_;
  std::unordered_map<graph::AssetId, Position> positions_;
};

// "failing: freshness and nulls in id", "suspect", "failing in incident 7".
std::string state_of(const Scene::Place& place);

}  // namespace epicenter::reports
