// The definition of "explains" and the invariants, by brute force. It shares no code with the product.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace oracle {

struct Edge {
  int from;
  int to;
  std::string from_column;  // both or neither
  std::string to_column;
};

// Times are in hours.
struct Failure {
  long id;
  int asset;
  std::string monitor;
  std::string column;
  std::string kind;
  long first_seen;
  long last_seen;
  long incident;
  bool in_root_group;
  bool is_the_root;
};

struct World {
  int assets = 0;
  std::vector<Edge> edges;
  std::string preset = "balanced";
  std::optional<int> max_depth;
  std::optional<long> promotion_window;
  std::optional<long> recency_window;
};

constexpr int far = 1000;

inline std::vector<std::vector<int>> distances(const World& world) {
  std::vector<std::vector<int>> hops(world.assets, std::vector<int>(world.assets, far));
  for (const Edge& edge : world.edges) hops[edge.from][edge.to] = 1;
  for (int i = 0; i < world.assets; ++i) hops[i][i] = 0;
  for (int via = 0; via < world.assets; ++via) {
    for (auto& from : hops) {
      for (int to = 0; to < world.assets; ++to) from[to] = std::min(from[to], from[via] + hops[via][to]);
    }
  }
  return hops;
}

inline bool columns_connected(const World& world, const Failure& a, const Failure& b) {
  if (a.asset == b.asset) return a.column == b.column;
  std::set<std::pair<int, std::string>> reached{{a.asset, a.column}};
  for (std::size_t before = 0; before != reached.size();) {
    before = reached.size();
    for (const Edge& edge : world.edges) {
      if (edge.from == edge.to) continue;
      const bool declared = std::any_of(world.edges.begin(), world.edges.end(), [&](const Edge& other) {
        return other.from == edge.from && other.to == edge.to && !other.from_column.empty();
      });
      for (const auto& [asset, column] : std::set{reached}) {
        if (asset != edge.from) continue;
        if (!declared) reached.emplace(edge.to, column);
        if (column == edge.from_column) reached.emplace(edge.to, edge.to_column);
      }
    }
  }
  return reached.count({b.asset, b.column}) > 0;
}

// The rules among the kinds that the test uses. Nothing if forbidden, else whether it goes by column.
inline std::optional<bool> rule(const World& world, std::string cause, std::string effect, bool same_asset) {
  if (cause.empty() || effect.empty() || world.preset == "lineage") return false;
  for (std::string* kind : {&cause, &effect}) {
    if (*kind == "homemade") *kind = "custom";
  }
  static const std::vector<std::tuple<std::string, std::string, std::string, bool, bool>> rules{
      // cause, effect, reach, by column, strict
      {"freshness", "freshness", "both", false, true},
      {"freshness", "volume", "both", false, true},
      {"volume", "freshness", "both", false, true},
      {"volume", "volume", "both", false, true},
      {"volume", "duplicates", "both", false, true},
      {"duplicates", "volume", "both", false, true},
      {"duplicates", "duplicates", "both", false, true},
      {"schema_change", "schema_change", "both", false, true},
      {"nulls", "nulls", "both", true, true},
      {"custom", "custom", "both", false, true},
      {"freshness", "referential_integrity", "downstream", false, false},
      {"volume", "referential_integrity", "downstream", false, false},
      {"schema_change", "freshness", "both", false, false},
      {"schema_change", "volume", "both", false, false},
      {"schema_change", "nulls", "both", false, false},
      {"referential_integrity", "referential_integrity", "both", true, false},
      {"referential_integrity", "nulls", "both", true, false},
      {"nulls", "referential_integrity", "both", true, false}};
  for (const auto& [from, to, reach, by_column, strict] : rules) {
    if (from == cause && to == effect && (reach == "both" || !same_asset) &&
        (strict || world.preset != "strict")) {
      return by_column;
    }
  }
  return std::nullopt;
}

using Matrix = std::vector<std::vector<char>>;

inline Matrix closure(Matrix reach) {
  for (std::size_t i = 0; i < reach.size(); ++i) reach[i][i] = 1;
  for (std::size_t via = 0; via < reach.size(); ++via) {
    for (auto& from : reach) {
      if (from[via] == 0) continue;
      for (std::size_t to = 0; to < reach.size(); ++to)
        from[to] = static_cast<char>(from[to] | reach[via][to]);
    }
  }
  return reach;
}

class Grouping {
 public:
  Grouping(const World& world, std::vector<Failure> open)
      : failures(std::move(open)), hops_(distances(world)) {
    for (const Failure& a : failures) {
      auto& row = explains_.emplace_back();
      for (const Failure& b : failures) row.push_back(&a != &b && judge(world, a, b) ? 1 : 0);
    }
    chains_ = closure(explains_);
  }

  // The first way in which I1 or I2 does not hold, or nothing.
  std::string violation() const {
    std::map<long, std::size_t> root_of;
    for (std::size_t f = 0; f < failures.size(); ++f) {
      if (failures[f].in_root_group != in_root_group(f)) return "wrong root group at " + name(f);
      if (failures[f].is_the_root != (in_root_group(f) && earliest_of_group(f) == f))
        return "wrong root " + name(f);
      if (failures[f].is_the_root && !root_of.emplace(failures[f].incident, f).second)
        return "two roots " + name(f);
      if (in_root_group(f) && failures[earliest_of_group(f)].incident != failures[f].incident) {
        return "a root group is split at " + name(f);
      }
    }
    for (std::size_t f = 0; f < failures.size(); ++f) {
      if (!reached_inside(failures[f].incident, f)) return "no chain inside its incident reaches " + name(f);
    }
    return {};
  }

  // Whether a chain through the incident's members leads from its root to this failure.
  bool reached_inside(long incident, std::size_t target) const {
    std::vector<std::size_t> reached;
    for (std::size_t f = 0; f < failures.size(); ++f) {
      if (failures[f].incident == incident && failures[f].is_the_root) reached.push_back(f);
    }
    for (std::size_t next = 0; next < reached.size(); ++next) {
      for (std::size_t f = 0; f < failures.size(); ++f) {
        const bool inside = f == target || failures[f].incident == incident;
        if (inside && explains_[reached[next]][f] != 0 &&
            std::count(reached.begin(), reached.end(), f) == 0) {
          reached.push_back(f);
        }
      }
    }
    return std::count(reached.begin(), reached.end(), target) > 0;
  }

  // The oldest incident among those of its nearest explainers.
  std::optional<long> nearest_incident(std::size_t f) const {
    std::optional<std::pair<int, long>> best;
    for (std::size_t cause = 0; cause < failures.size(); ++cause) {
      const std::pair candidate{hops_[failures[cause].asset][failures[f].asset], failures[cause].incident};
      if (explains_[cause][f] != 0 && (!best || candidate < *best)) best = candidate;
    }
    return best ? std::optional{best->second} : std::nullopt;
  }

  const std::vector<Failure> failures;

 private:
  bool judge(const World& world, const Failure& a, const Failure& b) const {
    if (hops_[a.asset][b.asset] > world.max_depth.value_or(far - 1)) return false;
    if (world.promotion_window && a.first_seen - b.first_seen > *world.promotion_window) return false;
    if (world.recency_window && b.first_seen - a.last_seen > *world.recency_window) return false;
    const auto by_column = rule(world, a.kind, b.kind, a.asset == b.asset);
    if (!by_column) return false;
    return !*by_column || a.column.empty() || b.column.empty() || columns_connected(world, a, b);
  }

  bool in_root_group(std::size_t f) const {
    for (std::size_t other = 0; other < failures.size(); ++other) {
      if (chains_[other][f] != 0 && chains_[f][other] == 0) return false;
    }
    return true;
  }

  std::size_t earliest_of_group(std::size_t f) const {
    const auto order = [&](std::size_t i) {
      return std::tuple{failures[i].first_seen, std::to_string(failures[i].asset), failures[i].monitor,
                        failures[i].column};
    };
    std::size_t earliest = f;
    for (std::size_t other = 0; other < failures.size(); ++other) {
      if (chains_[other][f] != 0 && order(other) < order(earliest)) earliest = other;
    }
    return earliest;
  }

  std::string name(std::size_t f) const { return "failure " + std::to_string(failures[f].id); }

  std::vector<std::vector<int>> hops_;
  Matrix explains_;
  Matrix chains_;
};

}  // namespace oracle
