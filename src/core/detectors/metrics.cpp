#include "core/detectors/metrics.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace epicenter::detectors {
namespace {

constexpr std::array<std::string_view, 4> kind_names{"freshness", "volume", "data_drift", "schema_drift"};

}  // namespace

std::string_view kind_name(Kind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

Kind find_kind(std::string_view name) {
  const std::string word = keyword(name);
  if (word == "schema_change") return Kind::schema_drift;
  const auto* found = std::ranges::find(kind_names, word);
  if (found != kind_names.end()) return static_cast<Kind>(found - kind_names.begin());
  throw Error(sqlstate::invalid_value, "unknown kind of rule " + in_quotes(name), {},
              "The kinds are " + list_in_words({kind_names.begin(), kind_names.end()}) + ".");
}

const Metric& find_metric(std::string_view name) {
  const auto* found = std::ranges::find(metrics, keyword(name), &Metric::name);
  if (found != metrics.end()) return *found;
  std::vector<std::string> names;
  for (const Metric& metric : metrics) names.emplace_back(metric.name);
  throw Error(sqlstate::invalid_value, "unknown metric " + in_quotes(name), {},
              "The metrics are " + list_in_words(names) + ".");
}

}  // namespace epicenter::detectors
