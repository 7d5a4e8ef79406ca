#include "core/formats/fields.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"

namespace epicenter::formats {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view url_ends = " \t\r\n\"'<>";

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool at_digit() const { return !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9'; }
  bool matched() const { return !failed_ && rest_.empty(); }

  bool take(std::string_view one_of) {
    const bool found = !rest_.empty() && one_of.find(rest_.front()) != nowhere;
    if (found) rest_.remove_prefix(1);
    return found;
  }

  // Exactly `width` digits, after one of `separators` if any are given.
  int number(std::string_view separators, int width, int highest) {
    int value = 0;
    failed_ |= !separators.empty() && !take(separators);
    for (; width > 0 && at_digit(); --width, rest_.remove_prefix(1))
      value = value * 10 + (rest_.front() - '0');
    failed_ |= width > 0 || value > highest;
    return value;
  }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

// How much of a URL, from after its "://", is user information. A password can hold "/" and "@".
std::size_t user_info_size(std::string_view scheme, std::string_view url) {
  const std::size_t stop = std::min(url.find_first_of(":/@"), url.size());
  if (stop == url.size() || url[stop] == '/') return 0;
  const std::size_t first_at = url.find('@');
  if (first_at == nowhere) return 0;
  const std::string_view authority = url.substr(0, url.find('/', first_at));
  // In Azure's container@account, the container is part of the address.
  const bool azure = scheme.starts_with("abfs") || scheme.starts_with("wasb");
  if (azure && authority.find(':') > authority.rfind('@')) return 0;
  const std::size_t after_port = url.find_first_not_of("0123456789", stop + 1);
  const bool port_then_path =
      url[stop] == ':' && after_port != nowhere && after_port > stop + 1 && url[after_port] == '/';
  return port_then_path ? 0 : authority.rfind('@') + 1;
}

std::string without_user_info(std::string_view text) {
  std::string clean;
  for (std::size_t mark = text.find("://"); mark != nowhere; mark = text.find("://")) {
    poll();
    const std::string_view before = text.substr(0, mark);
    const std::string_view scheme = before.substr(before.find_last_not_of("abcdefghijklmnopqrstuvwxyz") + 1);
    clean += text.substr(0, mark + 3);
    text.remove_prefix(mark + 3);
    const std::string_view near = text.substr(0, 2000);
    text.remove_prefix(user_info_size(scheme, near.substr(0, near.find_first_of(url_ends))));
  }
  return clean.append(text);
}

bool names_secret(std::string_view before) {
  const std::string tail = keyword(before.substr(before.size() - std::min<std::size_t>(before.size(), 12)));
  constexpr std::array words{"password", "passwd",  "pwd",    "secret",
                             "token",    "api_key", "apikey", "accountkey"};
  return std::ranges::any_of(words, [&](std::string_view word) { return tail.ends_with(word); });
}

}  // namespace

std::optional<Time> parse_time(std::string_view text) {
  using namespace std::chrono;
  Scanner in{trim(text)};
  const year_month_day date{year{in.number("", 4, 9999)}, month(in.number("-", 2, 12)),
                            day(in.number("-", 2, 31))};
  Duration clock = hours{in.number("Tt ", 2, 23)};
  clock += minutes{in.number(":", 2, 59)};
  if (in.take(":")) clock += seconds{in.number("", 2, 60)};
  if (in.take(".,")) {
    for (int unit = 100'000; in.at_digit(); unit /= 10) clock += microseconds{unit * in.number("", 1, 9)};
  }
  const int sign = in.take("+") ? 1 : -static_cast<int>(in.take("-"));
  if (sign == 0) {
    in.take("Zz");
  } else {
    clock -= sign * hours{in.number("", 2, 23)};
    if (in.take(":") || in.at_digit()) clock -= sign * minutes{in.number("", 2, 59)};
  }
  if (!in.matched() || !date.ok()) return std::nullopt;
  return sys_days{date} + clock;
}

std::optional<Time> read_time(const Json& field) {
  if (field.text.empty() && field.items.empty()) return std::nullopt;
  const std::optional<Time> time = parse_time(field.text);
  if (!time) {
    throw malformed(field.key + " is not a time: " + in_quotes(field.text),
                    "Write it as 2026-01-31T09:30:00Z.");
  }
  return *time < Time{} ? std::nullopt : time;
}

std::string without_credentials(std::string_view text) {
  const std::string addresses = without_user_info(text);
  std::string clean;
  text = addresses;
  for (std::size_t mark = text.find('='); mark != nowhere; mark = text.find('=')) {
    poll();
    const bool secret = names_secret(text.substr(0, mark));
    clean += text.substr(0, mark + 1);
    text.remove_prefix(mark + 1);
    if (secret) text.remove_prefix(std::min(text.find_first_of(" \t\r\n;&", 1), text.size()));
  }
  return clean.append(text);
}

std::string bounded(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string{text};
  // FNV-1a, because the result is stored and std::hash may change.
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
  std::array<char, 17> mark{'~'};
  char* end = std::to_chars(mark.data() + 1, mark.data() + mark.size(), hash, 16).ptr;
  return shorten(text, max_bytes, {mark.data(), end});
}

void check_edge_count(std::size_t edges) {
  if (edges <= max_edges) return;
  throw Error{sqlstate::limit_exceeded, "the document declares too many edges",
              "A dbt project or an OpenLineage job can have " + count_of(max_edges, "edge") + "."};
}

Error malformed(const std::string& message, std::string hint) {
  return {sqlstate::invalid_document, message, {}, std::move(hint)};
}

}  // namespace epicenter::formats
