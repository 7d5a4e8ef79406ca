#include "core/inference/passes.hpp"

#include <algorithm>

#include "core/inference/symptoms.hpp"

namespace epicenter::inference {
namespace {

// One lookup costs about as much as scanning this many rows.
constexpr std::size_t rows_per_lookup = 50;

}  // namespace

void Passes::add(std::string_view asset_name, std::string_view kind, Time passed_at) {
  // A table that has stopped loading goes on passing its other checks.
  const bool fresh = kind.empty() || kind == cause_kind;
  if (!fresh && kind != "volume") return;
  const auto asset = state_.graph().find(asset_name);
  if (!asset) return;
  LastPass& last = passes_[*asset];
  last.sound = std::max(last.sound, passed_at);
  if (fresh) last.fresh = std::max(last.fresh, passed_at);
}

LastPass Passes::on(graph::AssetId asset) {
  const auto add_check = [&](const grouping::Check& check) {
    if (check.placed && check.passed) add(check.asset, check.kind, check.passed->at);
  };
  if (looked_up_.empty()) {
    looked_up_.resize(state_.graph().size());
    for (const auto& [key, check] : state_.checks) {
      if (check.storage.changed) add_check(check);
    }
  }
  if (!scanned_ && !looked_up_[asset]) {
    looked_up_[asset] = true;
    scanned_ = ++lookups_ * rows_per_lookup > state_.graph().size();
    if (scanned_) {
      scan_(
          [&](std::string_view name, std::string_view kind, Time passed_at) { add(name, kind, passed_at); });
    } else {
      std::ranges::for_each(state_.history().checks_on(state_.graph().name(asset)), add_check);
    }
  }
  const auto found = passes_.find(asset);
  return found != passes_.end() ? found->second : LastPass{};
}

}  // namespace epicenter::inference
