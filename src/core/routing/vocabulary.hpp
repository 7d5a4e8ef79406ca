// The words of routing, and how they are spelled in SQL.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/alerts/alert.hpp"
#include "core/base/error.hpp"

namespace epicenter::routing {

using alerts::Severity;

// Least urgent first.
enum class Purpose : std::uint8_t { resolved, update, summary, notice, page };

// What a message is about.
enum class Event : std::uint8_t {
  // These start a thread. The first three ask their reader to act.
  root_cause,
  root_silenced,
  late_failure,
  affected,
  summary,
  digest,
  test,
  // These follow one up.
  acknowledged,
  changed,
  reassigned,
  merged,
  resolved,
};

constexpr bool starts_thread(Event event) { return event <= Event::test; }
constexpr bool asks_to_act(Event event) { return event <= Event::late_failure; }

enum class Service : std::uint8_t { slack_webhook, slack_bot, pagerduty, webhook, notify };

// Why a message is held back, and what became of it.
enum class Reason : std::uint8_t {
  mute,
  blackout,
  cooldown,
  already_handled,
  outside_operating_hours,
  daily_limit
};
enum class Outcome : std::uint8_t { held, sent, digest, cleared, superseded };

namespace spelling {
using Word = std::string_view;
constexpr auto of(Severity /*type*/) { return std::to_array<Word>({"info", "warning", "critical"}); }
constexpr auto of(Purpose /*type*/) {
  return std::to_array<Word>({"resolved", "update", "summary", "notice", "page"});
}
constexpr auto of(Event /*type*/) {
  return std::to_array<Word>({"root_cause", "root_silenced", "late_failure", "affected", "summary", "digest",
                              "test", "acknowledged", "changed", "reassigned", "merged", "resolved"});
}
constexpr auto of(Service /*type*/) {
  return std::to_array<Word>({"slack_webhook", "slack_bot", "pagerduty", "webhook", "notify"});
}
constexpr auto of(Reason /*type*/) {
  return std::to_array<Word>(
      {"mute", "blackout", "cooldown", "already_handled", "outside_operating_hours", "daily_limit"});
}
constexpr auto of(Outcome /*type*/) {
  return std::to_array<Word>({"held", "sent", "digest", "cleared", "superseded"});
}
}  // namespace spelling

template <typename Enum>
constexpr std::string_view spell(Enum value) {
  return spelling::of(value).at(static_cast<std::size_t>(value));
}

// Reads back what spell() wrote.
template <typename Enum>
Enum stored(std::string_view word) {
  constexpr auto words = spelling::of(Enum{});
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) throw Error{sqlstate::internal, "unexpected stored word " + std::string{word}};
  return static_cast<Enum>(found - words.begin());
}

}  // namespace epicenter::routing
