#include "core/formats/ledger.hpp"

#include <algorithm>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/formats/fields.hpp"
#include "core/names/names.hpp"

namespace epicenter::formats {
namespace {

constexpr std::size_t max_message_bytes = 4000;
constexpr std::size_t max_details_bytes = 65'536;
constexpr std::size_t max_label_bytes = 200;
constexpr std::size_t remembered_words = 16;

// False if the check has had a word at this time, or may have had one that is now forgotten.
bool remember(std::vector<std::int64_t>& heard, Time at) {
  const std::int64_t time = at.time_since_epoch().count();
  const auto next = std::ranges::lower_bound(heard, time);
  const bool full = heard.size() >= remembered_words;
  if ((next != heard.end() && *next == time) || (full && next == heard.begin())) return false;
  heard.insert(next, time);
  if (full) heard.erase(heard.begin());
  return true;
}

}  // namespace

void tidy(Finding& finding) {
  finding.asset = bounded(finding.asset, names::max_name_bytes);
  finding.monitor = bounded(one_line(finding.monitor), max_label_bytes);
  finding.column = bounded(finding.column, max_label_bytes);
  finding.kind = bounded(finding.kind, max_label_bytes / 2);
  finding.message = shorten(without_credentials(trim(finding.message)), max_message_bytes);
  if (finding.details.size() > max_details_bytes) finding.details.clear();
}

bool is_default_source(std::string_view source) {
  return source == "dbt" || source == "openlineage" || source == "alertmanager" || source == "catalog";
}

std::string scoped(std::string_view source, std::string_view name) {
  return is_default_source(source) ? std::string{name} : std::string{source}.append(":").append(name);
}

Ledger::Ledger(std::vector<Finding> known, Time now) : now_(now) {
  for (Finding& finding : known) {
    count(finding);
    const CheckId id = finding.id;
    checks_.emplace(id, std::move(finding));
  }
}

Ledger::Place Ledger::place_of(const Finding& finding) {
  return {names::key(finding.asset), names::fold(finding.monitor), names::column_key(finding.column)};
}

const Finding* Ledger::find(const CheckId& id) const {
  const auto found = checks_.find(id);
  return found == checks_.end() ? nullptr : &found->second;
}

std::vector<Finding> Ledger::checks_of(std::string_view subject) const {
  std::vector<Finding> found;
  auto check = checks_.lower_bound({std::string{subject}, {}, {}});
  for (; check != checks_.end() && check->first.subject == subject; ++check) found.push_back(check->second);
  return found;
}

void Ledger::record(std::vector<Finding> findings) {
  // Of several words on a check at one moment the last counts. Otherwise each import would flip it again.
  std::set<std::pair<CheckId, Time>> seen;
  std::vector<Finding*> news;
  for (auto finding = findings.rbegin(); finding != findings.rend(); ++finding) {
    poll();
    if (seen.emplace(finding->id, finding->at).second) news.push_back(&*finding);
  }
  std::ranges::reverse(news);
  std::ranges::stable_sort(news, {}, &Finding::at);
  for (Finding* finding : news) record_one(std::move(*finding));
}

void Ledger::record_one(Finding finding) {
  poll();
  tidy(finding);
  const Finding* last = find(finding.id);
  const Finding old = last == nullptr ? Finding{.at = Time::min()} : *last;
  const bool same_word =
      finding.firing == old.firing && (!finding.firing || finding.severity == old.severity);
  const bool older = finding.at < old.at && (old.at <= horizon() || finding.at > horizon());
  if (older && record_late(finding, old)) return;
  if (older || (finding.at == old.at && same_word)) {
    if (!finding.quiet) ++ignored_;
    return;
  }
  finding.heard = old.heard;
  remember(finding.heard, finding.at);
  store(finding);
  const bool moved = old.firing && place_of(old) != place_of(finding);
  if (moved) clear(old, finding.at, "The check has moved to " + finding.asset + ".");
  if (finding.firing) {
    tell(std::move(finding));
  } else if (!finding.quiet || (old.firing && !moved)) {
    clear(finding, finding.at, finding.message);
  }
}

// A late pass says nothing new. After a late failure the last pass is told again, since it may have been
// quiet.
bool Ledger::record_late(Finding finding, Finding last) {
  if (!finding.firing || place_of(finding) != place_of(last) || !remember(last.heard, finding.at))
    return false;
  checks_.at(last.id).heard = last.heard;
  changed_.insert(last.id);
  alerts_.push_back(std::move(finding));
  if (!last.firing) clear(last, last.at, {});
  return true;
}

void Ledger::store(Finding finding) {
  Finding& stored = checks_[finding.id];
  if (stored.firing) --places_[place_of(stored)].firing;
  count(finding);
  changed_.insert(finding.id);
  finding.received = now_;
  stored = std::move(finding);
}

void Ledger::count(const Finding& finding) {
  Shared& place = places_[place_of(finding)];
  if (finding.firing) {
    ++place.firing;
  } else {
    place.passed = std::max(place.passed, finding.at);
  }
}

// Another check's later pass in the same place must not outrank this word.
void Ledger::tell(Finding alert) {
  alert.at = std::max(alert.at, places_[place_of(alert)].passed);
  alerts_.push_back(std::move(alert));
}

// One check's pass must not clear another that is firing in the same place.
void Ledger::clear(Finding finding, Time at, std::string message) {
  if (places_[place_of(finding)].firing > 0) return;
  finding.firing = false;
  finding.at = at;
  finding.message = std::move(message);
  tell(std::move(finding));
}

void Ledger::retire(const CheckId& id, const std::string& why, Time at) {
  Finding last = checks_.at(id);
  if (!last.firing) return;
  last.firing = false;
  last.at = std::max(last.at, at);
  store(last);
  clear(last, last.at, why);
}

void Ledger::move(const CheckId& from, Finding to, bool alerts_move) {
  const Finding old = checks_.at(from);
  const Finding* there = from == to.id ? nullptr : find(to.id);
  const bool overtaken = there != nullptr && there->at >= old.at;
  if (old.firing) {
    Finding left = old;
    left.firing = false;
    store(left);
  }
  const std::optional<Finding> ended =
      there != nullptr && there->firing && !overtaken && !to.firing ? std::optional{*there} : std::nullopt;
  if (!overtaken) store(to);
  if (ended) clear(*ended, to.at, {});
  if (!old.firing) return;
  if (!overtaken && (alerts_move || to.kind != old.kind || places_[place_of(to)].passed >= to.at)) tell(to);
  if (alerts_move || overtaken) clear(old, old.at, "The check has moved to " + to.asset + ".");
}

}  // namespace epicenter::formats
