// The built-in grouping rules.
#include "core/grouping/rules.hpp"

namespace epicenter::grouping {
namespace {

// Each of the causes can cause each of the effects.
struct Family {
  std::vector<const char*> causes;
  std::vector<const char*> effects;
  Reach reach = Reach::both;
  bool by_column = false;
};

Family among(const std::vector<const char*>& kinds) { return {kinds, kinds}; }

Family along_columns(Family family) {
  family.by_column = true;
  return family;
}

std::vector<Family> strict_families() {
  return {among({"freshness", "volume"}),
          among({"schema_change"}),
          {{"schema_change"}, {"technical_error"}, Reach::downstream},
          {{"volume"}, {"duplicates"}},
          {{"duplicates"}, {"volume", "duplicates"}},
          along_columns(among({"uniqueness"})),
          along_columns(among({"nulls"})),
          along_columns(among({"format"})),
          along_columns(among({"value_range", "value_list"})),
          along_columns(among({"metric", "metric_sum", "distribution"})),
          {{"freshness", "volume"}, {"metric_sum"}, Reach::same_asset},
          among({"custom"})};
}

std::vector<Family> balanced_families() {
  return {{{"schema_change"}, {"technical_error"}, Reach::same_asset},
          {{"technical_error"}, {"technical_error", "freshness", "volume"}},
          {{"schema_change"}, {"freshness", "volume", "nulls"}},
          {{"freshness", "volume"}, {"metric_sum", "referential_integrity"}, Reach::downstream},
          {{"uniqueness"}, {"duplicates", "volume", "metric_sum"}},
          {{"duplicates"}, {"uniqueness", "metric_sum"}},
          along_columns({{"referential_integrity"}, {"referential_integrity", "nulls"}}),
          along_columns({{"nulls"}, {"referential_integrity"}}),
          along_columns({{"data_drift"}, {"data_drift", "metric", "metric_sum", "distribution", "nulls"}}),
          along_columns({{"metric", "metric_sum", "distribution", "nulls"}, {"data_drift"}}),
          {{"volume", "schema_change"}, {"data_drift"}},
          {{"*"}, {"skipped"}},
          {{"skipped"}, {"freshness", "volume"}}};
}

void expand(const std::vector<Family>& families, const char* origin, std::vector<Rule>& rules) {
  for (const Family& family : families) {
    for (const char* cause : family.causes) {
      for (const char* effect : family.effects) {
        rules.push_back({cause, effect, family.reach, family.by_column, origin});
      }
    }
  }
}

}  // namespace

std::vector<Rule> preset_rules(std::string_view preset) {
  if (preset == "lineage") return {{"*", "*", Reach::both, false, "lineage"}};
  std::vector<Rule> rules;
  expand(strict_families(), "strict", rules);
  if (preset != "strict") expand(balanced_families(), "balanced", rules);
  return rules;
}

}  // namespace epicenter::grouping
