#include "core/graph/graph.hpp"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <unordered_set>

#include "core/base/cancel.hpp"
#include "core/names/names.hpp"

namespace epicenter::graph {
namespace {

using Csr = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                               boost::no_property, AssetId, std::uint32_t>;
using Edges = std::vector<std::pair<AssetId, AssetId>>;

Csr compress(const Edges& edges, std::size_t assets) {
  return {boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(), static_cast<AssetId>(assets)};
}

std::span<const AssetId> targets(const Csr& csr, AssetId asset) {
  const auto [first, last] = boost::adjacent_vertices(asset, csr);
  return {first, last};
}

// Several sources can declare one edge. Leaves each in `edges` once.
Csr compress_distinct(Edges& edges, std::size_t assets) {
  Csr csr = compress(edges, assets);
  const std::size_t declared = edges.size();
  edges.clear();
  std::vector<AssetId> last_parent(assets, static_cast<AssetId>(assets));
  for (AssetId parent = 0; parent < assets; ++parent) {
    poll();
    for (const AssetId child : targets(csr, parent)) {
      if (std::exchange(last_parent[child], parent) != parent) edges.emplace_back(parent, child);
    }
  }
  if (edges.size() != declared) return compress(edges, assets);
  return csr;
}

Csr compress_reversed(Edges edges, std::size_t assets) {
  for (auto& [upstream, downstream] : edges) std::swap(upstream, downstream);
  return compress(edges, assets);
}

}  // namespace

AssetId Blueprint::add_asset(std::string_view display_name, std::string_view type, std::string_view owner,
                             std::string_view criticality) {
  // Neighbouring rows mostly agree, and comparing is cheaper than hashing.
  const auto intern = [&](std::string_view word, std::uint32_t Traits::*field) {
    const bool repeated = !traits_.empty() && words_[traits_.back().*field] == word;
    return repeated ? traits_.back().*field : words_.intern(word);
  };
  traits_.push_back({intern(type, &Traits::type), intern(owner, &Traits::owner),
                     intern(criticality, &Traits::criticality)});
  return directory_.add(display_name);
}

void Blueprint::add_other_name(AssetId asset, std::string_view display_name, names::Rule rule) {
  directory_.add_other_name(asset, display_name, rule);
}

void Blueprint::add_edge(AssetId upstream, AssetId downstream) {
  if (upstream != downstream) edges_.emplace_back(upstream, downstream);
}

void Blueprint::add_column_edge(AssetId upstream, AssetId downstream, std::string_view upstream_column,
                                std::string_view downstream_column) {
  if (upstream == downstream) return;
  if (edges_.empty() || edges_.back() != std::pair{upstream, downstream}) add_edge(upstream, downstream);
  column_edges_.add(upstream, downstream, names::column_key(upstream_column),
                    names::column_key(downstream_column));
}

struct Graph::Adjacency {
  Adjacency(Edges edges, std::size_t assets)
      : downstream(compress_distinct(edges, assets)), upstream(compress_reversed(std::move(edges), assets)) {}

  const Csr& operator[](Direction direction) const {
    return direction == Direction::downstream ? downstream : upstream;
  }

  Csr downstream;
  Csr upstream;
};

Graph::Graph(Blueprint blueprint)
    : assets_(std::move(blueprint)),
      adjacency_(std::make_unique<Adjacency>(std::move(assets_.edges_), size())) {}
Graph::Graph(Graph&&) noexcept = default;
Graph& Graph::operator=(Graph&&) noexcept = default;
Graph::~Graph() = default;

AssetId Graph::resolve(std::string_view name) const {
  if (const auto asset = find(name)) return *asset;
  throw directory().unresolved(name);
}

std::span<const AssetId> Graph::neighbours(AssetId asset, Direction direction) const {
  return targets((*adjacency_)[direction], asset);
}

// Boost's searches clear a colour for every asset first, which a walk of three must not pay for.
void Graph::begin_visit() const {
  if (++visit_ > 1 && visited_in_.size() == size()) return;
  visited_in_.assign(size(), 0);
  visit_ = 1;
}

std::vector<Reached> Graph::walk(AssetId start, Direction direction, Depth max_depth) const {
  return walk(std::span{&start, 1}, direction, max_depth);
}

std::vector<Reached> Graph::walk(std::span<const AssetId> starts, Direction direction,
                                 Depth max_depth) const {
  begin_visit();
  for (const AssetId start : starts) first_visit(start);
  const Csr& csr = (*adjacency_)[direction];
  std::vector<Reached> reached;
  std::size_t count = 0;
  const auto expand = [&](Reached from) {
    poll();
    if (from.hops == max_depth) return;
    const std::span<const AssetId> nexts = targets(csr, from.asset);
    if (reached.size() < count + nexts.size()) reached.resize(2 * (count + nexts.size()));
    // Written either way and kept only if new, since that branch cannot be predicted.
    for (const AssetId next : nexts) {
      reached[count] = {next, from.hops + 1};
      count += static_cast<std::size_t>(first_visit(next));
    }
  };
  for (const AssetId start : starts) expand({start, 0});
  for (std::size_t done = 0; done < count;) expand(reached[done++]);
  reached.resize(count);
  return reached;
}

std::vector<Reached> Graph::walk_column(AssetId start, std::string_view column_key, Direction direction,
                                        Depth max_depth) const {
  if (!has_column_edges()) return walk(start, direction, max_depth);
  const ColumnEdges& edges = assets_.column_edges_;
  struct Step {
    Reached place;
    ColumnEdges::ColumnId column;
  };
  std::vector<Step> steps{{{start, 0}, edges.id(column_key)}};
  std::unordered_set<std::uint64_t> seen;
  std::vector<Reached> reached;
  begin_visit();
  first_visit(start);
  for (std::size_t done = 0; done < steps.size() && steps[done].place.hops != max_depth;) {
    const Step from = steps[done++];
    for (const AssetId next : neighbours(from.place.asset, direction)) {
      poll();
      edges.follow(from.place.asset, from.column, next, direction, [&](ColumnEdges::ColumnId column) {
        if (!seen.insert(std::uint64_t{next} << 32U | column).second) return;
        steps.push_back({{next, from.place.hops + 1}, column});
        if (first_visit(next)) reached.push_back(steps.back().place);
      });
    }
  }
  return reached;
}

// Searches up from `to`, since an asset mostly has fewer ancestors than a source has descendants.
std::vector<AssetId> Graph::path(AssetId from, AssetId to) const {
  struct Step {
    AssetId asset;
    std::size_t towards;  // the position of the next step on the way to `to`
  };
  std::vector<Step> steps{{to, 0}};
  begin_visit();
  first_visit(to);
  std::size_t at = 0;
  for (; at < steps.size() && steps[at].asset != from; ++at) {
    poll();
    const auto found = static_cast<std::ptrdiff_t>(steps.size());
    for (const AssetId parent : parents(steps[at].asset)) {
      if (first_visit(parent)) steps.push_back({parent, at});
    }
    // By name, so that the choice among equal paths does not follow the order of rows.
    std::sort(steps.begin() + found, steps.end(),
              [&](const Step& a, const Step& b) { return name(a.asset) < name(b.asset); });
  }
  if (at == steps.size()) return {};
  std::vector<AssetId> assets{from};
  while (at != 0) {
    at = steps[at].towards;
    assets.push_back(steps[at].asset);
  }
  return assets;
}

std::uint32_t Graph::component(AssetId asset) const {
  if (components_.empty()) {
    // Tarjan numbers sinks first, and the sinks of the reversed graph are the sources.
    std::vector<std::uint32_t> numbers(size());
    const Csr& reversed = adjacency_->upstream;
    boost::strong_components(reversed, boost::make_iterator_property_map(
                                           numbers.begin(), boost::get(boost::vertex_index, reversed)));
    components_ = std::move(numbers);
  }
  return components_[asset];
}

void Graph::source_columns(AssetId upstream, AssetId downstream, std::string_view column_key,
                           std::vector<std::string_view>& out) const {
  const ColumnEdges& edges = assets_.column_edges_;
  const ColumnEdges::ColumnId given = edges.id(column_key);
  edges.follow(downstream, given, upstream, Direction::upstream, [&](ColumnEdges::ColumnId column) {
    out.push_back(column == given ? column_key : edges.key(column));
  });
}

Graph from_edges(const std::vector<NamedEdge>& edges) {
  Blueprint blueprint;
  const auto asset = [&](const std::string& name) {
    const auto known = blueprint.directory().find(name, names::Rule::full_name);
    return known ? *known : blueprint.add_asset(names::display(name));
  };
  for (const NamedEdge& edge : edges) {
    const AssetId upstream = asset(edge.upstream);
    const AssetId downstream = asset(edge.downstream);
    if (edge.upstream_column.empty()) {
      blueprint.add_edge(upstream, downstream);
    } else {
      blueprint.add_column_edge(upstream, downstream, edge.upstream_column, edge.downstream_column);
    }
  }
  return Graph{std::move(blueprint)};
}

}  // namespace epicenter::graph
