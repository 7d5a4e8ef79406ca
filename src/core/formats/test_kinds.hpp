// Which kind of failure a named test finds.
#pragma once

#include <string_view>

namespace epicenter::formats {

// For a generic test of dbt, dbt_utils, dbt_expectations or elementary, or an OpenLineage assertion, with or
// without its package. "custom" for any other.
std::string_view kind_of_test(std::string_view test);

// The same from the name that dbt gives one use of a test, such as "not_null_orders_id".
std::string_view kind_of_test_node(std::string_view name);

}  // namespace epicenter::formats
