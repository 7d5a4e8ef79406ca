// What `epicenter serve` does with a request once it has been let in and read.
#pragma once

#include <chrono>
#include <condition_variable>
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

// Safe to share between threads, which take turns at a few database connections.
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
  static constexpr std::size_t max_connections = 8;

  Reply answer(const std::string& sql, const Parameters& parameters);
  std::optional<Database> take_turn();
  void end_turn(std::optional<Database> database);

  std::string target_;
  std::chrono::seconds timeout_;
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  // The free places, each with its connection if it has one. The last used is taken first.
  std::vector<std::optional<Database>> free_{max_connections};
};

}  // namespace epicenter::cli
