// Why an asset's failures are in the incidents that they are in.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/grouping/search.hpp"

namespace epicenter::reports {

// Further lines about one failure, such as a language model's verdict.
using Remarks = FunctionRef<std::vector<std::string>(const grouping::Failure&)>;

// `search` must have caught up. Each list shows `max_listed` failures, and counts the rest.
std::string why(const grouping::State& state, const grouping::Search& search, grouping::Site site,
                std::string_view name, std::size_t max_listed, Remarks remarks);

}  // namespace epicenter::reports
