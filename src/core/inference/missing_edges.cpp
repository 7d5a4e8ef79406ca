// Where the edge a>b is missing, b opens an incident of its own whenever a fails. So for each asset that
// keeps being a root, look for the one whose failures match those times best. What is above a fails less
// often than that, and what is below it more often.
#include "core/inference/missing_edges.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <map>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"

namespace epicenter::inference {
namespace {

using graph::AssetId;
using graph::Direction;
using grouping::KindMask;

constexpr std::chrono::hours together_within{2};
constexpr std::size_t least_together = 3;
// That any of the assets compared matches so well by luck.
constexpr double most_chance = 0.01;
// Monitors run on schedules, so luck is counted by the day or the burst, not by the hour. A shorter history
// is taken to have been quiet before it began.
constexpr double least_occasions = 60;
// When this many incidents open at once, their timing says nothing about any pair.
constexpr std::size_t most_roots_at_once = 50;

// The failures of one asset that began together.
struct Spell {
  AssetId asset;
  Time at;
  KindMask kinds;
  KindMask causes;  // the kinds that could explain those of them that nothing did
  std::uint32_t hops;
};

using Spells = std::vector<const Spell*>;

// How another asset's spells line up with the unexplained ones of the asset in question.
struct Match {
  AssetId asset = 0;
  std::vector<std::pair<const Spell*, const Spell*>> pairs;  // the other's, and ours
  std::size_t spells = 0;                                    // the other's, of kinds that could spread to us
  std::size_t followed = 0;                                  // those of them in which we failed too
  double overlap = 0;
  std::uint64_t hops = 0;
  Duration lead{};  // in all
};

// The part of a list in order of time that lies around `at`.
std::span<const Spell* const> around(const Spells& spells, Time at) {
  return {std::ranges::lower_bound(spells, at - together_within, {}, &Spell::at),
          std::ranges::upper_bound(spells, at + together_within, {}, &Spell::at)};
}

std::size_t times_a_root(const Match& match) {
  return std::ranges::count_if(match.pairs, [](const auto& pair) { return pair.first->causes != 0; });
}

class Finder {
 public:
  Finder(const graph::Graph& graph, const grouping::Rules& rules, std::vector<Onset> onsets) : graph_(graph) {
    std::ranges::sort(onsets, {}, [](const Onset& onset) { return std::pair{onset.at, onset.asset}; });
    std::unordered_map<AssetId, std::size_t> latest;
    for (const Onset& onset : onsets) {
      poll();
      const auto [entry, added] = latest.try_emplace(onset.asset);
      if (added || onset.at - spells_[entry->second].at > together_within) {
        entry->second = spells_.size();
        spells_.push_back({onset.asset, onset.at, 0, 0, onset.hops});
      }
      Spell& spell = spells_[entry->second];
      spell.kinds |= grouping::mask_of(onset.kind);
      if (onset.unexplained) spell.causes |= rules.causes_of(onset.kind);
    }
    index();
  }

  std::vector<MissingEdge> run() {
    for (const auto& [asset, spells] : by_asset_) look_above(asset, spells);
    std::ranges::sort(edges_, {}, [&](const MissingEdge& edge) {
      return std::tuple{-std::int64_t{edge.together}, graph_.name(edge.upstream),
                        graph_.name(edge.downstream)};
    });
    return std::move(edges_);
  }

 private:
  void index() {
    double bursts = 0;
    for (const Spell& spell : spells_) {
      bursts += all_.empty() || spell.at - all_.back()->at > together_within ? 1 : 0;
      all_.push_back(&spell);
      by_asset_[spell.asset].push_back(&spell);
      if (spell.causes != 0) unexplained_.push_back(&spell);
    }
    if (all_.empty()) return;
    const std::chrono::duration<double, std::chrono::days::period> span = all_.back()->at - all_.front()->at;
    occasions_ = std::max({least_occasions, bursts, span.count() + 1});
  }

  std::unordered_set<AssetId> reached(AssetId start, Direction direction, graph::Depth depth = {}) const {
    std::unordered_set<AssetId> assets{start};
    for (const graph::Reached& next : graph_.walk(start, direction, depth)) assets.insert(next.asset);
    return assets;
  }

  void look_above(AssetId asset, const Spells& spells) {
    Spells open;
    std::ranges::copy_if(spells, std::back_inserter(open), [&](const Spell* spell) {
      return spell->causes != 0 && around(unexplained_, spell->at).size() <= most_roots_at_once;
    });
    if (open.size() < least_together) return;
    // Lineage may have been mended since.
    const std::unordered_set<AssetId> above = reached(asset, Direction::upstream);
    std::erase_if(open, [&](const Spell* spell) {
      return std::ranges::any_of(around(all_, spell->at), [&](const Spell* other) {
        poll();
        return other->asset != asset && (other->kinds & spell->causes) != 0 && above.contains(other->asset);
      });
    });
    std::unordered_set<AssetId> connected = reached(asset, Direction::downstream);
    connected.insert(above.begin(), above.end());

    // It may lack several inputs.
    std::unordered_set<AssetId> suggested;
    while (const std::optional<Match> match = best_match(open, spells, connected)) {
      if (is_upstream(*match, spells) && !share_an_input(*match, asset)) {
        const AssetId upstream = highest_equal(*match);
        if (suggested.insert(upstream).second) {
          edges_.push_back({upstream, asset, static_cast<std::uint32_t>(match->pairs.size()),
                            describe(*match, upstream, asset)});
        }
      }
      std::erase_if(
          open, [&](const Spell* spell) { return !around(by_asset_.at(match->asset), spell->at).empty(); });
    }
  }

  std::optional<Match> best_match(const Spells& open, const Spells& own,
                                  const std::unordered_set<AssetId>& connected) const {
    std::unordered_map<AssetId, Match> matches;
    KindMask causes = 0;
    for (const Spell* spell : open) {
      causes |= spell->causes;
      for (const Spell* other : around(all_, spell->at)) {
        poll();
        if ((other->kinds & spell->causes) == 0 || connected.contains(other->asset)) continue;
        Match& match = matches[other->asset];
        if (!match.pairs.empty() && (match.pairs.back().first == other || match.pairs.back().second == spell))
          continue;
        match.asset = other->asset;
        match.pairs.emplace_back(other, spell);
        match.hops += other->hops;
        match.lead += spell->at - other->at;
      }
    }
    // Of equal matches the highest is the safest: an edge from it is true, if indirect, whichever is missing.
    const auto rank = [&](const Match& match) {
      return std::tuple{-match.overlap, match.hops, -match.lead, graph_.name(match.asset)};
    };
    std::optional<Match> best;
    for (auto& [asset, match] : matches) {
      if (match.pairs.size() < least_together) continue;
      for (const Spell* other : by_asset_.at(asset)) {
        poll();
        if ((other->kinds & causes) == 0) continue;
        ++match.spells;
        match.followed += around(own, other->at).empty() ? 0 : 1;
      }
      const auto together = static_cast<double>(match.pairs.size());
      match.overlap = together / static_cast<double>(open.size() + match.spells - match.followed);
      if ((!best || rank(match) < rank(*best)) && 2 * match.followed >= match.spells &&
          chance(match, open.size()) * static_cast<double>(matches.size()) <= most_chance) {
        best = match;
      }
    }
    return best;
  }

  // Of matching this often, if the two had nothing to do with each other.
  double chance(const Match& match, std::size_t tries) const {
    const boost::math::binomial luck{static_cast<double>(tries),
                                     std::min(1.0, static_cast<double>(match.spells) / occasions_)};
    return cdf(complement(luck, static_cast<double>(match.pairs.size() - 1)));
  }

  // A cause tends to come first, and seldom fails without its effect. Seen from the other asset, this gives
  // the opposite answer.
  bool is_upstream(const Match& match, const Spells& own) const {
    const Spells& others = by_asset_.at(match.asset);
    std::int64_t votes = 0;
    for (const Spell* spell : own) {
      const auto beside = around(others, spell->at);
      votes += beside.empty()                   ? 1
               : beside.front()->at < spell->at ? 2
               : beside.front()->at > spell->at ? -2
                                                : 0;
    }
    for (const Spell* other : others) votes -= around(own, other->at).empty() ? 1 : 0;
    // If it was never a root at those times, an edge the other way would explain nothing.
    return times_a_root(match) == 0 ||
           (votes != 0 ? votes > 0 : graph_.name(match.asset) < graph_.name(own.front()->asset));
  }

  // Checks miss, so the best match may be any lucky reader of the real input. This is the highest asset above
  // it that was broken on nearly all the same occasions. An edge from there is true, if perhaps indirect.
  AssetId highest_equal(const Match& match) const {
    const std::unordered_set<AssetId> line = reached(match.asset, Direction::upstream);
    std::unordered_map<AssetId, std::size_t> times_broken;
    for (const auto& [other, own] : match.pairs) {
      std::vector<AssetId> broken;
      std::unordered_set<AssetId> seen;
      const auto add = [&](AssetId asset) {
        poll();
        if (line.contains(asset) && seen.insert(asset).second) broken.push_back(asset);
      };
      for (const Spell* spell : around(all_, other->at)) {
        if ((spell->kinds & own->causes) != 0) add(spell->asset);
      }
      for (std::size_t next = 0; next < broken.size(); ++next)
        std::ranges::for_each(graph_.children(broken[next]), add);
      for (const AssetId asset : broken) ++times_broken[asset];
    }
    const std::size_t needed =
        match.pairs.size() - std::min<std::size_t>(match.pairs.size() / 4, least_together - 1);
    AssetId highest = match.asset;
    for (const auto& [asset, times] : times_broken) {
      if (times >= needed && graph_.component(asset) < graph_.component(highest)) highest = asset;
    }
    return highest;
  }

  // Two readers of one unwatched asset open incidents together with no edge between them.
  bool share_an_input(const Match& match, AssetId asset) const {
    constexpr std::uint32_t near = 2;
    if (2 * times_a_root(match) <= match.pairs.size()) return false;
    const std::unordered_set<AssetId> inputs = reached(asset, Direction::upstream, near);
    return std::ranges::any_of(reached(match.asset, Direction::upstream, near), [&](AssetId input) {
      return inputs.contains(input) && !by_asset_.contains(input);
    });
  }

  std::string describe(const Match& match, AssetId suggested, AssetId asset) const {
    std::vector<Duration> leads;
    for (const auto& [other, own] : match.pairs) {
      if (other->at < own->at) leads.push_back(own->at - other->at);
    }
    std::ranges::sort(leads);
    const std::string upstream = one_line(graph_.name(match.asset));
    const std::string downstream = one_line(graph_.name(asset));
    std::string text = downstream + " opened an incident within " + format_duration(together_within) +
                       " of a failure of " + upstream + " " + count_of(std::ssize(match.pairs), "time") +
                       ", last at " + format_time(match.pairs.back().second->at) + ". ";
    text += leads.empty() ? "Their order does not show the direction. "
                          : upstream + " came first " + count_of(std::ssize(leads), "time") +
                                ", typically by " + format_duration(leads[leads.size() / 2]) + ". ";
    if (suggested != match.asset)
      text += "Those failures came from " + one_line(graph_.name(suggested)) + " or above it. ";
    return text + upstream + " failed without " + downstream + " " +
           count_of(static_cast<std::int64_t>(match.spells - match.followed), "time") + ".";
  }

  const graph::Graph& graph_;
  std::vector<Spell> spells_;
  // In order of time.
  Spells all_;
  Spells unexplained_;
  std::map<AssetId, Spells> by_asset_;
  double occasions_ = least_occasions;
  std::vector<MissingEdge> edges_;
};

}  // namespace

std::vector<MissingEdge> find_missing_edges(const graph::Graph& graph, const grouping::Rules& rules,
                                            std::vector<Onset> onsets) {
  return Finder{graph, rules, std::move(onsets)}.run();
}

}  // namespace epicenter::inference
