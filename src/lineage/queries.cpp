// The SQL functions that read the graph.
#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/names/names.hpp"
#include "lineage/cache.hpp"
#include "lineage/subject.hpp"
#include "pg/call.hpp"

namespace epicenter::lineage {
namespace {

graph::Depth checked_depth(std::optional<int> depth) {
  if (depth && *depth < 0) {
    throw Error{sqlstate::invalid_value,
                "max_depth must be 0 or more, but is " + std::to_string(*depth),
                {},
                "Leave it out for no limit."};
  }
  return depth;
}

std::vector<std::string_view> names_of(const graph::Graph& graph, const std::vector<graph::AssetId>& assets) {
  std::vector<std::string_view> names;
  names.reserve(assets.size());
  for (const graph::AssetId asset : assets) names.push_back(graph.name(asset));
  return names;
}

// A large walk is scattered over memory. Looking up a batch first lets its cache misses overlap.
void add_rows(pg::Rows& rows, const graph::Graph& graph, std::span<const graph::Reached> reached) {
  struct Texts {
    std::string_view name;
    std::string_view type;
    std::string_view owner;
  };
  std::array<Texts, 64> batch;
  while (!reached.empty()) {
    const std::size_t count = std::min(batch.size(), reached.size());
    for (std::size_t i = 0; i < count; ++i) {
      const graph::AssetId asset = reached[i].asset;
      batch[i] = {graph.name(asset), graph.type(asset), graph.owner(asset)};
      __builtin_prefetch(batch[i].name.data());
    }
    for (std::size_t i = 0; i < count; ++i)
      rows.add(batch[i].name, reached[i].hops, batch[i].type, pg::or_null(batch[i].owner));
    reached = reached.subspan(count);
  }
}

void return_walk(pg::Call& call, graph::Direction direction) {
  const graph::Depth depth = checked_depth(call.arg<std::optional<int>>(1));
  const std::string column = names::column_key(call.field(2).text());
  const auto graph = current_graph();
  const auto start = subject_of_query(*graph, call.text(0)).asset;
  pg::Rows rows{call};
  if (!start) return;
  add_rows(rows, *graph,
           column.empty() ? graph->walk(*start, direction, depth)
                          : graph->walk_column(*start, column, direction, depth));
}

}  // namespace

EPICENTER_FUNCTION(blast_radius)(pg::Call& call) { return_walk(call, graph::Direction::downstream); }

EPICENTER_FUNCTION(upstream)(pg::Call& call) { return_walk(call, graph::Direction::upstream); }

EPICENTER_FUNCTION(lineage_path)(pg::Call& call) {
  const auto graph = current_graph();
  const auto from = subject_of_query(*graph, call.text(0)).asset;
  const auto to = subject_of_query(*graph, call.text(1)).asset;
  if (!from || !to) return;
  if (const auto path = graph->path(*from, *to); !path.empty()) call.returns(names_of(*graph, path));
}

EPICENTER_FUNCTION(resolve_asset)(pg::Call& call) {
  const auto graph = current_graph();
  if (const auto asset = graph->find(call.text(0))) call.returns(graph->name(*asset));
}

EPICENTER_FUNCTION(require_asset)(pg::Call& call) {
  call.returns(subject_of_action(*current_graph(), call.text(0)).name);
}

EPICENTER_FUNCTION(asset_candidates)(pg::Call& call) {
  const auto graph = current_graph();
  call.returns(names_of(*graph, graph->directory().candidates(call.text(0))));
}

}  // namespace epicenter::lineage
