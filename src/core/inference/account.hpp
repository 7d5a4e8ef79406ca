// An account of the symptoms as a set of faults, and the walks that weigh a candidate against it. It starts
// with a fault for each symptom. A chosen suspect replaces those below it.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/inference/odds.hpp"
#include "core/inference/scene.hpp"

namespace epicenter::inference {

struct Fault {
  graph::AssetId asset = 0;
  graph::AssetId witness = 0;  // its first symptom
  Time began;
  Case grounds;             // of a symptom: only that it is one
  std::uint32_t depth = 0;  // hops to its furthest symptom
  bool suspected = false;
  bool needed = true;  // no chosen suspect is above it
};

struct Marks {
  bool affected : 1;  // failing, or below a failure
  bool above : 1;     // has a fault on or below it
  bool barred : 1;    // above a symptom whose suspected cause a person withdrew
  bool standing : 1;
  bool taken : 1;    // chosen, or below one that is
  bool healthy : 1;  // so little below it fails that walks need not enter
  bool offered : 1;  // waiting to be judged
  bool put_off : 1;  // too costly to weigh for now
};

class Account {
 public:
  explicit Account(const Scene& scene);

  // The assets that could be suspected, each after those below it.
  const std::vector<graph::AssetId>& candidates() const { return candidates_; }
  const std::vector<Fault>& faults() const { return faults_; }
  // The position in faults() of the one on this asset, or none.
  std::uint32_t fault_on(graph::AssetId asset) const { return fault_on_[asset]; }
  Marks& marks(graph::AssetId asset) { return marks_[asset]; }
  double weight() const { return weight_; }
  // Edges crossed so far.
  std::size_t steps() const { return steps_; }
  double credit(graph::AssetId asset) const;

  // A candidate at its best, with no passes read. Nothing if that takes more than `most_steps`.
  std::optional<Fault> estimate(graph::AssetId candidate, std::size_t most_steps);
  // The same with no limit, and with the passes since a time if that is given.
  Fault weigh(graph::AssetId candidate, std::optional<Time> since = {});

  void choose(const Fault& suspect);

  // Visits what is below an asset, within max_depth and for as far as `enter` allows.
  void walk_below(graph::AssetId top, FunctionRef<bool(graph::AssetId)> enter);

 private:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  void mark_graph(const std::vector<graph::AssetId>& firing, const std::vector<graph::AssetId>& refused);
  bool is_connector(graph::AssetId asset) const;
  bool is_merely_shared(graph::AssetId asset, const Case& grounds) const;
  void begin_walk(graph::AssetId top);
  bool first_visit(graph::AssetId asset) { return std::exchange(visited_in_[asset], visit_) != visit_; }
  std::span<const graph::AssetId> cross(graph::AssetId asset);
  std::optional<Fault> make_case(graph::AssetId candidate, std::optional<Time> since, std::size_t last_step);
  void reach_faults(Case& grounds, std::optional<Time> since, std::size_t last_step);
  void count_faults(Fault& suspect);
  void count_branch(Case& grounds, graph::AssetId top, std::optional<Time> since);
  bool count_silence(Case& grounds, graph::AssetId asset, std::optional<Time> since) const;

  const Scene& scene_;
  const graph::Graph& graph_;
  double weight_;
  std::vector<graph::AssetId> candidates_;
  std::vector<Fault> faults_;
  // By asset.
  std::vector<Marks> marks_;
  std::vector<std::uint32_t> fault_on_;
  std::vector<std::uint32_t> visited_in_;
  std::uint32_t visit_ = 0;
  std::size_t steps_ = 0;
  // Of the present walk.
  std::vector<graph::Reached> queue_;
  std::vector<graph::Reached> reached_;   // assets with a fault
  std::vector<graph::AssetId> branches_;  // tops of parts that hold none
  std::vector<Time> times_;
};

}  // namespace epicenter::inference
