#include "delivery/http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <new>

#include "core/base/cancel.hpp"
#include "core/base/error.hpp"

namespace epicenter::http {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t max_url_bytes = 4000;
constexpr std::size_t max_token_bytes = 4000;
constexpr milliseconds cancel_check_every{50};

template <auto release>
struct Releaser {
  void operator()(auto* handle) const { release(handle); }
};
using Url = std::unique_ptr<CURLU, Releaser<curl_url_cleanup>>;
using Easy = std::unique_ptr<CURL, Releaser<curl_easy_cleanup>>;
using Multi = std::unique_ptr<CURLM, Releaser<curl_multi_cleanup>>;
using Headers = std::unique_ptr<curl_slist, Releaser<curl_slist_free_all>>;

template <typename Handle>
Handle* allocated(Handle* handle) {
  if (handle == nullptr) throw std::bad_alloc{};
  return handle;
}

// libcurl looks names up in threads. They inherit this mask, so the server's signals never run on them.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t before_{};
};

bool is_visible_ascii(char c) { return c > ' ' && c < 0x7F; }

std::string part_of(const Url& url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url.get(), part, &text, 0) != CURLUE_OK) return {};
  const std::unique_ptr<char, Releaser<curl_free>> owner{text};
  return text;
}

[[noreturn]] void refuse_url(const std::string& why) {
  throw Error{sqlstate::invalid_value, "url is not a valid http or https URL", why,
              "Give the whole address, as in \"https://example.com/hook\"."};
}

Url parse(std::string_view text) {
  if (text.size() > max_url_bytes)
    refuse_url("It is longer than " + std::to_string(max_url_bytes) + " bytes.");
  if (!text.starts_with("http://") && !text.starts_with("https://")) {
    refuse_url("It does not start with http:// or https://.");
  }
  // libcurl would take the first part of the path for the host.
  if (text.substr(text.find("//") + 2).starts_with('/')) refuse_url("It names no host.");
  Url url{allocated(curl_url())};
  const CURLUcode code = curl_url_set(url.get(), CURLUPART_URL, std::string{text}.c_str(), 0);
  if (code != CURLUE_OK) refuse_url(std::string{curl_url_strerror(code)} + ".");
  return url;
}

struct Transfer {
  std::int64_t tag = 0;
  Request request;
  Reply reply;
  Headers headers;
  Easy easy;

  void add_header(const std::string& line) {
    curl_slist* list = allocated(curl_slist_append(headers.get(), line.c_str()));
    if (!headers) headers.reset(list);
  }
};

// Taking fewer bytes than offered ends the transfer with CURLE_WRITE_ERROR.
std::size_t keep_reply(char* bytes, std::size_t /*size*/, std::size_t count, void* context) noexcept {
  auto& transfer = *static_cast<Transfer*>(context);
  if (transfer.reply.body.size() + count > transfer.request.max_reply_bytes) return 0;
  try {
    transfer.reply.body.append(bytes, count);
  } catch (const std::bad_alloc&) {
    return 0;
  }
  return count;
}

void configure(Transfer& transfer) {
  const Request& request = transfer.request;
  transfer.add_header("Content-Type: application/json; charset=utf-8");
  transfer.add_header("Expect:");
  for (const auto& [name, value] : request.headers) {
    if (value.find_first_of("\r\n") != std::string::npos) {
      throw Error{sqlstate::invalid_value, "header " + name + " cannot hold a line break"};
    }
    transfer.add_header(std::string{name}.append(": ").append(value));
  }
  CURL* easy = transfer.easy.get();
  const long timeout = std::max<long>(1, std::chrono::ceil<milliseconds>(request.timeout).count());
  curl_easy_setopt(easy, CURLOPT_URL, request.url.c_str());
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);  // giving up does not wait for a stuck name lookup
#else
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS, long{CURLPROTO_HTTP | CURLPROTO_HTTPS});
#endif
  curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 0L);
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, timeout);
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "pg_epicenter");
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer.headers.get());
  curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body.data());
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, keep_reply);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer);
}

Reply finish(Transfer& transfer, CURLcode code) {
  Reply reply = std::move(transfer.reply);
  long status = 0;
  curl_easy_getinfo(transfer.easy.get(), CURLINFO_RESPONSE_CODE, &status);
  reply.status = static_cast<int>(status);
  curl_off_t seconds = 0;
  curl_easy_getinfo(transfer.easy.get(), CURLINFO_RETRY_AFTER, &seconds);
  if (seconds > 0) reply.retry_after = std::chrono::seconds{std::min<curl_off_t>(seconds, INT32_MAX)};
  if (code == CURLE_WRITE_ERROR) {
    reply.error = "the reply is longer than " + std::to_string(transfer.request.max_reply_bytes) + " bytes";
  } else if (code == CURLE_UNSUPPORTED_PROTOCOL) {
    reply.error = "the reply is not HTTP";  // the scheme was checked before sending
  } else if (code != CURLE_OK) {
    reply.error = curl_easy_strerror(code);  // the error buffer would say more, but it names the host
  }
  return reply;
}

}  // namespace

void check_url(std::string_view url) { parse(url); }

void check_token(std::string_view value, std::string_view what) {
  if (value.empty() || value.size() > max_token_bytes || !std::ranges::all_of(value, is_visible_ascii)) {
    throw Error{sqlstate::invalid_value, std::string{what} + " is not valid",
                "It must be 1 to " + std::to_string(max_token_bytes) + " ASCII characters, with no spaces."};
  }
}

std::string origin(std::string_view url) {
  const Url parsed = parse(url);
  const std::string port = part_of(parsed, CURLUPART_PORT);
  return part_of(parsed, CURLUPART_SCHEME) + "://" + part_of(parsed, CURLUPART_HOST) +
         (port.empty() ? "" : ":" + port);
}

struct Client::State {
  Multi multi;
  std::map<CURL*, Transfer> transfers;
};

Client::Client() : state_{std::make_unique<State>()} {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) {
    throw Error{sqlstate::internal, std::string{"could not start libcurl: "} + curl_easy_strerror(started)};
  }
  state_->multi.reset(allocated(curl_multi_init()));
}

Client::~Client() {
  for (const auto& [easy, transfer] : state_->transfers) curl_multi_remove_handle(state_->multi.get(), easy);
}

void Client::start(std::int64_t tag, Request request) {
  check_url(request.url);
  Easy easy{allocated(curl_easy_init())};
  CURL* const handle = easy.get();
  Transfer& transfer = state_->transfers[handle] = {tag, std::move(request), {}, {}, std::move(easy)};
  try {
    configure(transfer);
    if (curl_multi_add_handle(state_->multi.get(), handle) != CURLM_OK) throw std::bad_alloc{};
  } catch (...) {
    state_->transfers.erase(handle);
    throw;
  }
}

std::vector<Client::Finished> Client::wait(Duration at_most) {
  const auto deadline = std::chrono::steady_clock::now() + at_most;
  CURLM* const multi = state_->multi.get();
  std::vector<Finished> finished;
  for (;;) {
    if (cancel_hook != nullptr) cancel_hook();
    int count = 0;
    {
      const SignalsBlocked blocked;
      const CURLMcode code = curl_multi_perform(multi, &count);
      if (code != CURLM_OK)
        throw Error{sqlstate::internal, std::string{"libcurl: "} + curl_multi_strerror(code)};
    }
    while (const CURLMsg* message = curl_multi_info_read(multi, &count)) {
      CURL* const easy = message->easy_handle;
      Transfer& transfer = state_->transfers.at(easy);
      finished.push_back({transfer.tag, finish(transfer, message->data.result)});
      curl_multi_remove_handle(multi, easy);
      state_->transfers.erase(easy);
    }
    const auto left = std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
    if (!finished.empty() || left.count() <= 0) return finished;
    curl_multi_poll(multi, nullptr, 0, static_cast<int>(std::min(left, cancel_check_every).count()), nullptr);
  }
}

}  // namespace epicenter::http
