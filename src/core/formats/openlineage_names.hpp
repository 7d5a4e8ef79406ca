// Asset names for OpenLineage's pairs of namespace and name.
#pragma once

#include <string>
#include <string_view>

namespace epicenter::formats {

struct DatasetName {
  std::string name;
  std::string_view type;  // "file" or "topic"; empty for a table
};

// A table goes by its name alone, as in dbt. A file or topic goes by its URL. Neither holds credentials.
DatasetName dataset_name(std::string_view space, std::string_view name);

// "namespace/name".
std::string job_name(std::string_view space, std::string_view name);

}  // namespace epicenter::formats
