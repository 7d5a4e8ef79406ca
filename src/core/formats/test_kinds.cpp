#include "core/formats/test_kinds.hpp"

#include <string>
#include <vector>

#include "core/base/text.hpp"

namespace epicenter::formats {
namespace {

struct Family {
  std::string_view kind;
  std::vector<std::string_view> tests;  // a final "*" matches any ending
};

// docs/reference/imports.md publishes this table, and a test compares the two.
const std::vector<Family>& families() {
  static const std::vector<Family> table{
      {"nulls",
       {"not_null", "not_null_where", "not_null_proportion", "at_least_one", "not_empty_string",
        "no_null_values", "null_check", "expect_column_values_to_not_be_null",
        "expect_column_values_to_be_null"}},
      {"uniqueness",
       {"unique", "unique_where", "unique_check", "unique_combination_of_columns",
        "expect_column_values_to_be_unique", "expect_compound_columns_to_be_unique",
        "expect_select_column_values_to_be_unique_within_record"}},
      {"value_list",
       {"accepted_values", "not_accepted_values", "expect_column_values_to_be_in_set",
        "expect_column_values_to_not_be_in_set", "expect_column_distinct_values_to_*"}},
      {"value_range",
       {"accepted_range", "sequential_values", "mutually_exclusive_ranges",
        "expect_column_values_to_be_between", "expect_column_values_to_be_increasing",
        "expect_column_values_to_be_decreasing", "expect_column_pair_values_*"}},
      {"referential_integrity", {"relationships", "relationships_where", "cardinality_equality"}},
      {"format",
       {"json_schema", "expect_column_values_to_match_*", "expect_column_values_to_not_match_*",
        "expect_column_value_lengths_*", "expect_column_values_to_have_consistent_casing"}},
      {"freshness",
       {"recency", "freshness", "freshness_anomalies", "event_freshness_anomalies", "data_freshness_sla",
        "execution_sla", "expect_row_values_to_have_recent_data",
        "expect_grouped_row_values_to_have_recent_data"}},
      {"volume",
       {"equal_rowcount", "fewer_rows_than", "row_count*", "volume_anomalies", "volume_threshold",
        "table_anomalies", "expect_table_row_count_*",
        "expect_row_values_to_have_data_for_every_n_datepart"}},
      {"schema_change",
       {"schema_changes", "schema_changes_from_baseline", "exposure_schema_validity",
        "expect_column_to_exist", "expect_table_column*", "expect_column_values_to_be_of_type",
        "expect_column_values_to_be_in_type_list"}},
      {"metric",
       {"expect_column_mean_*", "expect_column_median_*", "expect_column_min_*", "expect_column_max_*",
        "expect_column_stdev_*", "expect_column_distinct_count_*", "expect_column_unique_value_count_*",
        "expect_column_proportion_of_unique_values_*", "expect_table_aggregation_to_equal_other_table"}},
      {"metric_sum", {"expect_column_sum_*", "expect_multicolumn_sum_to_equal"}},
      {"distribution",
       {"not_constant", "dimension_anomalies", "expect_column_quantile_values_*",
        "expect_column_most_common_value_*", "expect_column_values_to_be_within_n_*"}},
      {"data_drift", {"column_anomalies", "all_columns_anomalies"}}};
  return table;
}

// The kind of the longest entry that `name` equals or, where more may follow, begins with.
std::string_view look_up(std::string_view name, bool more_follows) {
  std::string_view kind = "custom";
  std::size_t longest = 0;
  for (const Family& family : families()) {
    for (std::string_view test : family.tests) {
      const bool any_ending = test.ends_with('*');
      if (any_ending) test.remove_suffix(1);
      if (test.size() <= longest || !name.starts_with(test)) continue;
      if (any_ending || name.size() == test.size() || (more_follows && name[test.size()] == '_')) {
        kind = family.kind;
        longest = test.size();
      }
    }
  }
  return kind;
}

}  // namespace

std::string_view kind_of_test(std::string_view test) {
  return look_up(keyword(test.substr(test.rfind('.') + 1)), false);
}

std::string_view kind_of_test_node(std::string_view name) {
  for (const std::string_view prefix : {"dbt_utils_", "dbt_expectations_", "elementary_", "source_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return look_up(name, true);
}

}  // namespace epicenter::formats
