// The words of an alert, in the spellings that monitors use.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"

namespace epicenter::alerts {

enum class Severity : std::uint8_t { info, warning, critical };

// These throw an Error that lists the choices.
Severity parse_severity(std::string_view text);
bool parse_firing(std::string_view status);

std::string_view severity_name(Severity severity);

// Our name for a familiar kind or its synonym. An unfamiliar kind stays as written.
std::string_view canonical_kind(std::string_view kind);
const std::vector<std::string_view>& familiar_kinds();

// An alert's place in the order of events: at equal times the later row wins.
struct Moment {
  Time at;
  std::int64_t alert_id = 0;

  auto operator<=>(const Moment&) const = default;
};

// What correlation needs of one stored alert. Its text is borrowed, and empty where absent.
struct Alert {
  Moment moment;
  std::string_view asset;
  std::string_view monitor;
  std::string_view column;
  std::string_view kind;
  bool firing = true;
  Severity severity = Severity::warning;
  std::optional<Time> expires_at;
};

}  // namespace epicenter::alerts
