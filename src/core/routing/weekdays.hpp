#pragma once

#include <string_view>
#include <vector>

namespace epicenter::routing {

// ISO day numbers in order, from text such as "mon-fri", "Saturday, Sunday", "1,2,3" or "weekdays".
std::vector<int> parse_weekdays(std::string_view given);

}  // namespace epicenter::routing
