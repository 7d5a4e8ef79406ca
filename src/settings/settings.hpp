// Each feature declares its settings beside the code that reads them:
//   const settings::Definition group_wait{{.name = "group_wait", .type = settings::Type::duration,
//                                          .default_value = "30 seconds", .description = "..."}};
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"

namespace epicenter::settings {

enum class Type : std::uint8_t { boolean, integer, duration, choice, text };

struct Specification {
  std::string_view name;
  Type type = Type::text;
  std::string_view default_value;  // as configure() would store it: "on", "5", "24 hours", "off"
  std::string_view description;
  bool can_be_off = false;
  std::int64_t minimum = 0;  // a count, or seconds
  std::vector<std::string> choices;
  void (*check)(std::string_view value) = nullptr;  // throws Error to refuse a value other than "off"
};

// Must be static: it registers itself. Reads are cached and follow the current snapshot.
class Definition {
 public:
  explicit Definition(Specification specification) noexcept;
  Definition(const Definition&) = delete;
  Definition& operator=(const Definition&) = delete;

  const Specification& specification() const { return specification_; }

  // As the settings view shows it.
  std::string shown() const;

  bool enabled() const { return shown() == "on"; }
  // These are empty when the setting is off.
  std::optional<std::string> text() const;
  std::optional<std::int64_t> integer() const;
  std::optional<Duration> duration() const;

 private:
  Specification specification_;
};

// In name order.
const std::vector<const Definition*>& definitions();

}  // namespace epicenter::settings
