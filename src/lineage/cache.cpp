#include "lineage/cache.hpp"

#include "pg/sql.hpp"
#include "pg/table.hpp"

namespace epicenter::lineage {
namespace {

graph::Blueprint read_blueprint() {
  graph::Blueprint blueprint;
  // A stored id is its own hash, and its entry's number is the asset's number in the graph.
  names::HashIndex stored_ids;
  const auto asset = [&](const pg::Field& id) {
    return stored_ids.find(id.as<std::uint32_t>(), [](std::uint32_t /*entry*/) { return true; });
  };
  const auto read_asset = [&](const pg::Row& row) {
    stored_ids.add(row.get<std::uint32_t>(0));
    blueprint.add_asset(row[1].text(), row[2].text(), row[3].text(), row[4].text());
  };
  const auto read_other_name = [&](const pg::Row& row) {
    if (const auto named = asset(row[0])) {
      blueprint.add_other_name(*named, row[2].text(), static_cast<names::Rule>(row.get<int>(1)));
    }
  };
  const auto read_edge = [&](const pg::Row& row) {
    const auto upstream = asset(row[0]);
    const auto downstream = asset(row[1]);
    // A restore can load edges before their assets.
    if (!upstream || !downstream) return;
    if (row[2].null()) {
      blueprint.add_edge(*upstream, *downstream);
    } else {
      blueprint.add_column_edge(*upstream, *downstream, row[2].text(), row[3].text());
    }
  };
  pg::Table{"asset"}.scan(read_asset, 5);
  pg::Table{"other_name"}.scan(read_other_name, 3);
  pg::Table{"edge"}.scan(read_edge, 4);
  return blueprint;
}

}  // namespace

std::shared_ptr<const graph::Graph> current_graph(const settings::Stamp& stamp) {
  static std::shared_ptr<const graph::Graph> cached;
  static settings::Stamp cached_stamp;
  if (!cached || stamp != cached_stamp) {
    cached.reset();
    cached = std::make_shared<const graph::Graph>(read_blueprint());
    cached_stamp = stamp;
  }
  return cached;
}

std::shared_ptr<const graph::Graph> current_graph() {
  std::shared_ptr<const graph::Graph> graph;
  pg::with_snapshot([&] { graph = current_graph(settings::read_stamps().lineage); });
  return graph;
}

}  // namespace epicenter::lineage
