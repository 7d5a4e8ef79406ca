// epicenter serve: the HTTP side. This is the only file that includes cpp-httplib.
#include <httplib.h>

#include <charconv>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <thread>

#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "cli/receiver.hpp"
#include "core/base/text.hpp"

namespace epicenter::cli {
namespace {

using httplib::ContentReader;
using httplib::Request;
using httplib::Response;

// Far more than the database connections, since a slow sender keeps its thread while it sends.
constexpr std::size_t thread_count = 128;
constexpr std::size_t max_path_bytes = 200;

struct Address {
  std::string host;
  int port = 0;
};

// "9470", "0.0.0.0:9470" or "[::1]:9470".
Address parse_address(const std::string& given) {
  const std::size_t colon = given.rfind(':');
  const bool has_host = colon != std::string::npos && colon > 0;
  Address address{has_host ? given.substr(0, colon) : "127.0.0.1"};
  if (address.host.starts_with('[') && address.host.ends_with(']')) {
    address.host = address.host.substr(1, address.host.size() - 2);
  }
  const std::string_view port = std::string_view{given}.substr(colon + 1);
  const auto [end, problem] = std::from_chars(port.begin(), port.end(), address.port);
  if (problem != std::errc{} || end != port.end() || address.port < 0 || address.port > 65535 ||
      address.host.empty()) {
    throw Error(sqlstate::invalid_value, "cannot listen on " + in_quotes(given), {},
                "Give a port, or an address and a port, as in 127.0.0.1:9470.");
  }
  return address;
}

// Never from the command line, which every user of the machine can read.
std::string read_token(const Optional& file) {
  const char* from_environment = std::getenv("EPICENTER_TOKEN");
  std::string token;
  try {
    token = trim(file ? read_text(*file, "UTF-8") : from_environment != nullptr ? from_environment : "");
  } catch (const Error& error) {
    throw Error(error.sqlstate(),
                "cannot read the token file " + in_quotes(file.value_or("")) + ": " + error.what());
  }
  if (token.empty() || token != one_line(token)) {
    throw Error(sqlstate::invalid_value, "serve needs a bearer token, on one line", {},
                "Set EPICENTER_TOKEN or give --token-file. To make one: openssl rand -hex 32");
  }
  return token;
}

// Takes the same time wherever the first difference is.
bool same_secret(std::string_view given, std::string_view secret) {
  volatile std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < given.size(); ++i) {
    difference = difference | static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

Optional format_at(const std::string& path) {
  if (path == "/api/v1/lineage" || path == "/api/v1/lineage/batch") return "openlineage";
  if (path == "/api/v1/alertmanager") return "alertmanager";
  return std::nullopt;
}

// Counts the bytes after unzipping, which the library's own limit does not, nor those of a chunked body.
enum class Body { complete, too_large, broken };

Body read_body(const Request& request, const ContentReader& reader, std::size_t limit, std::string& body) {
  if (request.is_multipart_form_data()) return Body::broken;
  // A sender that is cut off while it writes never reads the answer, so a little more is read and dropped.
  std::size_t received = 0;
  const bool ended = reader([&](const char* data, std::size_t size) {
    received += size;
    if (received <= limit) body.append(data, size);
    return received <= limit + (std::size_t{16} << 20U);
  });
  return received > limit ? Body::too_large : ended ? Body::complete : Body::broken;
}

class Endpoints {
 public:
  Endpoints(const CommonOptions& common, const ServeOptions& options)
      : options_(options),
        token_(read_token(options.token_file)),
        receiver_(common.database, std::chrono::seconds{options.timeout_seconds}) {}

  Reply post(const Request& request, const ContentReader& reader) {
    const Optional format = format_at(request.path);
    const bool wanted = format && has_token(request);
    std::string body;
    const Body state = read_body(request, reader, wanted ? options_.max_body_bytes : 0, body);
    if (!wanted) return other(request);
    if (state == Body::too_large) {
      const auto limit = static_cast<std::int64_t>(options_.max_body_bytes);
      return refusal(413, {sqlstate::limit_exceeded, "the body is larger than " + count_of(limit, "byte"), "",
                           "Send less at a time, or raise --max-body."});
    }
    if (state == Body::broken) {
      return refusal(400, {sqlstate::invalid_document, "the body could not be read", "",
                           "Send the JSON itself as the body, plain or with Content-Encoding: gzip."});
    }
    // Each endpoint takes its own options from the URL, or else from the command line.
    const auto option = [&](const char* name, const Optional& fallback) {
      return request.has_param(name) ? request.get_param_value(name) : fallback;
    };
    return receiver_.import(
        *format, body, option("source", options_.source),
        format == "alertmanager" ? option("asset_label", options_.asset_label) : std::nullopt);
  }

  Reply other(const Request& request) {
    if (!has_token(request)) {
      return refusal(401, {sqlstate::not_permitted, "the bearer token is missing or wrong", "",
                           "Send the header Authorization: Bearer TOKEN."});
    }
    if (request.path == "/ready" && request.method == "GET") return receiver_.readiness();
    if (format_at(request.path)) return refusal(405, {sqlstate::not_supported, "this path takes only POST"});
    return refusal(
        404, {sqlstate::undefined, "no such path", "", "POST to /api/v1/alertmanager or /api/v1/lineage."});
  }

  Receiver& receiver() { return receiver_; }

 private:
  bool has_token(const Request& request) const {
    const std::string header = request.get_header_value("Authorization");
    const std::size_t space = header.find(' ');
    return space != std::string::npos && keyword(header.substr(0, space)) == "bearer" &&
           same_secret(trim(std::string_view{header}.substr(space)), token_);
  }

  const ServeOptions& options_;
  std::string token_;
  Receiver receiver_;
};

void send(const Request& request, const Reply& reply, Response& response) {
  response.status = reply.status;
  response.set_content(reply.json + "\n", "application/json");
  if (reply.status == 401) response.set_header("WWW-Authenticate", "Bearer");
  if (reply.status == 405) response.set_header("Allow", "POST");
  if (reply.status == 503) response.set_header("Retry-After", "5");
  if (reply.problem.empty()) return;
  log(request.method + " " + shorten(request.path, max_path_bytes) + " from " + request.remote_addr + ": " +
      std::to_string(reply.status) + " " + reply.problem);
}

std::unique_ptr<httplib::Server> make_server(const ServeOptions& options) {
  if (!options.tls_certificate || !options.tls_key) return std::make_unique<httplib::Server>();
#ifdef CPPHTTPLIB_OPENSSL_SUPPORT
  auto server =
      std::make_unique<httplib::SSLServer>(options.tls_certificate->c_str(), options.tls_key->c_str());
  if (server->is_valid()) return server;
  throw Error(sqlstate::invalid_value,
              "cannot use the certificate " + in_quotes(*options.tls_certificate) + " with the key " +
                  in_quotes(*options.tls_key),
              {}, "Both must be readable PEM files.");
#else
  throw Error(sqlstate::not_supported, "this cpp-httplib was built without TLS");
#endif
}

void add_routes(httplib::Server& server, Endpoints& endpoints) {
  // Left to itself, the library would read any request's body into memory, without limit or token.
  server.set_pre_routing_handler([&](const Request& request, Response& response) {
    using enum httplib::Server::HandlerResponse;
    if (request.method == "POST" && request.path.size() <= max_path_bytes) return Unhandled;
    send(request, endpoints.other(request), response);
    return Handled;
  });
  server.Post(R"([\s\S]*)", [&](const Request& request, Response& response, const ContentReader& reader) {
    send(request, endpoints.post(request, reader), response);
  });
  // An idle connection would hold a thread, and an unread body would be taken for the next request.
  server.set_keep_alive_max_count(1);
  server.new_task_queue = [] { return new httplib::ThreadPool(thread_count); };
}

// Returns the port, which the system chooses for port 0.
int bind_to(httplib::Server& server, const Address& address) {
  // The library's default, SO_REUSEPORT, lets a second server share the port and take half the requests.
  const auto listening = std::make_shared<int>(-1);
  server.set_socket_options([listening](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    *listening = socket;
  });
  errno = 0;
  const int port = address.port == 0                                 ? server.bind_to_any_port(address.host)
                   : server.bind_to_port(address.host, address.port) ? address.port
                                                                     : -1;
  // Its queue of five waiting connections is too short for a storm.
  if (port < 0 || listen(*listening, SOMAXCONN) != 0) {
    throw Error(sqlstate::wrong_state, "cannot listen on port " + std::to_string(address.port) + " of " +
                                           in_quotes(address.host) + ": " +
                                           (errno != 0 ? std::strerror(errno) : "no such address"));
  }
  return port;
}

// Requests in flight are answered before this returns.
bool listen_until_stopped(httplib::Server& server, const sigset_t& stop_signals) {
  std::atomic<bool> ended{false};
  std::jthread stopper{[&] {
    int signal_number = 0;
    sigwait(&stop_signals, &signal_number);
    // Stopping does nothing until the server runs.
    while (!ended && !server.is_running()) std::this_thread::sleep_for(std::chrono::milliseconds{5});
    server.stop();
  }};
  const bool stopped_cleanly = server.listen_after_bind();
  ended = true;
  pthread_kill(stopper.native_handle(), SIGINT);
  return stopped_cleanly;
}

}  // namespace

void serve(const CommonOptions& common, const ServeOptions& options) {
  const Address address = parse_address(options.listen);
  Endpoints endpoints{common, options};
  const auto server = make_server(options);
  add_routes(*server, endpoints);
  const int port = bind_to(*server, address);

  // It starts even so: the database may come up later, and senders retry.
  if (const Reply ready = endpoints.receiver().readiness(); ready.status != 200) {
    log("answering 503 until this is put right: " + ready.problem);
  }
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  for (const int signal_number : {SIGINT, SIGTERM}) sigaddset(&stop_signals, signal_number);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  const std::string host =
      address.host.find(':') == std::string::npos ? address.host : "[" + address.host + "]";
  log(std::string{"listening on "} + (options.tls_key ? "https://" : "http://") + host + ":" +
      std::to_string(port));
  if (!listen_until_stopped(*server, stop_signals))
    throw Error(sqlstate::internal, "cannot accept connections");
}

}  // namespace epicenter::cli
