#include "worker/retention.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"
#include "settings/settings.hpp"

namespace epicenter::worker {
namespace {

using namespace std::chrono_literals;
using Ids = std::vector<std::int64_t>;

constexpr int rows_per_batch = 1000;
constexpr int incidents_per_search = 200;
// A search for alerts reads every link, so it looks for many at once.
constexpr int alerts_per_search = 200'000;

// PostgreSQL reads "90" as seconds and "6m" as minutes, and what is pruned by mistake is gone.
void require_clear_unit(std::string_view value) {
  const std::string unit =
      keyword(value.substr(std::min(value.find_first_not_of("+0123456789. "), value.size())));
  if (!unit.empty() && unit != "m") return;
  throw Error(sqlstate::invalid_value, "retention " + in_quotes(value) + " needs its unit spelled out", {},
              "Use an interval such as '90 days' or '6 months', or 'off'.");
}

const settings::Definition retention{
    {.name = "retention",
     .type = settings::Type::duration,
     .default_value = "off",
     .description = "How long resolved incidents, old alerts and other history are kept.",
     .can_be_off = true,
     .minimum = 1,
     .check = require_clear_unit}};

std::optional<Time> next_due() {
  const std::optional<Duration> kept = retention.duration();
  if (!kept) return std::nullopt;
  const auto pruned_at = pg::query("SELECT at FROM epicenter_internal.last_run WHERE task = 'prune'")
                             .value<std::optional<Time>>();
  return pruned_at ? *pruned_at + std::clamp<Duration>(*kept / 10, 1s, 1h) : pg::transaction_start();
}

// One pass over the history. Each step returns false if the turn ended before its work did.
class Pruning {
 public:
  Pruning(pg::Transactions& transactions, Time cutoff) : transactions_(transactions), cutoff_(cutoff) {}

  bool incidents() {
    return repeat([&] {
      const Ids ids = search("SELECT epicenter_internal.expired_incidents($1, $2)", incidents_per_search);
      while (!ids.empty() &&
             removes("SELECT epicenter_internal.remove_incidents($1, $2)", {ids, rows_per_batch})) {
      }
      return !ids.empty();
    });
  }

  // After the incidents, which let go of theirs.
  bool alerts() {
    return repeat([&] {
      const Ids ids = search("SELECT epicenter_internal.expired_alerts($1, $2)", alerts_per_search);
      for (auto first = ids.begin(); first != ids.end();) {
        const auto last = first + std::min<std::ptrdiff_t>(rows_per_batch, ids.end() - first);
        transactions_.run(
            [&] { pg::query_once("DELETE FROM epicenter.alerts WHERE id = ANY ($1)", {Ids(first, last)}); });
        first = last;
      }
      return std::ssize(ids) == alerts_per_search;
    });
  }

  // A feature prunes its own tables in a function epicenter_internal.prune_<feature>(cutoff, batch).
  bool features() {
    std::vector<std::string> functions;
    transactions_.run([&] {
      functions = pg::query(R"(SELECT oid::regproc::text FROM pg_proc
                               WHERE pronamespace = 'epicenter_internal'::regnamespace AND proname LIKE 'prune\_%'
                               ORDER BY oid)")
                      .column<std::string>();
    });
    return std::ranges::all_of(functions, [&](const std::string& function) {
      return repeat([&] { return removes("SELECT " + function + "($1, $2)", {cutoff_, rows_per_batch}); });
    });
  }

 private:
  // `step` returns whether there may be more. It is always taken once, so every turn makes progress.
  bool repeat(FunctionRef<bool()> step) {
    while (step()) {
      if (transactions_.turn_is_over()) return false;
    }
    return true;
  }

  Ids search(std::string_view sql, int limit) {
    Ids ids;
    transactions_.run([&] { ids = pg::query(sql, {cutoff_, limit}).value<Ids>(); });
    return ids;
  }

  bool removes(std::string_view sql, pg::Values parameters) {
    bool any = false;
    transactions_.run([&] { any = pg::query(sql, parameters).value<int>() > 0; });
    return any;
  }

  pg::Transactions& transactions_;
  Time cutoff_;
};

void prune(pg::Transactions& transactions) {
  std::optional<Time> cutoff;
  transactions.run([&] {
    // Nothing is older than 1970, and a thousand centuries would overflow a timestamp.
    const Time now = pg::transaction_start();
    if (const auto kept = retention.duration()) cutoff = now - std::min(*kept, now.time_since_epoch());
  });
  if (!cutoff) return;
  Pruning pruning{transactions, *cutoff};
  if (pruning.incidents() && pruning.alerts() && pruning.features()) {
    transactions.run([] { pg::query("SELECT epicenter_internal.note_run('prune')"); });
  }
}

}  // namespace

const pg::Job prune_job{"prune", next_due, prune};

}  // namespace epicenter::worker
