#include "core/reports/phrases.hpp"

#include "core/base/text.hpp"

namespace epicenter::reports {

std::string brief(std::string_view text, std::size_t max_bytes) {
  return one_line(shorten(trim(text), max_bytes));
}

std::string brief_name(std::string_view name) {
  constexpr std::size_t head = 40;
  constexpr std::size_t tail = 120;
  if (name.size() <= head + tail) return one_line(name);
  const std::size_t tail_start = shorten(name, name.size() - tail, "").size();
  return one_line(shorten(name, head).append(name.substr(tail_start)));
}

std::string number(std::size_t count) {
  const std::string counted = count_of(static_cast<std::int64_t>(count), "");
  return counted.substr(0, counted.find(' '));
}

std::string check_of(const grouping::Failure& failure) {
  std::string check = brief(failure.kind.empty() ? failure.monitor : failure.kind, 60);
  if (failure.column.empty()) return check;
  return (check.empty() ? "column " : check + " in ") + brief(failure.column, 60);
}

std::string kind_in_rules(const grouping::Policy& policy, const grouping::Failure& failure) {
  const bool like_custom = failure.kind_id == policy.rules.id_of("custom") && failure.kind != "custom";
  return brief(failure.kind, 60) + (like_custom ? " (treated as custom)" : "");
}

std::string rule_between(const grouping::Policy& policy, const grouping::Failure& cause,
                         const grouping::Failure& effect) {
  if (cause.inferred) return "several assets below it failed together";
  if (cause.kind.empty() || effect.kind.empty()) return "an alert with no kind groups on lineage alone";
  const bool same_asset = cause.site == effect.site;
  const bool by_column =
      policy.rules.link(cause.kind_id, effect.kind_id, same_asset) == grouping::Link::by_column &&
      !cause.column.empty() && !effect.column.empty();
  const char* place = same_asset ? (by_column ? " on the same column" : " on the same asset")
                                 : (by_column ? " in a connected column downstream" : " downstream");
  return kind_in_rules(policy, cause) + " can cause " + kind_in_rules(policy, effect) + place;
}

}  // namespace epicenter::reports
