#include "routing/arguments.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "pg/sql.hpp"

namespace epicenter::routing {

std::string required_text(std::string_view text, std::string_view argument, std::size_t max_bytes) {
  text = trim(text);
  if (text.empty()) throw Error{sqlstate::invalid_value, std::string{argument} + " cannot be empty"};
  if (text.size() > max_bytes) {
    throw Error{sqlstate::limit_exceeded, std::string{argument} + " is longer than " +
                                              count_of(static_cast<std::int64_t>(max_bytes), "byte")};
  }
  return std::string{text};
}

std::string require_destination(std::string_view name) {
  const auto service =
      pg::query("SELECT service FROM epicenter_internal.destination WHERE name = $1 FOR KEY SHARE",
                {trim(name)})
          .value<std::optional<std::string>>();
  if (service) return *service;
  // A URL given in place of a name is probably a secret.
  if (name.find("://") != std::string_view::npos) {
    throw Error{sqlstate::undefined,
                "a destination is given by its name, not its URL",
                {},
                "Name the URL first with epicenter.add_destination()."};
  }
  const auto names =
      pg::query("SELECT name FROM epicenter_internal.destination ORDER BY name").column<std::string>();
  const std::vector<std::string> shown(names.begin(),
                                       names.begin() + std::min<std::ptrdiff_t>(std::ssize(names), 10));
  throw Error{sqlstate::undefined, "destination " + in_quotes(name) + " does not exist",
              names.empty() ? ""
                            : "There " + std::string{names.size() == 1 ? "is " : "are "} +
                                  list_in_words(shown, names.size()) + ".",
              "Add it with epicenter.add_destination()."};
}

}  // namespace epicenter::routing
