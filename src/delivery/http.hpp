// HTTP POSTs, many at once. Only http and https, no redirects, capped replies, and every wait can be
// cancelled.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/time.hpp"

namespace epicenter::http {

struct Request {
  std::string url;
  std::vector<std::pair<std::string, std::string>> headers;  // besides Content-Type: application/json
  std::string body;
  Duration timeout = std::chrono::seconds{10};
  std::size_t max_reply_bytes = std::size_t{64} * 1024;
};

struct Reply {
  int status = 0;     // 0 when no status line arrived
  std::string body;   // bytes as sent, so perhaps not UTF-8
  std::string error;  // why the exchange did not finish; never quotes the URL or the reply
  std::optional<Duration> retry_after;
};

// Throws unless this is a whole http or https URL. URLs are often secrets, so the error does not quote it.
void check_url(std::string_view url);

// Throws unless `value` can be sent in a header as it is. The error names `what`, and does not quote the
// value.
void check_token(std::string_view value, std::string_view what);

// "https://hooks.example.com": the part of a URL that is safe to show.
std::string origin(std::string_view url);

class Client {
 public:
  struct Finished {
    std::int64_t tag;
    Reply reply;
  };

  Client();
  ~Client();  // abandons what is in flight
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  void start(std::int64_t tag, Request request);

  // Returns once some request has finished, or after `at_most` with nothing. Throws when cancelled.
  std::vector<Finished> wait(Duration at_most);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace epicenter::http
