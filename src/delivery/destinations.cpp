// Adding, changing, trying and removing destinations.
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/messages/compose.hpp"
#include "delivery/options.hpp"
#include "delivery/sender.hpp"
#include "pg/call.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"
#include "routing/arguments.hpp"
#include "routing/history.hpp"

namespace epicenter::delivery {
namespace {

using routing::Service;

constexpr std::size_t max_name_bytes = 200;

// Readers see names, and 'off' is how summary_to names none.
std::string new_name(std::string_view text) {
  std::string name = routing::required_text(text, "name", max_name_bytes);
  if (name.find("://") != std::string::npos || keyword(name) == "off" || one_line(name) != name) {
    throw Error{sqlstate::invalid_value,
                "a destination's name cannot be a URL, be \"off\" or hold control characters"};
  }
  return name;
}

void revise(std::string_view name, Service service, const std::optional<std::string>& options) {
  pg::query(R"(UPDATE epicenter_internal.destination
               SET service = $2, options = coalesce($3::jsonb, options), revision = DEFAULT, revised_at = DEFAULT
               WHERE name = $1)",
            {name, spell(service), options});
}

}  // namespace

EPICENTER_FUNCTION(add_destination)(pg::Call& call) {
  const std::string name = new_name(call.text(0));
  Options options{call.text(2)};
  const Service service = options.check(keyword(call.text(1)));
  const auto secret = service == Service::webhook ? options.make_secret() : std::nullopt;

  become_sender_if_first();
  if (pg::query("INSERT INTO epicenter_internal.destination VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                {name, spell(service), pg::Jsonb{options.json()}})
          .processed() == 0) {
    throw Error{sqlstate::duplicate,
                "destination " + in_quotes(name) + " already exists",
                {},
                "Change it with epicenter.alter_destination()."};
  }
  warn_unless_sending("no message will be sent");
  call.returns(secret);
}

EPICENTER_FUNCTION(alter_destination)(pg::Call& call) {
  const std::string_view name = trim(call.text(0));
  const std::string stored = routing::require_destination(name);
  const Options well_formed{call.text(1)};
  Options options{
      pg::query("SELECT options || $2 FROM epicenter_internal.destination WHERE name = $1 FOR NO KEY UPDATE",
                {name, pg::Jsonb{call.text(1)}})
          .value<std::string>()};
  const Service service = options.check(stored.substr(0, stored.find('_')));
  const auto secret = service == Service::webhook ? options.make_secret() : std::nullopt;
  revise(name, service, options.json());
  call.returns(secret);
}

EPICENTER_FUNCTION(retry_destination)(pg::Call& call) {
  const std::string_view name = trim(call.text(0));
  revise(name, routing::stored<Service>(routing::require_destination(name)), std::nullopt);
}

EPICENTER_FUNCTION(remove_destination)(pg::Call& call) {
  const std::string_view name = trim(call.text(0));
  routing::require_destination(name);
  // Deleting first waits for a set_route() that is naming it.
  pg::query("DELETE FROM epicenter_internal.destination WHERE name = $1", {name});
  const auto user = pg::query(R"(
      SELECT 'the route of "' || owner || '"' FROM epicenter_internal.route WHERE $1 IN (page_to, notify_to)
      UNION ALL SELECT 'the setting summary_to' WHERE epicenter_internal.setting('summary_to') = $1
      ORDER BY 1 LIMIT 1)",
                              {name})
                        .value<std::optional<std::string>>();
  if (user) {
    throw Error{sqlstate::wrong_state,
                "destination " + in_quotes(name) + " is used by " + one_line(*user),
                {},
                "Change or remove that first."};
  }
}

EPICENTER_FUNCTION(test_destination)(pg::Call& call) {
  const std::string name{trim(call.text(0))};
  routing::Message message{{routing::Purpose::notice, routing::Event::test, {}, name}};
  message.service = routing::stored<Service>(routing::require_destination(name));
  message.created_at = pg::clock_time();
  const std::int64_t id = routing::enqueue(message, messages::compose_test(name, message.purpose));
  if (message.service == Service::pagerduty) {
    message.purpose = routing::Purpose::resolved;
    message.event = routing::Event::resolved;
    message.about = {id};
    routing::enqueue(message, messages::compose_test(name, message.purpose));
  }
  warn_unless_sending("no message will be sent");
  call.returns(id);
}

}  // namespace epicenter::delivery
