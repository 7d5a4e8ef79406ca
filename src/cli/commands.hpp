// One function for each subcommand. They throw Error, or return the exit status where it can vary.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace epicenter::cli {

// As with grep and diff, 1 is an answer and 2 is trouble.
namespace exit_status {
inline constexpr int ok = 0;
inline constexpr int unhealthy = 1;
inline constexpr int error = 2;
}  // namespace exit_status

using Optional = std::optional<std::string>;

struct CommonOptions {
  std::string database;
  bool json = false;
};

struct ImportOptions {
  std::vector<std::string> paths;
  Optional source;
  Optional asset_label;
  Optional date_order;
  std::string encoding = "UTF-8";
  bool force = false;
  bool dry_run = false;
};

struct ListOptions {
  bool all = false;
  Optional owner;
  Optional limit;
};

struct WalkOptions {
  std::string asset;
  Optional max_depth;
  Optional column;
};

struct ServeOptions {
  std::string listen = "127.0.0.1:9470";
  Optional token_file;
  std::size_t max_body_bytes = std::size_t{16} << 20U;
  int timeout_seconds = 30;
  Optional source;
  Optional asset_label;
  Optional tls_certificate;
  Optional tls_key;
};

void import_files(const CommonOptions& common, const ImportOptions& options);
void serve(const CommonOptions& common, const ServeOptions& options);

void list_incidents(const CommonOptions& common, const ListOptions& options);
void show_incident(const CommonOptions& common, const std::string& id, const Optional& drawing);
void acknowledge(const CommonOptions& common, const std::vector<std::string>& ids);
void resolve(const CommonOptions& common, const std::vector<std::string>& ids, const std::string& resolution);
void blast_radius(const CommonOptions& common, const WalkOptions& options);
int check(const CommonOptions& common, const std::string& asset, const std::string& min_severity);
int health(const CommonOptions& common);

}  // namespace epicenter::cli
