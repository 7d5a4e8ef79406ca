// Which kinds of failure can cause which, and the limits of place and time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/time.hpp"

namespace epicenter::grouping {

enum class Reach : std::uint8_t { none = 0, same_asset = 1, downstream = 2, both = 3 };

Reach parse_reach(std::string_view text);
std::string_view reach_name(Reach reach);

// A kind as rules name it: synonyms resolved, and in lower case with underscores.
std::string rule_kind(std::string_view kind);

struct Rule {
  std::string cause;  // "*" is any kind
  std::string effect;
  Reach reach = Reach::both;  // none forbids the pair
  bool by_column = false;
  std::string origin;  // a preset's name, or "user"
};

// "strict", "balanced" or "lineage".
std::vector<Rule> preset_rules(std::string_view preset);

enum class Link : std::uint8_t { none, by_column, always };

using KindId = std::uint32_t;

// A set of kinds that may hold extra ones: kinds past the last bit share it.
using KindMask = std::uint32_t;
constexpr KindMask mask_of(KindId kind) { return KindMask{1} << std::min<KindId>(kind, 31); }

class Rules {
 public:
  // A user's rule replaces what the preset says of the pairs that it covers. The more specific wins.
  explicit Rules(std::string_view preset = "balanced", std::vector<Rule> user_rules = {});

  KindId id_of(std::string_view kind) const;
  Link link(KindId cause, KindId effect, bool same_asset) const {
    const Pair& pair = pairs_[cause * kind_count_ + effect];
    return same_asset ? pair.same_asset : pair.downstream;
  }
  KindMask causes_of(KindId effect) const { return causes_[effect]; }
  // Those that need no connected column.
  KindMask outright_causes_of(KindId effect) const { return outright_causes_[effect]; }
  KindMask effects_of(KindId cause) const { return effects_[cause]; }

  // The rules that allow something.
  const std::vector<Rule>& in_force() const { return in_force_; }

 private:
  struct Pair {
    Link same_asset = Link::none;
    Link downstream = Link::none;
  };

  void apply(const Rule& rule, bool replace);

  std::unordered_map<std::string, KindId> ids_;
  KindId kind_count_ = 0;
  std::vector<Pair> pairs_;
  std::vector<KindMask> causes_;
  std::vector<KindMask> outright_causes_;
  std::vector<KindMask> effects_;
  std::vector<Rule> in_force_;
};

// An empty limit is off.
struct Policy {
  Rules rules;
  std::optional<std::uint32_t> max_depth;
  std::optional<Duration> promotion_window;
  std::optional<Duration> recency_window;
  std::optional<Duration> recovery_grace;
  std::optional<Duration> flap_window;
};

}  // namespace epicenter::grouping
