// What `epicenter serve` does with a request once it has been let in and read.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "cli/database.hpp"

namespace epicenter::cli {

struct Reply {
  int status;
  std::string json;
  std::string problem;  // for the log; empty on success
};

Reply refusal(int status, const Error& error);

// Safe to share between threads. It keeps a connection for each request that was in flight at once.
class Receiver {
 public:
  Receiver(std::string target, std::chrono::seconds timeout)
      : target_(std::move(target)), timeout_(timeout) {}

  // 200 means committed. A 4xx status means that sending it again cannot help.
  Reply import(std::string_view format, std::string_view body, const Optional& source,
               const Optional& asset_label);

  // 200 when the database would take an import now.
  Reply readiness();

 private:
  Reply answer(const std::string& sql, const Parameters& parameters);
  std::string run(const std::string& sql, const Parameters& parameters);
  std::optional<Database> take_idle();
  void put_back(Database& database);

  std::string target_;
  std::chrono::seconds timeout_;
  std::mutex mutex_;
  std::vector<Database> idle_;
};

}  // namespace epicenter::cli
