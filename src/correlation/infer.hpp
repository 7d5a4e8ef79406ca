// Suspected causes, as the settler keeps them.
#pragma once

#include <cstddef>
#include <optional>

#include "incidents/live.hpp"

namespace epicenter::correlation {

// For one settling. Make it before the first regrouping.
class CauseKeeper {
 public:
  explicit CauseKeeper(incidents::Live& live);

  // Brings suspected causes up to date, if what they rest on has changed. The state must have no doubts.
  void update();

 private:
  incidents::Live& live_;
  bool ground_moved_;                     // lineage, rules or settings have changed
  std::optional<std::size_t> last_seen_;  // a digest of the failures after the last update
};

}  // namespace epicenter::correlation
