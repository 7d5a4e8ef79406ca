// What observers' alerts say.
#pragma once

#include <string>
#include <string_view>

#include "core/detectors/series.hpp"

namespace epicenter::detectors {

// "1,250,000", "99.95", "0.004213".
std::string format_number(double value);

// "row_count is 0, expected 90 to 112 (confidence 100)". Concealed figures are left out.
std::string describe(const Finding& finding, const Rule& rule, const Metric& metric, std::string_view column);

}  // namespace epicenter::detectors
