// Reading settings.
#include "settings/settings.hpp"

#include <algorithm>
#include <map>

#include "pg/sql.hpp"
#include "pg/table.hpp"
#include "settings/stamps.hpp"

namespace epicenter::settings {
namespace {

std::vector<const Definition*>& registry() {
  static std::vector<const Definition*> all;
  return all;
}

using Overrides = std::map<std::string, std::string, std::less<>>;

const Overrides& current_overrides() {
  static Overrides overrides;
  static Stamp loaded{};
  pg::with_snapshot([] {
    const Stamp stamp = read_stamps().settings;
    if (stamp == loaded) return;
    Overrides fresh;
    pg::Table{"setting_override"}.scan(
        [&](const pg::Row& row) { fresh.emplace(row[0].text(), row[1].text()); });
    overrides = std::move(fresh);
    loaded = stamp;
  });
  return overrides;
}

}  // namespace

Definition::Definition(Specification specification) noexcept : specification_(std::move(specification)) {
  const auto name_of = [](const Definition* definition) { return definition->specification_.name; };
  registry().insert(std::ranges::upper_bound(registry(), specification_.name, {}, name_of), this);
}

std::string Definition::shown() const {
  const Overrides& overrides = current_overrides();
  const auto found = overrides.find(specification_.name);
  return found != overrides.end() ? found->second : std::string{specification_.default_value};
}

std::optional<std::string> Definition::text() const {
  std::string value = shown();
  if (specification_.can_be_off && value == "off") return std::nullopt;
  return value;
}

std::optional<std::int64_t> Definition::integer() const {
  const auto value = text();
  return value ? std::optional<std::int64_t>{std::stoll(*value)} : std::nullopt;
}

std::optional<Duration> Definition::duration() const {
  const auto value = text();
  return value ? std::optional{pg::parse_duration(*value)} : std::nullopt;
}

const std::vector<const Definition*>& definitions() { return registry(); }

}  // namespace epicenter::settings
