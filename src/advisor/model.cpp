#include "advisor/model.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "delivery/http.hpp"
#include "delivery/sender.hpp"
#include "pg/call.hpp"
#include "pg/guard.hpp"
#include "pg/job.hpp"
#include "pg/sql.hpp"
#include "routing/arguments.hpp"
#include "settings/settings.hpp"

namespace epicenter::advisor {
namespace {

using settings::Definition;
using settings::Type;

constexpr std::size_t max_model_bytes = 500;
constexpr std::size_t max_options_bytes = 4000;

const Definition validate_grouping{
    {.name = "validate_grouping",
     .type = Type::boolean,
     .default_value = "on",
     .description = "Once a language model is set, let it split off members that it finds unrelated."}};
const Definition describe_incidents{
    {.name = "describe_incidents",
     .type = Type::boolean,
     .default_value = "on",
     .description = "Once a language model is set, let it describe incidents."}};
const Definition model_storm_limit{{.name = "model_storm_limit",
                                    .type = Type::integer,
                                    .default_value = "10",
                                    .description = "The most calls to the language model in any 30 minutes.",
                                    .can_be_off = true,
                                    .minimum = 1}};
const Definition model_daily_limit{{.name = "model_daily_limit",
                                    .type = Type::integer,
                                    .default_value = "200",
                                    .description = "The most calls to the language model in any 24 hours.",
                                    .can_be_off = true,
                                    .minimum = 1}};
const Definition model_timeout{{.name = "model_timeout",
                                .type = Type::duration,
                                .default_value = "30 seconds",
                                .description = "How long to wait for the language model's reply.",
                                .minimum = 1}};

// Options tune the model. They may not change what it is told, or how it answers.
void check_options(std::string_view options) {
  if (!options.starts_with('{') || options.size() > max_options_bytes) {
    throw Error{sqlstate::invalid_value,
                "options must be a JSON object of at most " + count_of(max_options_bytes, "byte"),
                {},
                R"(An example: '{"temperature": 0}'.)"};
  }
  const auto reserved = pg::query(R"(
      SELECT key FROM jsonb_object_keys($1) key
      WHERE key IN ('model', 'messages', 'response_format', 'stream', 'tools', 'functions', 'api_key'))",
                                  {pg::Jsonb{options}})
                            .value<std::optional<std::string>>();
  if (reserved) {
    throw Error{sqlstate::invalid_value,
                "options cannot set " + in_quotes(*reserved),
                {},
                "They are for the likes of temperature and max_tokens."};
  }
}

}  // namespace

std::optional<Model> current_model() {
  const pg::Result rows = pg::query(R"(
      SELECT m.url, m.model, coalesce(m.api_key, ''), m.revision, o.key, o.value::text
      FROM epicenter_internal.language_model m LEFT JOIN LATERAL jsonb_each(m.options) o ON true)");
  if (rows.empty()) return std::nullopt;
  Model model;
  rows[0].into(model.url, model.name, model.api_key, model.revision);
  for (const pg::Row& row : rows) {
    if (!row[4].null()) model.options.emplace_back(row[4].text(), row[5].text());
  }
  return model;
}

bool is_enabled(Purpose purpose) {
  return (purpose == Purpose::verdicts ? validate_grouping : describe_incidents).enabled();
}

Limits current_limits() { return {model_storm_limit.integer(), model_daily_limit.integer()}; }

Duration call_timeout() { return model_timeout.duration().value(); }

// Each call replaces everything, so a key never follows a new URL unasked.
EPICENTER_FUNCTION(set_language_model)(pg::Call& call) {
  const std::string_view url = trim(call.text(0));
  const std::string model = routing::required_text(call.text(1), "model", max_model_bytes);
  const std::string_view api_key = trim(call.field(2).text());
  const std::string_view options = call.field(3).null() ? "{}" : call.text(3);
  http::check_url(url);
  if (!api_key.empty()) http::check_token(api_key, "api_key");
  check_options(options);

  pg::query(R"(
      INSERT INTO epicenter_internal.language_model (url, server, model, api_key, options) VALUES ($1, $2, $3, $4, $5)
      ON CONFLICT (only_row) DO UPDATE
      SET url = $1, server = $2, model = $3, api_key = $4, options = $5, revision = DEFAULT)",
            {chat_endpoint(url), http::origin(url), model, pg::or_null(api_key), pg::Jsonb{options}});
  delivery::become_sender_if_first();
  delivery::warn_unless_sending("the model will not be called");
  pg::wake_workers();
}

}  // namespace epicenter::advisor
