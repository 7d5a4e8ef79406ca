// set_route() and remove_route().
#include "core/alerts/alert.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/routing/vocabulary.hpp"
#include "pg/call.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "routing/arguments.hpp"

namespace epicenter::routing {

EPICENTER_FUNCTION(set_route)(pg::Call& call) {
  const std::string owner = required_text(call.text(0), "owner", max_owner_bytes);
  const std::string_view page_to = trim(call.field(1).text());
  const std::string_view notify_to = trim(call.field(2).text());
  const Severity page_at = alerts::parse_severity(call.text(3));
  if (page_to.empty() && notify_to.empty()) {
    throw Error{sqlstate::invalid_value,
                "the route of " + in_quotes(owner) + " has no destination",
                {},
                "Give page_to, notify_to or both, or call epicenter.remove_route()."};
  }
  if (!page_to.empty()) require_destination(page_to);
  const std::string notices_by = require_destination(notify_to.empty() ? page_to : notify_to);
  pg::query(R"(INSERT INTO epicenter_internal.route VALUES ($1, $2, $3, $4)
               ON CONFLICT (owner) DO UPDATE SET page_to = $2, notify_to = $3, page_at = $4)",
            {owner, pg::or_null(page_to), pg::or_null(notify_to), spell(page_at)});
  if (stored<Service>(notices_by) == Service::pagerduty) {
    pg::notice(
        "notices for " + in_quotes(owner) + " will open PagerDuty alerts of low severity",
        "Give notify_to a chat destination, or have the PagerDuty service take urgency from severity.");
  }
}

EPICENTER_FUNCTION(remove_route)(pg::Call& call) {
  if (pg::query("DELETE FROM epicenter_internal.route WHERE owner = $1", {trim(call.text(0))}).processed() ==
      0) {
    throw Error{sqlstate::undefined,
                "owner " + in_quotes(call.text(0)) + " has no route",
                {},
                "See epicenter.routes."};
  }
}

}  // namespace epicenter::routing
