#include "cli/database.hpp"

#include <poll.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "cli/output.hpp"
#include "core/base/text.hpp"

namespace epicenter::cli {
namespace {

constexpr Oid text_type = 25;
constexpr int binary_format = 1;  // needs no terminating NUL, so a large document is not copied for one
constexpr const char* connection_failure = "08006";

std::string field(const PGresult* result, int code) {
  const char* value = PQresultErrorField(result, code);
  return value != nullptr ? value : "";
}

std::string message_of(const PGresult* result) {
  const std::string message = field(result, PG_DIAG_MESSAGE_PRIMARY);
  return message.empty() ? std::string{trim(PQresultErrorMessage(result))} : message;
}

// For the two mistakes of a first run, PostgreSQL's message does not say what to do.
std::string hint_of(const PGresult* result) {
  const std::string code = field(result, PG_DIAG_SQLSTATE);
  std::string hint = field(result, PG_DIAG_MESSAGE_HINT);
  if (!hint.empty()) return hint;
  if (code == "3F000" || code == "42P01") {
    return "Run CREATE EXTENSION pg_epicenter there, or choose another database with --dbname or PGDATABASE.";
  }
  if (code == sqlstate::not_permitted) return "The command's --help names the role that it needs.";
  return {};
}

void show_notice(void* /*unused*/, const PGresult* notice) {
  log(keyword(field(notice, PG_DIAG_SEVERITY)) + ": " + message_of(notice));
}

void cancel(PGcancel* request) {
  std::array<char, 256> ignored{};
  PQcancel(request, ignored.data(), ignored.size());
}

std::atomic<PGcancel*> interruptible{nullptr};

extern "C" void cancel_and_die(int signal_number) {
  static_cast<void>(std::signal(signal_number, SIG_DFL));
  cancel(interruptible);
  static_cast<void>(std::raise(signal_number));
}

}  // namespace

DatabaseError::DatabaseError(const PGresult* result)
    : Error(sqlstate::internal, message_of(result), field(result, PG_DIAG_MESSAGE_DETAIL), hint_of(result)),
      code_(field(result, PG_DIAG_SQLSTATE)),
      context_(field(result, PG_DIAG_CONTEXT)) {
  if (code_.empty()) code_ = connection_failure;
}

DatabaseError::DatabaseError(const std::string& connection_problem)
    : Error(connection_failure, std::string{trim(connection_problem)}), code_(connection_failure) {}

Database::Database(const std::string& target, std::optional<std::chrono::seconds> timeout)
    : timeout_(timeout) {
  // Later keywords win, and empty values count as absent.
  const char* connect_timeout = std::getenv("PGCONNECT_TIMEOUT") != nullptr ? "" : "10";
  const std::array<const char*, 5> keywords{"fallback_application_name", "connect_timeout", "dbname",
                                            "client_encoding", nullptr};
  const std::array<const char*, 5> values{"epicenter", connect_timeout, target.c_str(), "UTF8", nullptr};
  connection_.reset(PQconnectdbParams(keywords.data(), values.data(), 1));
  if (!connected()) throw DatabaseError(PQerrorMessage(connection_.get()));
  PQsetNoticeReceiver(connection_.get(), show_notice, nullptr);
  // Otherwise sending to a server that has stopped reading would outlast the timeout.
  if (timeout_) PQsetnonblocking(connection_.get(), 1);
}

Result Database::query(const std::string& sql, const Parameters& parameters) {
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const auto& parameter : parameters) {
    values.push_back(!parameter ? nullptr : parameter->empty() ? "" : parameter->data());
    lengths.push_back(parameter ? static_cast<int>(parameter->size()) : 0);
  }
  const std::vector<Oid> types(parameters.size(), text_type);
  const std::vector<int> formats(parameters.size(), binary_format);
  if (PQsendQueryParams(connection_.get(), sql.c_str(), static_cast<int>(parameters.size()), types.data(),
                        values.data(), lengths.data(), formats.data(), 0) == 0) {
    throw DatabaseError(PQerrorMessage(connection_.get()));
  }
  return last_result();
}

void Database::copy_in(const std::string& sql, std::string_view rows) {
  constexpr std::size_t piece_bytes = 1 << 16;
  query(sql);
  for (std::size_t at = 0; at < rows.size(); at += piece_bytes) {
    const std::string_view piece = rows.substr(at, piece_bytes);
    if (PQputCopyData(connection_.get(), piece.data(), static_cast<int>(piece.size())) != 1) {
      throw DatabaseError(PQerrorMessage(connection_.get()));
    }
  }
  if (PQputCopyEnd(connection_.get(), nullptr) != 1) throw DatabaseError(PQerrorMessage(connection_.get()));
  last_result();
}

bool Database::closed_by_server() const {
  pollfd socket{PQsocket(connection_.get()), POLLIN, 0};
  return ::poll(&socket, 1, 0) != 0;
}

void Database::cancel_on_interrupt() const {
  interruptible = PQgetCancel(connection_.get());
  for (const int signal_number : {SIGINT, SIGTERM})
    static_cast<void>(std::signal(signal_number, cancel_and_die));
}

// Reads until the server is ready for the next statement, since a commit can fail after the rows came.
Result Database::last_result() {
  Result kept{nullptr};
  const auto failed = [&] {
    return kept.get() != nullptr && PQresultStatus(kept.get()) == PGRES_FATAL_ERROR;
  };
  for (Result result = next_result(); result.get() != nullptr; result = next_result()) {
    if (PQresultStatus(result.get()) == PGRES_COPY_IN) return result;
    if (!failed()) kept = std::move(result);
  }
  if (failed()) throw DatabaseError(kept.get());
  if (!connected()) throw DatabaseError(PQerrorMessage(connection_.get()));
  return kept;
}

Result Database::next_result() {
  PGconn* connection = connection_.get();
  while (timeout_ && PQisBusy(connection) != 0) {
    const bool sending = PQflush(connection) == 1;
    if (PQisBusy(connection) == 0) break;
    pollfd socket{PQsocket(connection), static_cast<short>(sending ? POLLIN | POLLOUT : POLLIN), 0};
    if (::poll(&socket, 1, static_cast<int>(std::chrono::milliseconds{*timeout_}.count())) == 0) give_up();
    if (PQconsumeInput(connection) == 0) break;
  }
  return Result{PQgetResult(connection)};
}

void Database::give_up() {
  // A server that does not answer may not answer the cancel request either.
  std::thread([request = PQgetCancel(connection_.get())] {
    cancel(request);
    PQfreeCancel(request);
  }).detach();
  connection_.reset();
  throw DatabaseError("the database did not answer within " + count_of(timeout_->count(), "second"));
}

}  // namespace epicenter::cli
