#include "core/formats/dbt_project.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/formats/fields.hpp"
#include "core/formats/ledger.hpp"
#include "core/formats/test_kinds.hpp"
#include "core/names/names.hpp"

namespace epicenter::formats {
namespace {

constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

bool is_test(const DbtNode& node) {
  return node.resource_type == "test" || node.resource_type == "unit_test";
}

bool is_step(const DbtNode& node) {
  const std::string_view type = node.resource_type;
  return type == "model" || type == "operation" || type == "function" || type == "saved_query";
}

std::string asset_type(const DbtNode& node) {
  if (node.resource_type == "model")
    return node.form == "view" || node.form == "materialized_view" ? node.form : "table";
  if (node.resource_type != "exposure") return node.resource_type;
  if (node.form.empty()) return "dashboard";
  return node.form == "ml" ? "ml_feature" : shorten(keyword(node.form), 60);
}

// Nodes are numbered in order of id, so that the order of a file's keys changes nothing.
class Planner {
 public:
  Planner(const DbtManifest& manifest, const std::string& source, const std::string& project, bool leading)
      : leading_(leading) {
    plan_.lineage = {.source = source, .scope = project};
    for (const DbtNode& node : manifest.nodes) nodes_.push_back(&node);
    std::ranges::stable_sort(nodes_, {}, [](const DbtNode* node) { return std::string_view{node->id}; });
    const auto same_id = [](const DbtNode* a, const DbtNode* b) { return a->id == b->id; };
    nodes_.erase(std::unique(nodes_.begin(), nodes_.end(), same_id), nodes_.end());
    link();
  }

  DbtProject plan() {
    for (std::size_t node = 0; node < nodes_.size(); ++node) add_asset(node);
    add_connectors();
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (asset_[node] != none) add_edges_into(node);
    }
    for (std::size_t node = 0; node < nodes_.size(); ++node) place(node);
    return std::move(plan_);
  }

 private:
  using Links = std::vector<std::vector<std::size_t>>;

  void link() {
    std::unordered_map<std::string_view, std::size_t> numbers;
    numbers.reserve(nodes_.size());
    for (const DbtNode* node : nodes_) {
      numbers.emplace(node->id, numbers.size());
      if (node->resource_type == "group")
        group_owners_[node->name] = node->meta.owner.empty() ? node->name : node->meta.owner;
    }
    parents_.resize(nodes_.size());
    children_.resize(nodes_.size());
    asset_.assign(nodes_.size(), none);
    seen_in_.assign(nodes_.size(), 0);
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      for (const std::string& id : nodes_[node]->parents) {
        poll();
        const auto parent = numbers.find(id);
        if (parent == numbers.end()) continue;
        parents_[node].push_back(parent->second);
        if (!is_test(*nodes_[node])) children_[parent->second].push_back(node);
      }
      std::ranges::sort(parents_[node]);
    }
  }

  bool is_stub(const DbtNode& node) const { return !node.has_file && node.package != plan_.lineage.scope; }

  std::string own_name(std::string_view id) const {
    return leading_ ? std::string{id} : scoped(plan_.lineage.source, id);
  }

  std::string owner_of(const DbtNode& node) const {
    if (!node.meta.owner.empty()) return node.meta.owner;
    if (!node.source_owner.empty()) return node.source_owner;
    const auto group = group_owners_.find(node.group);
    return group == group_owners_.end() ? node.group : group->second;
  }

  void add_asset(std::size_t number) {
    poll();
    const DbtNode& node = *nodes_[number];
    const bool exposure = node.resource_type == "exposure";
    if (node.relation.empty() && !exposure) return;
    const bool source = node.resource_type == "source";
    graph::DeclaredAsset asset{.name = exposure ? own_name(node.id) : node.relation};
    if (!exposure) asset.aliases.push_back(own_name(node.id));
    if (!is_stub(node)) {
      asset.type = asset_type(node);
      asset.owner = owner_of(node);
      asset.criticality = node.meta.criticality;
      asset.builds = !source;
    }
    if (leading_ && !source && !exposure) asset.short_names.push_back(node.name);
    asset_[number] = plan_.lineage.assets.size();
    plan_.lineage.assets.push_back(std::move(asset));
  }

  // A connector belongs to its source group's owner, or else to the owner of all its tables.
  void add_connectors() {
    std::map<std::string, std::vector<std::size_t>> groups;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      const DbtNode& table = *nodes_[node];
      if (table.resource_type == "source" && !trim(table.source_name).empty())
        groups[table.source_name].push_back(node);
    }
    for (const auto& [name, tables] : groups) {
      const DbtNode& first = *nodes_[tables.front()];
      const std::string owner = owner_of(first);
      const bool shared =
          std::ranges::all_of(tables, [&](std::size_t t) { return owner_of(*nodes_[t]) == owner; });
      for (const std::size_t table : tables)
        plan_.lineage.edges.push_back({plan_.lineage.assets.size(), asset_[table]});
      plan_.lineage.assets.push_back(
          {.name = names::join({"connector", name}),
           .type = "connector",
           .owner = first.source_owner.empty() && shared ? owner : first.source_owner});
    }
  }

  // The nearest nodes that are assets, looking through those that are not.
  std::vector<std::size_t> nearest_assets(std::size_t start, const Links& links) {
    std::vector<std::size_t> found;
    std::vector<std::size_t> queue{start};
    seen_in_[start] = ++search_;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const std::size_t node : links[queue[next]]) {
        poll();
        if (std::exchange(seen_in_[node], search_) != search_)
          (asset_[node] == none ? queue : found).push_back(node);
      }
    }
    return found;
  }

  void add_edges_into(std::size_t node) {
    for (const std::size_t parent : nearest_assets(node, parents_))
      plan_.lineage.edges.push_back({asset_[parent], asset_[node]});
    check_edge_count(plan_.lineage.edges.size());
  }

  // The length of the longest path to each node. A manifest has no cycles; nodes on one stay shallow.
  const std::vector<std::size_t>& depths() {
    if (!depths_.empty()) return depths_;
    depths_.assign(nodes_.size(), 0);
    std::vector<std::size_t> waiting(nodes_.size());
    std::vector<std::size_t> ready;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      waiting[node] = parents_[node].size();
      if (waiting[node] == 0) ready.push_back(node);
    }
    for (std::size_t next = 0; next < ready.size(); ++next) {
      for (const std::size_t child : children_[ready[next]]) {
        depths_[child] = std::max(depths_[child], depths_[ready[next]] + 1);
        if (--waiting[child] == 0) ready.push_back(child);
      }
    }
    return depths_;
  }

  std::size_t deepest(const std::vector<std::size_t>& nodes) {
    if (nodes.size() < 2) return nodes.empty() ? none : nodes.front();
    return *std::ranges::max_element(nodes, {}, [&](std::size_t node) { return depths()[node]; });
  }

  // A singular test names no subject. Its last parent to be built is the one that it checks against the rest.
  std::size_t subject_of(std::size_t test) {
    const std::string& wanted = nodes_[test]->subject;
    const auto named = std::ranges::find_if(parents_[test], [&](std::size_t parent) {
      const DbtNode& node = *nodes_[parent];
      return node.id == wanted ||
             (node.source_name.empty() ? node.name : node.source_name + "." + node.name) == wanted;
    });
    return named != parents_[test].end() ? *named : deepest(parents_[test]);
  }

  // An ephemeral model's trouble shows in its one consumer. With several, its input keeps them in one
  // incident.
  std::size_t stand_in(std::size_t node) {
    const auto [known, is_new] = stand_ins_.emplace(node, none);
    if (!is_new) return known->second;
    const std::vector<std::size_t> consumers = nearest_assets(node, children_);
    const std::size_t input = consumers.size() == 1 ? none : deepest(nearest_assets(node, parents_));
    return known->second = input != none || consumers.empty() ? input : consumers.front();
  }

  void place(std::size_t number) {
    const DbtNode& node = *nodes_[number];
    Placement placement{.node = node.id,
                        .project = plan_.lineage.scope,
                        .kind = node.meta.kind,
                        .severity = node.meta.severity,
                        .ignored = node.meta.ignore};
    std::size_t subject = number;
    if (is_test(node)) {
      subject = subject_of(number);
      placement.role = DbtRole::test;
      placement.name = bounded(node.name, 200);
      placement.column = names::column_display(node.meta.column.empty() ? node.column : node.meta.column);
      if (placement.kind.empty()) placement.kind = kind_of_test(node.form);
    } else if (!node.relation.empty() && !is_stub(node)) {
      placement.role = node.resource_type == "source" ? DbtRole::source : DbtRole::relation;
    } else if (node.relation.empty() && is_step(node)) {
      placement.role = DbtRole::step;
      placement.name = bounded(node.name, 200);
    } else {
      return;
    }
    placement.direct = subject != none && asset_[subject] != none;
    if (subject != none && !placement.direct) subject = stand_in(subject);
    const std::size_t asset = subject == none ? none : asset_[subject];
    placement.asset =
        asset == none ? scoped(plan_.lineage.source, node.id) : plan_.lineage.assets[asset].name;
    plan_.placements.push_back(std::move(placement));
    plan_.assets.push_back(asset);
  }

  bool leading_;
  std::vector<const DbtNode*> nodes_;
  std::map<std::string, std::string> group_owners_;
  Links parents_;
  Links children_;
  std::vector<std::size_t> asset_;
  std::vector<std::size_t> depths_;
  std::unordered_map<std::size_t, std::size_t> stand_ins_;
  std::vector<std::size_t> seen_in_;
  std::size_t search_ = 0;
  DbtProject plan_;
};

}  // namespace

std::string dbt_project_name(const DbtManifest& manifest, FunctionRef<std::string(std::string_view)> md5) {
  if (!trim(manifest.project_name).empty()) return bounded(manifest.project_name, 200);
  std::map<std::string_view, std::size_t> packages;
  for (const DbtNode& node : manifest.nodes) {
    if (!node.package.empty()) ++packages[node.package];
  }
  for (const auto& [package, nodes] : packages) {
    if (md5(package) == manifest.project_id) return bounded(package, 200);
  }
  if (!manifest.project_id.empty()) return bounded(manifest.project_id, 200);
  const auto largest =
      std::ranges::max_element(packages, {}, [](const auto& package) { return package.second; });
  return largest == packages.end() ? "unnamed" : bounded(largest->first, 200);
}

DbtProject plan_dbt_project(const DbtManifest& manifest, const std::string& source,
                            const std::string& project, bool leading) {
  return Planner{manifest, source, project, leading}.plan();
}

const Placement* find_placement(const std::vector<Placement>& placements, std::string_view node) {
  const auto found = std::ranges::lower_bound(placements, node, {},
                                              [](const Placement& p) { return std::string_view{p.node}; });
  return found != placements.end() && found->node == node ? &*found : nullptr;
}

// Source tables are left out, because every target reads the same ones.
void refuse_mass_move(const std::vector<Placement>& before, const std::vector<Placement>& after,
                      const std::string& source) {
  std::int64_t shared = 0;
  std::int64_t moved = 0;
  std::string example;
  for (const Placement& old : before) {
    poll();
    const Placement* now = old.role == DbtRole::relation ? find_placement(after, old.node) : nullptr;
    if (now == nullptr || now->role != DbtRole::relation) continue;
    ++shared;
    if (names::key(old.asset) != names::key(now->asset) && moved++ == 0) {
      example = in_quotes(old.node) + " would move from " + in_quotes(old.asset) + " to " +
                in_quotes(now->asset) + ".";
    }
  }
  if (2 * moved <= shared) return;
  throw Error{
      sqlstate::wrong_state,
      "the manifest would move " + std::to_string(moved) + " of " + count_of(shared, "relation") +
          " of source " + in_quotes(source),
      example,
      "Import a developer's or pull request's manifest under a source of its own, such as source => 'ci'. "
      "If production has moved, pass force => true."};
}

}  // namespace epicenter::formats
