// When the checks on an asset last passed.
#pragma once

#include <string_view>
#include <unordered_map>

#include "core/base/function_ref.hpp"
#include "core/grouping/state.hpp"

namespace epicenter::inference {

// Time::min() is never.
struct LastPass {
  Time fresh = Time::min();  // of a freshness check, or one with no kind
  Time sound = Time::min();  // of those, or a volume check
};

using PassVisitor = FunctionRef<void(std::string_view asset, std::string_view kind, Time passed_at)>;
// Visits every stored check that has passed on an asset in lineage.
using PassScan = void (*)(PassVisitor);

// Looks assets up one by one, until reading all of them has become cheaper.
class Passes {
 public:
  Passes(const grouping::State& state, PassScan scan) : state_(state), scan_(scan) {}

  LastPass on(graph::AssetId asset);

 private:
  void add(std::string_view asset, std::string_view kind, Time passed_at);

  const grouping::State& state_;
  PassScan scan_;
  std::unordered_map<graph::AssetId, LastPass> passes_;
  std::vector<bool> looked_up_;
  std::size_t lookups_ = 0;
  bool scanned_ = false;
};

}  // namespace epicenter::inference
