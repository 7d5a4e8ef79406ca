#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/names/pattern.hpp"

namespace epicenter::lineage {

// The patterns of set_owner(), as they are when this is made.
class OwnerPatterns {
 public:
  OwnerPatterns();

  // By the longest pattern that matches. Empty if none does.
  std::string_view owner(std::string_view name) const;

  // The spelling under which this pattern is stored. Empty if it is not.
  std::string_view stored_as(const names::Pattern& pattern) const;

 private:
  struct Entry {
    names::Pattern pattern;
    std::string spelling;
    std::string owner;
  };

  std::vector<Entry> entries_;
};

}  // namespace epicenter::lineage
