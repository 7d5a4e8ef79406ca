#include "core/formats/openlineage_names.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"
#include "core/formats/fields.hpp"
#include "core/names/names.hpp"

namespace epicenter::formats {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

constexpr std::array file_schemes{"file", "s3",   "s3a",   "s3n",  "gs",    "gcs", "hdfs",
                                  "dbfs", "abfs", "abfss", "wasb", "wasbs", "adl", "oss",
                                  "ftp",  "ftps", "sftp",  "http", "https"};
constexpr std::array topic_schemes{"kafka", "pubsub", "kinesis", "pulsar"};

// Without credentials, options or a final slash.
std::string clean_namespace(std::string_view space) {
  std::string clean = without_credentials(trim(space));
  const std::size_t at = clean.rfind('@');
  if (clean.find("://") == nowhere && at != nowhere && clean.find(':') < at) clean.erase(0, at + 1);
  clean.erase(std::min(clean.find_first_of("?;"), clean.size()));
  while (clean.ends_with('/')) clean.pop_back();
  return clean;
}

std::string url_of(std::string space, std::string_view path) {
  if (path.find("://") != nowhere) {
    space = path;
  } else {
    path.remove_prefix(std::min(path.find_first_not_of('/'), path.size()));
    space = (space == "file" || space == "file:" ? "file://" : space).append("/").append(path);
  }
  while (space.size() > 1 && space.ends_with('/')) space.pop_back();
  // Hadoop's drivers name the same bucket.
  if (space.starts_with("s3a:") || space.starts_with("s3n:")) space.erase(2, 1);
  return space;
}

}  // namespace

DatasetName dataset_name(std::string_view space, std::string_view name) {
  const std::string place = clean_namespace(space);
  const std::string scheme = keyword(place.substr(0, place.find(':')));
  std::string path = without_credentials(trim(name));
  // AWS Glue writes "table/database/name".
  if (place.starts_with("arn:") && path.starts_with("table/")) {
    path.erase(0, 6);
    std::ranges::replace(path, '/', '.');
  }
  DatasetName dataset;
  if (std::ranges::find(topic_schemes, scheme) != topic_schemes.end()) {
    dataset.type = "topic";
  } else if (std::ranges::find(file_schemes, scheme) != file_schemes.end() || path.starts_with('/') ||
             path.find("://") != nowhere) {
    dataset.type = "file";
  }
  dataset.name = bounded(names::display(dataset.type.empty() ? path : url_of(place, path)), 1000);
  return dataset;
}

std::string job_name(std::string_view space, std::string_view name) {
  const std::string place = clean_namespace(space);
  return bounded(one_line(place + (place.empty() ? "" : "/") + without_credentials(trim(name))));
}

}  // namespace epicenter::formats
