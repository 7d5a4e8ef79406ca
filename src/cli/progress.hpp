#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace epicenter::cli {

// While it lives, says on standard error what is taking long. Quick work prints nothing.
class Progress {
 public:
  Progress() : thread_([this](const std::stop_token& stop) { run(stop); }) {}

  void now_doing(std::string activity);

 private:
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::string activity_;
  std::jthread thread_;  // last, so that it is joined while the others live
};

}  // namespace epicenter::cli
