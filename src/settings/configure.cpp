// configure() and the settings view.
#include <algorithm>
#include <charconv>
#include <limits>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "pg/call.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "settings/settings.hpp"

namespace epicenter::settings {
namespace {

constexpr std::size_t max_value_bytes = 1000;

const Definition& find(std::string_view name) {
  const std::string wanted = keyword(name);
  std::vector<std::string> names;
  for (const Definition* definition : definitions()) {
    if (definition->specification().name == wanted) return *definition;
    names.emplace_back(definition->specification().name);
  }
  throw Error(sqlstate::invalid_value, "unknown setting " + in_quotes(name), {},
              "The settings are " + list_in_words(names) + ".");
}

std::string allowed_values(const Specification& setting) {
  std::vector<std::string> forms = setting.choices;
  if (setting.type == Type::boolean) forms = {"on", "off"};
  if (setting.type == Type::text) forms = {"a name"};
  if (setting.type == Type::integer)
    forms = {"a whole number from " + std::to_string(setting.minimum) + " up"};
  if (setting.type == Type::duration) {
    forms = {"an interval of " + format_duration(std::chrono::seconds{setting.minimum}) + " or more"};
  }
  if (setting.can_be_off) forms.emplace_back("off");
  return list_in_words(forms, 0, "or");
}

// Each of these gives the value to store, or nothing if the text is not allowed.

std::optional<std::string> read_boolean(std::string_view text) {
  bool on = false;
  if (pg::attempt([&] { on = pg::query("SELECT $1::boolean", {text}).value<bool>(); })) return std::nullopt;
  return on ? "on" : "off";
}

std::optional<std::string> read_integer(std::string_view text, std::int64_t minimum) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number < minimum) return std::nullopt;
  return std::to_string(number);
}

std::optional<std::string> read_duration(std::string_view text, std::int64_t minimum) {
  Duration duration{};
  if (pg::attempt([&] { duration = pg::parse_duration(text); })) return std::nullopt;
  if (duration < std::chrono::seconds{minimum}) return std::nullopt;
  // A bare number means seconds to PostgreSQL; show that.
  const bool bare = text.find_first_not_of("0123456789.") == std::string_view::npos;
  return std::string{text} + (bare ? " seconds" : "");
}

std::optional<std::string> read_value(const Specification& setting, std::string_view text) {
  if (text.empty() || text.size() > max_value_bytes) return std::nullopt;
  const std::string word = keyword(text);
  if (setting.can_be_off && word == "off") return word;
  if (setting.check != nullptr) setting.check(text);
  switch (setting.type) {
    case Type::boolean:
      return read_boolean(text);
    case Type::integer:
      return read_integer(text, setting.minimum);
    case Type::duration:
      return read_duration(text, setting.minimum);
    case Type::choice:
      return std::ranges::count(setting.choices, word) > 0 ? std::optional{word} : std::nullopt;
    default:
      return std::string{text};
  }
}

}  // namespace

EPICENTER_FUNCTION(configure)(pg::Call& call) {
  const Definition& definition = find(call.text(0));
  const Specification& setting = definition.specification();
  if (const auto given = call.arg<std::optional<std::string_view>>(1)) {
    const auto value = read_value(setting, trim(*given));
    if (!value) {
      throw Error(sqlstate::invalid_value, "invalid value " + in_quotes(*given) + " for setting " +
                                               in_quotes(setting.name) + ": use " + allowed_values(setting));
    }
    pg::query(R"(INSERT INTO epicenter_internal.setting_override AS s VALUES ($1, $2)
                 ON CONFLICT (name) DO UPDATE SET value = $2 WHERE s.value <> $2)",
              {setting.name, *value});
  } else {
    pg::query("DELETE FROM epicenter_internal.setting_override WHERE name = $1", {setting.name});
  }
  call.returns(definition.shown());
}

EPICENTER_FUNCTION(setting)(pg::Call& call) { call.returns(find(call.text(0)).text()); }

EPICENTER_FUNCTION(list_settings)(pg::Call& call) {
  pg::Rows rows{call};
  for (const Definition* definition : definitions()) {
    const Specification& setting = definition->specification();
    rows.add(setting.name, definition->shown(), setting.default_value, allowed_values(setting),
             setting.description);
  }
}

}  // namespace epicenter::settings
