// Weighs "this one asset broke" against "each of these broke by itself". Weights are natural logarithms of
// odds. Each fault that a suspect makes unnecessary counts for it, and each asset that it should have made
// stale, but that has not failed, counts against it.
#include "core/inference/suspects.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "core/base/cancel.hpp"

namespace epicenter::inference {
namespace {

using graph::AssetId;
using graph::Direction;
using grouping::none;

// A fault is as unlikely as the warehouse is large, given this many on a bad night.
constexpr double usual_faults = 5;
constexpr double least_fault_weight = 2;
constexpr double most_fault_weight = 6;
// Hiding a fault is worse than a needless page, so a suspect must win by this much.
constexpr double margin = 2.5;
constexpr double connector_credit = 1.5;
constexpr double standing_credit = 0.4;
// Against a suspect: an asset with no known check, and one whose check has not reported since.
constexpr double unmonitored_weight = 0.3;
constexpr double silent_weight = 1;
// Staleness may not reach a branch, or nobody may watch it, so no branch counts for more than this.
constexpr double most_branch_weight = 10;

// What the search knows of an asset.
struct Marks {
  bool affected : 1;  // failing, or below a failure
  bool above : 1;     // above a symptom
  bool barred : 1;    // above a symptom whose suspected cause a person withdrew
  bool healthy : 1;   // so little below it fails that walks need not enter
  bool taken : 1;     // chosen, or below one that is
  bool standing : 1;
};

// One fault of the present account: a symptom, or a chosen suspect.
struct Fault {
  AssetId asset;
  Time began;
  std::uint32_t symptoms = 1;
  std::uint32_t depth = 0;  // hops to its furthest symptom
  bool suspected = false;
  bool needed = true;  // no chosen suspect is above it
  double doubt = 0;
  std::uint32_t replaced = 0;  // faults
};

// The evidence on one candidate.
struct Case {
  Fault fault;
  std::uint32_t not_failing = 0;  // known checks
};

class Choice {
 public:
  explicit Choice(const Scene& scene)
      : scene_(scene),
        graph_(scene.graph),
        marks_(graph_.size()),
        fault_on_(graph_.size(), none),
        visited_in_(graph_.size()),
        fault_weight_(fault_weight(usual_faults)) {}

  std::vector<Suspect> run() {
    const std::vector<AssetId> candidates = survey();
    for (const Suspect& suspect : scene_.fixed) {
      if (!marks_[suspect.asset].taken) {
        Fault fault = weigh(suspect.asset).fault;
        fault.began = suspect.began;
        fault.replaced = 0;
        choose(fault);
      }
    }
    for (const AssetId candidate : candidates) consider(candidate);
    choose_best();
    return answer();
  }

 private:
  double fault_weight(double faults) const {
    return std::clamp(std::log(static_cast<double>(graph_.size()) / faults), least_fault_weight,
                      most_fault_weight);
  }

  bool is_connector(AssetId asset) const {
    return graph_.type(asset) == "connector" || graph_.name(asset).starts_with("connector.");
  }

  // Marks the graph, and returns the assets above symptoms, each after those below it.
  std::vector<AssetId> survey() {
    std::vector<AssetId> firing;
    std::vector<AssetId> refused;
    for (const Symptom& symptom : scene_.symptoms) {
      if (symptom.refused) refused.push_back(symptom.asset);
      if (symptom.refused || symptom.cleared_at) continue;
      firing.push_back(symptom.asset);
      fault_on_[symptom.asset] = faults_.size();
      faults_.push_back({symptom.asset, symptom.began});
    }
    for (const AssetId asset : scene_.standing) marks_[asset].standing = true;
    for (const auto& reached : graph_.walk(refused, Direction::upstream)) marks_[reached.asset].barred = true;
    for (const AssetId asset : scene_.failing) marks_[asset].affected = true;
    for (const auto& reached : graph_.walk(scene_.failing, Direction::downstream, scene_.max_depth)) {
      marks_[reached.asset].affected = true;
    }
    for (const AssetId asset : firing) marks_[asset].above = marks_[asset].affected = true;

    std::vector<std::uint64_t> order;
    for (const auto& reached : graph_.walk(firing, Direction::upstream, scene_.max_depth)) {
      Marks& marks = marks_[reached.asset];
      marks.above = true;
      if (marks.standing || (!marks.affected && !marks.barred)) {
        order.push_back(std::uint64_t{graph_.component(reached.asset)} << 32U | reached.asset);
      }
    }
    std::ranges::sort(order, std::greater{});
    return {order.begin(), order.end()};
  }

  bool first_visit(AssetId asset) {
    poll();
    ++steps_;
    return std::exchange(visited_in_[asset], visit_) != visit_;
  }

  // Adds an asset that has not failed to the case. False if it is known to be fresh.
  bool count_silence(Case& evidence, AssetId asset, std::optional<Time> since) {
    if (marks_[asset].affected) return true;
    const Time passed = since ? scene_.last_pass(asset).fresh : Time::min();
    const bool known = passed != Time::min();
    const bool fresh = known && passed >= since;
    evidence.not_failing += known ? 1 : 0;
    evidence.fault.doubt += fresh ? fault_weight_ : known ? silent_weight : unmonitored_weight;
    return !fresh;
  }

  // Walks from a candidate towards the symptoms. Passes are read only once `since` is given, so without it
  // the case is at its best.
  Case weigh(AssetId candidate, std::optional<Time> since = {}) {
    Case evidence{.fault = {.asset = candidate, .symptoms = 0, .suspected = true}};
    ++visit_;
    first_visit(candidate);
    queue_.assign(1, {candidate, 0});
    branches_.clear();
    reached_.clear();
    for (std::size_t next = 0; next < queue_.size(); ++next) {
      const auto [asset, hops] = queue_[next];
      if (hops == scene_.max_depth) break;
      for (const AssetId child : graph_.children(asset)) {
        const Marks marks = marks_[child];
        if ((marks.affected && !marks.above) || !first_visit(child)) continue;
        if (fault_on_[child] != none) reached_.push_back({fault_on_[child], hops + 1});
        if (marks.taken) continue;
        if (marks.healthy) {
          evidence.fault.doubt += most_branch_weight;
        } else if (!marks.above) {
          branches_.push_back(child);
        } else if (count_silence(evidence, child, since)) {
          queue_.push_back({child, hops + 1});
        }
      }
    }
    count_faults(evidence.fault);
    for (const AssetId branch : branches_) {
      if (is_hopeless(evidence.fault)) break;
      count_branch(evidence, branch, since);
    }
    return evidence;
  }

  // Counts those of the faults reached that began together.
  void count_faults(Fault& suspect) {
    std::erase_if(reached_, [&](const graph::Reached& reached) {
      const Fault& fault = faults_[reached.asset];
      return !fault.needed || (scene_.max_depth && reached.hops + fault.depth > *scene_.max_depth);
    });
    if (reached_.empty()) return;
    times_.clear();
    for (const auto& reached : reached_) times_.push_back(faults_[reached.asset].began);
    std::ranges::sort(times_);
    const std::span<const Time> together = busiest_stretch(times_, scene_.window);
    suspect.began = together.front();
    for (const auto& reached : reached_) {
      const Fault& fault = faults_[reached.asset];
      if (fault.began < together.front() || fault.began > together.back()) continue;
      ++suspect.replaced;
      suspect.symptoms += fault.symptoms;
      suspect.depth = std::max(suspect.depth, reached.hops + fault.depth);
    }
  }

  // Counts a part of the graph that holds no symptom.
  void count_branch(Case& evidence, AssetId top, std::optional<Time> since) {
    const double limit = evidence.fault.doubt + most_branch_weight;
    queue_.assign(1, {top, 0});
    for (std::size_t next = 0; next < queue_.size() && evidence.fault.doubt < limit; ++next) {
      if (!count_silence(evidence, queue_[next].asset, since)) continue;
      for (const AssetId child : graph_.children(queue_[next].asset)) {
        const Marks marks = marks_[child];
        if (!marks.affected && !marks.taken && first_visit(child)) queue_.push_back({child, 0});
      }
    }
  }

  double credit(AssetId asset) const {
    return (is_connector(asset) ? connector_credit : 0) + (marks_[asset].standing ? standing_credit : 0);
  }

  static double gain(const Fault& suspect, double fault_weight) {
    return (suspect.replaced - 1.0) * fault_weight - suspect.doubt;
  }

  bool is_hopeless(const Fault& suspect) const { return gain(suspect, fault_weight_) < -most_branch_weight; }

  bool wins(const Fault& suspect, double fault_weight) const {
    return suspect.replaced >= 2 && gain(suspect, fault_weight) + credit(suspect.asset) > margin;
  }

  // What each fault costs if this suspect accounts for it. The cheapest is chosen first.
  double price(const Fault& suspect) const {
    return (fault_weight_ + suspect.doubt - credit(suspect.asset)) / suspect.replaced;
  }

  void consider(AssetId candidate) {
    // With one way down to the symptoms, the asset on that way is the better suspect.
    std::size_t ways = 0;
    std::size_t open_ways = 0;
    for (const AssetId child : graph_.children(candidate)) {
      ways += marks_[child].above ? 1 : 0;
      open_ways += marks_[child].above && !marks_[child].healthy ? 1 : 0;
    }
    if (open_ways == 0) marks_[candidate].healthy = true;
    if (open_ways == 0 || marks_[candidate].taken || (ways == 1 && credit(candidate) == 0)) return;
    const Fault suspect = weigh(candidate).fault;
    marks_[candidate].healthy = is_hopeless(suspect);
    if (wins(suspect, fault_weight_)) offer(suspect);
  }

  struct Offer {
    double price;
    std::string_view name;  // for ties, so that the order in which lineage arrived does not matter
    AssetId asset;
    auto operator<=>(const Offer&) const = default;
  };

  void offer(const Fault& suspect) {
    offers_.push({price(suspect), graph_.name(suspect.asset), suspect.asset});
  }

  // The whole case on a candidate, if it holds.
  std::optional<Fault> judge(AssetId candidate) {
    if (marks_[candidate].taken) return std::nullopt;
    const Fault at_best = weigh(candidate).fault;
    if (!wins(at_best, fault_weight_)) return std::nullopt;
    const LastPass own = scene_.last_pass(candidate);
    if (own.sound >= at_best.began) return std::nullopt;
    Case evidence = weigh(candidate, at_best.began);
    // Its own check would most likely have fired.
    if (own.fresh != Time::min()) evidence.fault.doubt += silent_weight;
    if (!wins(evidence.fault, fault_weight_) || evidence.not_failing > evidence.fault.symptoms)
      return std::nullopt;
    return evidence.fault;
  }

  // A case only weakens as passes are read and other suspects are chosen, so each is judged when it is first
  // in line, and goes back if it no longer is.
  void choose_best() {
    while (!offers_.empty()) {
      const AssetId candidate = offers_.top().asset;
      offers_.pop();
      const std::optional<Fault> suspect = judge(candidate);
      if (!suspect) continue;
      if (!offers_.empty() && price(*suspect) > offers_.top().price) {
        offer(*suspect);
      } else {
        choose(*suspect);
      }
    }
  }

  // Visits a suspect and what is below it, for as far as `enter` allows.
  template <typename Enter>
  void walk_below(AssetId suspect, const Enter& enter) {
    ++visit_;
    first_visit(suspect);
    queue_.assign(1, {suspect, 0});
    for (std::size_t next = 0; next < queue_.size() && queue_[next].hops != scene_.max_depth; ++next) {
      const auto [asset, hops] = queue_[next];
      for (const AssetId child : graph_.children(asset)) {
        if (first_visit(child) && enter(child)) queue_.push_back({child, hops + 1});
      }
    }
  }

  // Like any failure, a suspect takes in all that is below it.
  void choose(const Fault& suspect) {
    walk_below(suspect.asset, [&](AssetId asset) {
      if (fault_on_[asset] != none) faults_[fault_on_[asset]].needed = false;
      Marks& marks = marks_[asset];
      const bool enter = !marks.taken && (marks.above || !marks.affected);
      marks.taken = true;
      return enter;
    });
    marks_[suspect.asset].taken = marks_[suspect.asset].above = true;
    fault_on_[suspect.asset] = faults_.size();
    faults_.push_back(suspect);
  }

  // With many faults at once, coincidence is likelier than was assumed.
  void drop_coincidences(std::vector<Fault>& suspects) const {
    std::vector<Time> onsets;
    for (const Fault& fault : faults_) {
      if (fault.needed) onsets.push_back(fault.began);
    }
    std::ranges::sort(onsets);
    std::erase_if(suspects, [&](const Fault& suspect) {
      auto crowd = std::ssize(onsets);
      if (scene_.window) {
        crowd = std::ranges::upper_bound(onsets, suspect.began + *scene_.window) -
                std::ranges::lower_bound(onsets, suspect.began - *scene_.window);
      }
      return suspect.replaced > 0 && !wins(suspect, fault_weight(std::max<double>(usual_faults, crowd)));
    });
  }

  // A suspect must have two symptoms that no other accounts for. The last chosen are the first to go.
  void drop_redundant(std::vector<Fault>& suspects) {
    std::vector<std::vector<std::uint32_t>> symptoms_of(suspects.size());
    std::vector<std::uint32_t> accounts(faults_.size());
    for (std::size_t i = 0; i < suspects.size(); ++i) {
      walk_below(suspects[i].asset, [&](AssetId asset) {
        if (const std::uint32_t fault = fault_on_[asset]; fault != none && !faults_[fault].suspected) {
          symptoms_of[i].push_back(fault);
          ++accounts[fault];
        }
        return marks_[asset].above;
      });
    }
    for (std::size_t i = suspects.size(); i-- > 0;) {
      const auto own =
          std::ranges::count_if(symptoms_of[i], [&](auto fault) { return accounts[fault] == 1; });
      if (own >= 2 || suspects[i].replaced == 0) continue;
      suspects[i].needed = false;
      for (const std::uint32_t fault : symptoms_of[i]) --accounts[fault];
    }
  }

  std::vector<Suspect> answer() {
    std::vector<Fault> suspects = faults_;
    std::erase_if(suspects, [](const Fault& fault) { return !fault.suspected || !fault.needed; });
    drop_coincidences(suspects);
    drop_redundant(suspects);
    std::vector<Suspect> chosen;
    for (const Fault& suspect : suspects) {
      if (suspect.needed) chosen.push_back({suspect.asset, suspect.began});
    }
    return chosen;
  }

  const Scene& scene_;
  const graph::Graph& graph_;
  std::vector<Marks> marks_;
  std::vector<Fault> faults_;
  std::vector<std::uint32_t> fault_on_;  // by asset
  std::vector<std::uint32_t> visited_in_;
  std::uint32_t visit_ = 0;
  std::size_t steps_ = 0;
  double fault_weight_;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers_;
  // Scratch space for walks.
  std::vector<graph::Reached> queue_;
  std::vector<graph::Reached> reached_;
  std::vector<AssetId> branches_;
  std::vector<Time> times_;
};

}  // namespace

std::vector<Suspect> choose_suspects(const Scene& scene) { return Choice{scene}.run(); }

std::span<const Time> busiest_stretch(std::span<const Time> times, std::optional<Duration> window) {
  if (!window) return times;
  std::span<const Time> best;
  for (std::size_t first = 0, last = 0; last < times.size(); ++last) {
    while (times[last] - times[first] > *window) ++first;
    if (last - first + 1 > best.size()) best = times.subspan(first, last - first + 1);
  }
  return best;
}

}  // namespace epicenter::inference
