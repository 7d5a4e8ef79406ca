#include "core/grouping/rules.hpp"

#include <array>

#include "core/alerts/alert.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace epicenter::grouping {
namespace {

// An alert with no kind groups on lineage alone, whatever the rules say.
constexpr KindId no_kind = 0;

constexpr std::array<std::string_view, 4> reach_names{"none", "same_asset", "downstream", "both"};

bool includes(Reach reach, Reach part) { return (static_cast<int>(reach) & static_cast<int>(part)) != 0; }

bool covers(const Rule& wide, const Rule& narrow) {
  return (wide.cause == "*" || wide.cause == narrow.cause) &&
         (wide.effect == "*" || wide.effect == narrow.effect);
}

// Later rules win: specific over wildcard, and then forbidding over allowing.
int precedence(const Rule& rule) {
  return (rule.cause != "*" ? 2 : 0) + (rule.effect != "*" ? 2 : 0) + (rule.reach == Reach::none ? 1 : 0);
}

}  // namespace

Reach parse_reach(std::string_view text) {
  const auto* found = std::find(reach_names.begin() + 1, reach_names.end(), keyword(text));
  if (found != reach_names.end()) return static_cast<Reach>(found - reach_names.begin());
  throw Error(sqlstate::invalid_value,
              "unknown reach " + in_quotes(text) + ": use same_asset, downstream or both");
}

std::string_view reach_name(Reach reach) { return reach_names.at(static_cast<std::size_t>(reach)); }

std::string rule_kind(std::string_view kind) { return keyword(alerts::canonical_kind(kind)); }

Rules::Rules(std::string_view preset, std::vector<Rule> user_rules) : in_force_(preset_rules(preset)) {
  const auto name = [&](std::string_view kind) { return ids_.emplace(kind, ids_.size()).second; };
  name("");
  for (const std::string_view kind : alerts::familiar_kinds()) name(kind);
  for (const Rule& rule : user_rules) {
    for (const std::string& kind : {rule.cause, rule.effect}) {
      // A kind that the user names stops grouping like custom, but still groups with itself.
      if (kind != "*" && name(kind)) in_force_.push_back({kind, kind, Reach::both, false, "user"});
    }
  }
  kind_count_ = ids_.size();
  pairs_.assign(std::size_t{kind_count_} * kind_count_, {});
  for (KindId kind = 0; kind < kind_count_; ++kind) {
    pairs_[kind] = pairs_[std::size_t{kind} * kind_count_] = {Link::always, Link::always};
  }

  for (const Rule& rule : in_force_) apply(rule, false);
  std::ranges::stable_sort(user_rules, {}, precedence);
  for (Rule& rule : user_rules) {
    apply(rule, true);
    std::erase_if(in_force_, [&](const Rule& earlier) { return covers(rule, earlier); });
    if (rule.reach != Reach::none) in_force_.push_back(std::move(rule));
  }

  causes_ = outright_causes_ = effects_ = std::vector<KindMask>(kind_count_);
  for (KindId cause = 0; cause < kind_count_; ++cause) {
    for (KindId effect = 0; effect < kind_count_; ++effect) {
      const Link loosest = std::max(link(cause, effect, true), link(cause, effect, false));
      if (loosest == Link::none) continue;
      causes_[effect] |= mask_of(cause);
      effects_[cause] |= mask_of(effect);
      if (loosest == Link::always) outright_causes_[effect] |= mask_of(cause);
    }
  }
}

void Rules::apply(const Rule& rule, bool replace) {
  const auto range = [&](const std::string& kind) {
    return kind == "*" ? std::pair{no_kind + 1, kind_count_} : std::pair{ids_.at(kind), ids_.at(kind) + 1};
  };
  const auto [first_cause, end_cause] = range(rule.cause);
  const auto [first_effect, end_effect] = range(rule.effect);
  const Link allowed = rule.by_column ? Link::by_column : Link::always;
  for (KindId cause = first_cause; cause < end_cause; ++cause) {
    for (KindId effect = first_effect; effect < end_effect; ++effect) {
      Pair& pair = pairs_[cause * kind_count_ + effect];
      if (replace) pair = {};
      if (includes(rule.reach, Reach::same_asset)) pair.same_asset = std::max(pair.same_asset, allowed);
      if (includes(rule.reach, Reach::downstream)) pair.downstream = std::max(pair.downstream, allowed);
    }
  }
}

KindId Rules::id_of(std::string_view kind) const {
  auto found = ids_.find(std::string{kind});
  if (found == ids_.end()) found = ids_.find(rule_kind(kind));
  return found != ids_.end() ? found->second : ids_.at("custom");
}

}  // namespace epicenter::grouping
