// A weighted set cover, solved greedily: the candidate that accounts for faults most cheaply goes first.
#include "core/inference/suspects.hpp"

#include <algorithm>
#include <queue>

#include "core/inference/account.hpp"

namespace epicenter::inference {
namespace {

using graph::AssetId;

// Weighing every candidate in full is quadratic in a dense graph. So cheap ones go first, each round allows
// longer walks, which earlier choices cut short, and the search ends after work in proportion to the
// symptoms. What it leaves unweighed costs pages, and hides nothing.
constexpr std::size_t first_round_steps = 200'000;
constexpr std::size_t least_budget = 600'000;
constexpr std::size_t steps_per_symptom = 100;
constexpr std::size_t shortest_walk = 16;
constexpr std::size_t steps_per_child = 5;  // so that a connector with many tables need not wait

struct Offer {
  double price;
  std::string_view name;  // for ties, so that the order in which lineage arrived does not matter
  AssetId asset;

  auto operator<=>(const Offer&) const = default;
};

class Choice {
 public:
  explicit Choice(const Scene& scene)
      : scene_(scene),
        account_(scene),
        budget_(std::max(least_budget, steps_per_symptom * account_.faults().size())) {}

  std::vector<Suspect> run() {
    for (const Suspect& suspect : scene_.fixed) keep(suspect);
    std::vector<AssetId> waiting = account_.candidates();
    std::size_t most_steps = std::max(shortest_walk, first_round_steps / (waiting.size() + 1));
    // The first round is linear, so it always runs to its end.
    for (bool first = true; !waiting.empty() && (first || account_.steps() < budget_);
         first = false, most_steps *= 4) {
      std::erase_if(waiting, [&](AssetId candidate) {
        const bool done = (!first && account_.steps() >= budget_) || consider(candidate, most_steps);
        account_.marks(candidate).put_off = !done;
        return done;
      });
      choose_best();
    }
    return answer();
  }

 private:
  void keep(const Suspect& suspect) {
    if (account_.marks(suspect.asset).taken) return;
    Fault fault = account_.weigh(suspect.asset);
    fault.began = suspect.began;
    fault.grounds.faults = 0;  // which spares it from being judged
    account_.choose(fault);
  }

  // Offers a candidate that might win. False if it has to wait for a later round.
  bool consider(AssetId candidate, std::size_t most_steps) {
    Marks& marks = account_.marks(candidate);
    if (marks.taken) return true;
    std::size_t ways = 0;
    std::size_t healthy_ways = 0;
    bool waits = false;
    for (const AssetId child : scene_.graph.children(candidate)) {
      const Marks below = account_.marks(child);
      ways += below.above ? 1 : 0;
      healthy_ways += below.healthy && !below.taken ? 1 : 0;
      // In a cycle, each would wait for the next.
      waits = waits || (below.put_off && scene_.graph.component(child) != scene_.graph.component(candidate));
    }
    // What is suspected already must not lapse for want of time.
    if (waits && !marks.standing) return false;
    marks.healthy = healthy_ways == ways;
    // With one way down to the symptoms, the asset on that way is the better suspect.
    if (marks.healthy || (ways == 1 && account_.credit(candidate) == 0)) return true;
    const std::optional<Fault> suspect =
        marks.standing
            ? account_.weigh(candidate)
            : account_.estimate(candidate,
                                most_steps + steps_per_child * scene_.graph.children(candidate).size());
    if (!suspect) return false;
    marks.healthy = suspect->grounds.is_hopeless(account_.weight());
    if (suspect->grounds.wins(account_.weight())) offer(*suspect);
    return true;
  }

  void offer(const Fault& suspect) {
    account_.marks(suspect.asset).offered = true;
    offers_.push({suspect.grounds.price(account_.weight()), scene_.graph.name(suspect.asset), suspect.asset});
  }

  // The whole case on a candidate, if it wins.
  std::optional<Fault> judge(AssetId candidate) {
    account_.marks(candidate).offered = false;
    if (account_.marks(candidate).taken) return std::nullopt;
    const Fault at_best = account_.weigh(candidate);
    if (!at_best.grounds.wins(account_.weight())) return std::nullopt;
    const LastPass own = scene_.last_pass(candidate);
    if (own.sound >= at_best.began) return std::nullopt;
    Fault suspect = account_.weigh(candidate, at_best.began);
    // Its own check would most likely have fired.
    if (own.fresh != Time::min()) suspect.grounds.doubt += silent_doubt;
    return suspect.grounds.wins(account_.weight()) ? std::optional{suspect} : std::nullopt;
  }

  // A case weakens as passes are read and other suspects are chosen, so each is judged when it is first in
  // line, and goes back if it no longer is.
  void choose_best() {
    while (!offers_.empty()) {
      const AssetId candidate = offers_.top().asset;
      offers_.pop();
      std::optional<Fault> suspect = account_.marks(candidate).offered ? judge(candidate) : std::nullopt;
      if (suspect && !offers_.empty() && suspect->grounds.price(account_.weight()) > offers_.top().price) {
        offer(*suspect);
        continue;
      }
      if (suspect && choose_below(candidate)) suspect = judge(candidate);
      if (suspect) account_.choose(*suspect);
    }
  }

  // A wide suspect must beat the narrower ones below it, not only their symptoms. Says whether there were
  // any.
  bool choose_below(AssetId candidate) {
    std::vector<AssetId> narrower;
    account_.walk_below(candidate, [&](AssetId asset) {
      const Marks marks = account_.marks(asset);
      // The assets of one cycle are equally wide.
      if (marks.offered && scene_.graph.component(asset) != scene_.graph.component(candidate))
        narrower.push_back(asset);
      return marks.above && !marks.taken;
    });
    std::ranges::sort(narrower, std::greater{}, [&](AssetId asset) { return scene_.graph.component(asset); });
    bool any = false;
    for (const AssetId asset : narrower) {
      const std::optional<Fault> suspect = judge(asset);
      if (suspect) account_.choose(*suspect);
      any = any || suspect;
    }
    return any;
  }

  // With many faults at once, coincidence is likelier than was assumed.
  void drop_coincidences(std::vector<Fault>& suspects) const {
    std::vector<Time> onsets;
    for (const Fault& fault : account_.faults()) {
      if (fault.needed) onsets.push_back(fault.began);
    }
    std::ranges::sort(onsets);
    std::erase_if(suspects, [&](const Fault& suspect) {
      std::size_t crowd = onsets.size();
      if (scene_.window) {
        crowd = std::ranges::upper_bound(onsets, suspect.began + *scene_.window) -
                std::ranges::lower_bound(onsets, suspect.began - *scene_.window);
      }
      return suspect.grounds.faults > 0 && !suspect.grounds.wins(fault_weight(scene_.graph.size(), crowd));
    });
  }

  // A suspect must have two symptoms that no other accounts for. The last chosen are the first to go.
  void drop_redundant(std::vector<Fault>& suspects) {
    std::vector<std::vector<std::uint32_t>> symptoms_of(suspects.size());
    std::vector<std::uint32_t> suspects_above(account_.faults().size());
    for (std::size_t i = 0; i < suspects.size(); ++i) {
      account_.walk_below(suspects[i].asset, [&](AssetId asset) {
        const std::uint32_t fault = account_.fault_on(asset);
        if (fault != grouping::none && !account_.faults()[fault].suspected) {
          symptoms_of[i].push_back(fault);
          ++suspects_above[fault];
        }
        return account_.marks(asset).above;
      });
    }
    for (std::size_t i = suspects.size(); i-- > 0;) {
      const auto own =
          std::ranges::count_if(symptoms_of[i], [&](auto fault) { return suspects_above[fault] == 1; });
      if (own >= 2 || suspects[i].grounds.faults == 0) continue;
      suspects[i].needed = false;
      for (const std::uint32_t fault : symptoms_of[i]) --suspects_above[fault];
    }
  }

  std::vector<Suspect> answer() {
    std::vector<Fault> suspects = account_.faults();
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
  Account account_;
  std::size_t budget_;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers_;
};

}  // namespace

std::vector<Suspect> choose_suspects(const Scene& scene) { return Choice{scene}.run(); }

}  // namespace epicenter::inference
