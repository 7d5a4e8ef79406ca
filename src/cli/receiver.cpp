#include "cli/receiver.hpp"

#include "cli/output.hpp"

namespace epicenter::cli {
namespace {

// Only a fault in the document is final. A missing grant, a standby or a full disk can be put right
// while the sender retries.
Reply reply_to(const DatabaseError& error) {
  const std::string& code = error.code();
  if (code.starts_with("54")) return refusal(413, error);
  if (code.starts_with("22") || code.starts_with("23") || code == sqlstate::not_supported)
    return refusal(400, error);
  // The sender has no use for the database's address or the role's name.
  Reply reply =
      refusal(503, Error{sqlstate::wrong_state, "the database cannot take this now", {}, "Send it again."});
  reply.problem = error.what();
  return reply;
}

}  // namespace

Reply refusal(int status, const Error& error) {
  return {status, "{" + error_members(error) + "}", error.what()};
}

Reply Receiver::import(std::string_view format, std::string_view body, const Optional& source,
                       const Optional& asset_label) {
  return answer(
      "SELECT to_json(r) FROM epicenter.import_document($1, format => $2, source => $3, asset_label => $4) r",
      {body, format, source, asset_label});
}

Reply Receiver::readiness() {
  const std::string ready = R"({"ready":true})";
  Reply reply = answer(R"(
    SELECT '{"ready":' || (bool_and(has_function_privilege(oid, 'EXECUTE'))
                           AND NOT current_setting('transaction_read_only')::boolean) || '}'
    FROM pg_proc WHERE pronamespace = 'epicenter'::regnamespace AND proname = 'import_document')",
                       {});
  if (reply.status != 200 || reply.json == ready) return reply;
  return refusal(
      503, Error{sqlstate::not_permitted, "the database is read-only, or the role is no epicenter_importer"});
}

Reply Receiver::answer(const std::string& sql, const Parameters& parameters) {
  std::optional<Database> database = take_turn();
  Reply reply{200};
  try {
    // The server may have restarted, or closed a connection for being idle, since the last request.
    if (!database || database->closed_by_server()) database.emplace(target_, timeout_);
    reply.json = database->query(sql, parameters).text();
  } catch (const DatabaseError& error) {
    // After a failover the old primary still answers, read-only, and a new connection finds the new one.
    if (database && (!database->connected() || error.code() == "25006")) database.reset();
    reply = reply_to(error);
  } catch (...) {
    end_turn(std::nullopt);
    throw;
  }
  end_turn(std::move(database));
  return reply;
}

std::optional<Database> Receiver::take_turn() {
  std::unique_lock lock{mutex_};
  turn_ended_.wait(lock, [&] { return !free_.empty(); });
  std::optional<Database> database = std::move(free_.back());
  free_.pop_back();
  return database;
}

void Receiver::end_turn(std::optional<Database> database) {
  const std::lock_guard lock{mutex_};
  free_.push_back(std::move(database));
  turn_ended_.notify_one();
}

}  // namespace epicenter::cli
