// How much of a table to read.
#pragma once

#include <algorithm>

namespace epicenter::profile {

struct Sampling {
  double pages = 1;  // the share of pages read
  double rows = 1;   // the share of their rows that is profiled

  double share() const { return pages * rows; }
};

// `rows` is the planner's estimate. Since that can be far out, pages have a budget too.
inline Sampling plan_sampling(double rows, double pages, double row_budget) {
  // A count made from fewer pages than this would be too rough to judge.
  constexpr double least_pages = 1000;
  const double page_budget = std::max(row_budget / 4, least_pages);
  const double share = std::min(row_budget / std::max(rows, 1.0), page_budget / std::max(pages, 1.0));
  if (share > 0.9) return {};
  const double page_share = std::clamp(least_pages / std::max(pages, 1.0), share, 1.0);
  return {page_share, share / page_share};
}

}  // namespace epicenter::profile
