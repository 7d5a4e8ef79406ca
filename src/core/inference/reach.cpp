#include "core/inference/reach.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/cancel.hpp"

namespace epicenter::inference {

using graph::AssetId;

// From the bottom, since whatever is above an asset at the limit is at it too, and needs no walk.
std::vector<std::uint32_t> reach_of_assets(const graph::Graph& graph, std::uint32_t most) {
  std::vector<AssetId> assets(graph.size());
  std::iota(assets.begin(), assets.end(), 0);
  std::ranges::sort(assets, std::greater{}, [&](AssetId asset) { return graph.component(asset); });
  std::vector<std::uint32_t> reach(graph.size());
  std::optional<AssetId> previous;
  for (const AssetId asset : assets) {
    poll();
    if (previous && graph.component(*previous) == graph.component(asset)) {
      reach[asset] = reach[*previous];
    } else if (std::ranges::any_of(graph.children(asset),
                                   [&](AssetId child) { return reach[child] == most; })) {
      reach[asset] = most;
    } else {
      reach[asset] = std::min<std::size_t>(most, graph.walk(asset, graph::Direction::downstream).size());
    }
    previous = asset;
  }
  return reach;
}

}  // namespace epicenter::inference
