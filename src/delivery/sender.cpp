#include "delivery/sender.hpp"

#include <string>

#include "core/base/text.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"

namespace epicenter::delivery {

bool may_send() {
  const pg::Result state = pg::query("SELECT held_because IS NULL, noticed FROM epicenter_internal.sending");
  const bool may = state[0].get<bool>(0);
  // An admin may be calling resume_delivery() at this moment, and their row wins.
  if (!may && !state[0].get<bool>(1) &&
      pg::query(R"(
          INSERT INTO epicenter_internal.sender AS s (database_oid, held_because)
          SELECT oid, 'restored' FROM epicenter_internal.this_database
          ON CONFLICT (only_row) DO UPDATE SET database_oid = excluded.database_oid, held_because = 'restored'
          WHERE s.database_oid <> excluded.database_oid)")
              .processed() > 0) {
    pg::log("pg_epicenter: database " +
            in_quotes(pg::query("SELECT current_database()").value<std::string>()) +
            " was restored or copied, so its messages are held until epicenter.resume_delivery()");
  }
  return may;
}

void become_sender_if_first() {
  pg::query(R"(SELECT epicenter_internal.set_sending(NULL) FROM epicenter_internal.sending
               WHERE held_because IS NULL AND NOT noticed)");
}

void warn_unless_sending(std::string_view consequence) {
  if (!pg::query("SELECT FROM epicenter_internal.sending WHERE held_because IS NOT NULL").empty()) {
    pg::warning("this database's messages are held, so " + std::string{consequence},
                "Call epicenter.resume_delivery() if it should send them.");
  }
  if (!pg::query("SELECT epicenter_internal.clock_running()").value<bool>()) {
    pg::warning("no worker or schedule is running, so " + std::string{consequence},
                "Add pg_epicenter to shared_preload_libraries, or run CALL epicenter.tick() every minute.");
  }
}

}  // namespace epicenter::delivery
