#include "advisor/job.hpp"

#include <algorithm>

#include "advisor/agenda.hpp"
#include "advisor/answers.hpp"
#include "advisor/model.hpp"
#include "advisor/questions.hpp"
#include "core/base/printable.hpp"
#include "core/base/text.hpp"
#include "delivery/http.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"

namespace epicenter::advisor {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_reply_bytes = std::size_t{1} << 20U;
constexpr std::size_t kept_reply_bytes = 2000;
constexpr Duration lease_margin = 10s;
constexpr Duration shortest_pause = 1min;
constexpr Duration longest_pause = 1h;

struct Call {
  std::int64_t id = 0;
  Purpose purpose = Purpose::verdicts;
  Time claimed_at;
  Model model;
  Questions questions;
  Duration timeout{};
};

std::optional<Time> next_due() {
  const std::optional<Time> stale = agenda_stale_at();
  // There is no work without an agenda, and this is all that a database without a model pays.
  if (!stale) return std::nullopt;
  const std::optional<Work> work = next_work(pg::clock_time());
  return work ? std::min(*stale, work->due) : *stale;
}

std::optional<Call> claim() {
  lock_agenda();
  update_agenda();
  const Time now = pg::clock_time();
  for (auto work = next_work(now); work && work->due <= now; work = next_work(now)) {
    Call call{
        0, work->purpose, now, {}, questions_about(work->incident_id, work->purpose, 1), call_timeout()};
    if (call.questions.prompts.empty()) {
      cross_off(work->incident_id, work->purpose, now);
      continue;
    }
    std::optional<Model> model = current_model();
    if (!model) break;
    call.model = std::move(*model);
    call.id = pg::query(R"(
        INSERT INTO epicenter_internal.model_call (incident_id, purpose, revision, model, started_at, pause_until)
        VALUES ($1, $2, $3::uuid, $4, $5, $5 + $6) RETURNING id)",
                        {work->incident_id, name_of(work->purpose), call.model.revision, call.model.name, now,
                         call.timeout + lease_margin})
                  .value<std::int64_t>();
    return call;
  }
  return std::nullopt;
}

http::Reply send(const Call& call, pg::Transactions& transactions) {
  http::Request request{
      .url = call.model.url,
      .body = request_body(call.model.name, call.questions.prompts.front(), call.model.options),
      .timeout = call.timeout,
      .max_reply_bytes = max_reply_bytes};
  if (!call.model.api_key.empty())
    request.headers.emplace_back("Authorization", "Bearer " + call.model.api_key);
  http::Client client;
  client.start(call.id, std::move(request));
  for (;; transactions.give_way()) {
    auto finished = client.wait(1s);
    if (!finished.empty()) return std::move(finished.front().reply);
  }
}

// An admin who has removed the model, or switched this use off, wants no answer that was on its way.
bool still_wanted(const Call& call) {
  return !pg::query(
              "SELECT FROM epicenter_internal.model_use WHERE revision = $1::uuid AND $2 = ANY (purposes)",
              {call.model.revision, name_of(call.purpose)})
              .empty();
}

// Returns why it could not, if so. Nothing has changed then.
std::string apply(const Call& call, const std::string& body) {
  try {
    if (call.purpose == Purpose::verdicts) {
      auto verdicts = read_verdicts(body, call.questions.prompts.front());
      if (still_wanted(call)) apply_verdicts(call.questions, std::move(verdicts), call.model.name);
    } else if (const std::string description = read_description(body); still_wanted(call)) {
      lock_agenda();
      apply_description(call.questions, description);
      cross_off(call.questions.incident_id, call.purpose, call.claimed_at);
    }
    return {};
  } catch (const BadReply& bad) {
    return bad.what();
  }
}

// For the admin to see what went wrong. Servers quote the key, or the URL's secret, in their errors.
std::string excerpt(std::string body, const Model& model) {
  const std::string path = model.url.substr(model.url.find('/', model.url.find("//") + 2));
  for (const std::string& secret : {model.api_key, path}) {
    constexpr std::string_view hidden = "[hidden]";
    for (std::size_t at = 0; !secret.empty() && (at = body.find(secret, at)) != std::string::npos;
         at += hidden.size()) {
      body.replace(at, secret.size(), hidden);
    }
  }
  return storable(printable_line(shorten(body, kept_reply_bytes)));
}

void finish(const Call& call, const http::Reply& reply) {
  const bool answered = reply.error.empty() && reply.status == 200;
  const std::string problem = answered               ? apply(call, reply.body)
                              : !reply.error.empty() ? reply.error
                                                     : explain_status(reply.status);
  // Trouble with the server concerns every incident, so all calls wait.
  std::optional<Duration> pause;
  if (!answered) pause = std::clamp(reply.retry_after.value_or(0s), shortest_pause, longest_pause);
  pg::query(R"(UPDATE epicenter_internal.model_call
               SET finished_at = clock_timestamp(), pause_until = clock_timestamp() + $2, problem = $3, reply = $4
               WHERE id = $1)",
            {call.id, pause, pg::or_null(problem),
             pg::or_null(problem.empty() ? "" : excerpt(reply.body, call.model))});
  pg::wake_workers();
}

void run(pg::Transactions& transactions) {
  do {
    std::optional<Call> call;
    transactions.run([&] { call = claim(); });
    if (!call) return;
    const http::Reply reply = send(*call, transactions);
    transactions.run([&] { finish(*call, reply); });
  } while (!transactions.turn_is_over());
}

}  // namespace

const pg::Job advise_job{"advise", next_due, run};

}  // namespace epicenter::advisor
