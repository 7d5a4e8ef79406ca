#include "cli/progress.hpp"

#include <unistd.h>

#include "cli/output.hpp"

namespace epicenter::cli {

void Progress::now_doing(std::string activity) {
  const std::lock_guard lock{mutex_};
  activity_ = std::move(activity);
}

void Progress::run(const std::stop_token& stop) {
  // A terminal rewrites one line; a log gets a new one each time.
  const int interval = isatty(STDERR_FILENO) != 0 ? 1 : 10;
  const auto started = std::chrono::steady_clock::now();
  std::unique_lock lock{mutex_};
  for (int seconds = 1;; seconds += interval) {
    const auto due = started + std::chrono::seconds{seconds};
    if (stopped_.wait_until(lock, stop, due, [&] { return stop.stop_requested(); })) break;
    log_status(activity_ + ", " + std::to_string(seconds) + " s so far");
  }
  clear_status();
}

}  // namespace epicenter::cli
