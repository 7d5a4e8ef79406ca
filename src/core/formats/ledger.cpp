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
    if (finding.firing) ++firing_at_[place_of(finding)];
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
  // A word dated far ahead must not leave the check deaf until then.
  const Time far = now_ + std::chrono::days{1};
  const bool older = finding.at < old.at && (old.at <= far || finding.at > far);
  if (older || (finding.at == old.at && same_word)) {
    if (!finding.quiet) ++ignored_;
    return;
  }
  store(finding);
  const bool moved = old.firing && place_of(old) != place_of(finding);
  if (moved) clear(old, finding.at, "The check has moved to " + finding.asset + ".");
  if (finding.firing) {
    alerts_.push_back(std::move(finding));
  } else if (!finding.quiet || (old.firing && !moved)) {
    clear(finding, finding.at, finding.message);
  }
}

void Ledger::store(Finding finding) {
  Finding& stored = checks_[finding.id];
  if (stored.firing) --firing_at_[place_of(stored)];
  if (finding.firing) ++firing_at_[place_of(finding)];
  changed_.insert(finding.id);
  finding.received = now_;
  stored = std::move(finding);
}

// Two checks can share an asset, monitor and column. One passing must not clear the other.
void Ledger::clear(Finding finding, Time at, std::string message) {
  const auto others = firing_at_.find(place_of(finding));
  if (others != firing_at_.end() && others->second > 0) return;
  finding.firing = false;
  finding.at = at;
  finding.message = std::move(message);
  alerts_.push_back(std::move(finding));
}

void Ledger::retire(const CheckId& id, const std::string& why) {
  Finding last = checks_.at(id);
  if (!last.firing) return;
  last.firing = false;
  last.at = std::max(last.at, now_);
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
  if (!overtaken) store(to);
  if (!old.firing || (!alerts_move && !overtaken)) return;
  if (!overtaken) alerts_.push_back(to);
  clear(old, old.at, "The check has moved to " + to.asset + ".");
}

}  // namespace epicenter::formats
