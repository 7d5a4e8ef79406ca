// The command's connection to PostgreSQL.
#pragma once

#include <libpq-fe.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"

namespace epicenter::cli {

// An error that the server sent, or a connection that failed.
class DatabaseError : public Error {
 public:
  explicit DatabaseError(const PGresult* result);
  explicit DatabaseError(const std::string& connection_problem);

  const std::string& code() const { return code_; }  // the SQLSTATE
  const std::string& context() const { return context_; }

 private:
  std::string code_;
  std::string context_;
};

class Result {
 public:
  explicit Result(PGresult* result) : result_(result, PQclear) {}

  int rows() const { return PQntuples(get()); }
  int columns() const { return PQnfields(get()); }
  std::string name(int column) const { return PQfname(get(), column); }
  std::string text(int row = 0, int column = 0) const {
    return PQgetvalue(get(), row, column);
  }  // "" for NULL
  const PGresult* get() const { return result_.get(); }

 private:
  std::unique_ptr<PGresult, decltype(&PQclear)> result_;
};

// Every parameter is of type text; the SQL casts it where it needs another.
using Parameters = std::vector<std::optional<std::string_view>>;

class Database {
 public:
  // `target` is a database name, connection string or URI; libpq's environment fills in the rest.
  // With a `timeout`, a statement that takes longer is cancelled and the connection is lost.
  explicit Database(const std::string& target, std::optional<std::chrono::seconds> timeout = {});

  Result query(const std::string& sql, const Parameters& parameters = {});
  void copy_in(const std::string& sql, std::string_view rows);
  bool connected() const { return connection_ && PQstatus(connection_.get()) == CONNECTION_OK; }

  // For an idle connection: a server speaks unasked only to say goodbye.
  bool closed_by_server() const;

  // From now on, SIGINT and SIGTERM cancel the running statement before they end the process.
  void cancel_on_interrupt() const;

 private:
  Result next_result();
  Result last_result();
  [[noreturn]] void give_up();

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  std::optional<std::chrono::seconds> timeout_;
};

}  // namespace epicenter::cli
