#include "core/routing/weekdays.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace epicenter::routing {
namespace {

constexpr auto day_names = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

[[noreturn]] void refuse(std::string_view text) {
  throw Error{sqlstate::invalid_value,
              "invalid day " + in_quotes(text),
              {},
              "Use names such as 'mon-fri' or 'sat,sun', numbers from 1 (Monday) to 7, 'weekdays', "
              "'weekends' or 'all'."};
}

int read_day(std::string_view text) {
  const std::string word = keyword(text);
  if (word.size() == 1 && word[0] >= '0' && word[0] <= '7') return word[0] == '0' ? 7 : word[0] - '0';
  const auto found = std::ranges::find_if(
      day_names, [&](std::string_view name) { return word.size() >= 2 && name.starts_with(word); });
  if (found == day_names.end()) refuse(text);
  return static_cast<int>(found - day_names.begin()) + 1;
}

void add_range(std::string_view text, std::set<int>& days) {
  const std::string word = keyword(text);
  if (word == "weekdays") text = "1-5";
  if (word == "weekends" || word == "weekend") text = "6-7";
  if (word == "all" || word == "daily" || word == "every_day" || text == "0-7") text = "1-7";
  const std::size_t dash = text.find('-');
  const int last = read_day(dash == std::string_view::npos ? text : text.substr(dash + 1));
  for (int day = read_day(text.substr(0, dash)); day != last; day = day % 7 + 1) days.insert(day);
  days.insert(last);
}

}  // namespace

std::vector<int> parse_weekdays(std::string_view given) {
  // An array literal arrives as text.
  std::string list{given};
  std::erase_if(list, [](char c) { return c == '{' || c == '}' || c == '"'; });
  const std::string_view text = list;
  std::set<int> days;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t comma = std::min(text.find(',', start), text.size());
    add_range(trim(text.substr(start, comma - start)), days);
    start = comma + 1;
  }
  return {days.begin(), days.end()};
}

}  // namespace epicenter::routing
