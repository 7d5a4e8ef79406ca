#include "core/names/directory.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"

namespace epicenter::names {
namespace {

constexpr std::size_t names_in_a_message = 5;
constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

// Eight bytes a step. Setting bit 5 of each makes ASCII letters of either case hash alike.
std::uint32_t hash_ignoring_ascii_case(std::string_view text) {
  std::uint64_t hash = text.size();
  const auto mix = [&](std::uint64_t word) {
    hash = (hash ^ (word | 0x2020202020202020U)) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 32U;
  };
  std::uint64_t word = 0;
  for (; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    mix(word);
  }
  for (const char c : text) word = word << 8U | static_cast<unsigned char>(c);
  mix(word);
  return static_cast<std::uint32_t>((hash * 0x9E3779B97F4A7C15U) >> 32U);
}

std::uint32_t hash_of(std::string_view shown) {
  return is_ascii(shown) ? hash_ignoring_ascii_case(shown) : hash_ignoring_ascii_case(fold(shown));
}

bool is_suffix(Rule rule) { return rule == Rule::suffix || rule == Rule::label; }

bool same_but_for_case(std::string_view a, std::string_view b) { return a == b || fold(a) == fold(b); }

// Whether one slip of the finger turns one into the other.
bool one_edit_apart(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) a.remove_prefix(1), b.remove_prefix(1);
  while (!a.empty() && !b.empty() && a.back() == b.back()) a.remove_suffix(1), b.remove_suffix(1);
  const bool swapped = a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0];
  return swapped || (a.size() <= 1 && b.size() <= 1);
}

std::string_view last_part(std::string_view name) {
  for (auto rest = without_first_part(name); !rest.empty(); rest = without_first_part(rest)) name = rest;
  return name;
}

}  // namespace

void Directory::add_other_name(Id asset, std::string_view name, Rule rule) {
  indexes_.at(static_cast<std::size_t>(rule)).spellings.push_back({asset, other_names_.add(name), 0});
}

Directory::Spelling Directory::spelling(Rule rule, std::uint32_t entry) const {
  if (rule == Rule::full_name) return {entry, entry, 0};
  return indexes_[static_cast<std::size_t>(rule)].spellings[entry];
}

std::string_view Directory::text(Rule rule, const Spelling& spelling) const {
  const TextArena& arena = rule == Rule::full_name || is_suffix(rule) ? names_ : other_names_;
  return arena[spelling.text].substr(spelling.skip);
}

// Catches up with what was added since the last call, and is left usable by a cancel.
const Directory::RuleIndex& Directory::index(Rule rule) const {
  RuleIndex& index = indexes_[static_cast<std::size_t>(rule)];
  for (; is_suffix(rule) && suffixes_listed_ < names_.size(); ++suffixes_listed_) {
    poll();
    const std::string_view full = names_[suffixes_listed_];
    const bool made_up = full.starts_with("connector.") || full.starts_with("exposure.");
    auto& suffixes = indexes_[static_cast<std::size_t>(made_up ? Rule::label : Rule::suffix)].spellings;
    for (auto rest = without_first_part(full); !rest.empty(); rest = without_first_part(rest)) {
      const auto skip = static_cast<std::uint32_t>(full.size() - rest.size());
      suffixes.push_back({suffixes_listed_, suffixes_listed_, skip});
    }
  }
  const std::size_t count = rule == Rule::full_name ? names_.size() : index.spellings.size();
  index.hashes.reserve(count);
  while (index.hashes.size() < count) {
    poll();
    index.hashes.add(hash_of(text(rule, spelling(rule, index.hashes.size()))));
  }
  return index;
}

// The assets that one rule gives. It stops early once `limit` is passed.
std::vector<Directory::Id> Directory::matches(Rule rule, std::string_view shown, std::size_t limit) const {
  std::vector<Id> assets;
  std::vector<Id> exact;
  // The exact spelling chooses only between names that differ by nothing but case.
  bool spelling_decides = true;
  index(rule).hashes.find(hash_of(shown), [&](std::uint32_t entry) {
    poll();
    const Spelling found = spelling(rule, entry);
    if (!same_but_for_case(text(rule, found), shown)) return false;
    if (rule >= Rule::suffix && spelling_decides && !assets.empty()) {
      spelling_decides = same_but_for_case(name(assets.front()), name(found.asset));
    }
    assets.push_back(found.asset);
    if (text(rule, found) == shown) exact.push_back(found.asset);
    return !spelling_decides && assets.size() > limit;
  });
  if (spelling_decides && !exact.empty()) assets = std::move(exact);
  std::sort(assets.begin(), assets.end());
  assets.erase(std::unique(assets.begin(), assets.end()), assets.end());
  return assets;
}

std::vector<Directory::Id> Directory::search(std::string_view name, Rule last, std::size_t limit) const {
  const std::string shown = display(name);
  for (const Rule rule : {Rule::full_name, Rule::alias, Rule::former_name}) {
    if (rule > last) return {};
    if (auto assets = matches(rule, shown, limit); !assets.empty()) return assets;
  }
  if (last < Rule::suffix) return {};
  auto by_suffix = matches(Rule::suffix, shown, limit);
  if (by_suffix.size() == 1 || last < Rule::short_name) return by_suffix;
  auto by_short_name = matches(Rule::short_name, shown, limit);
  if (by_short_name.size() != 1 && !by_suffix.empty()) return by_suffix;
  return by_short_name.empty() && last == Rule::label ? matches(Rule::label, shown, limit) : by_short_name;
}

std::optional<Directory::Id> Directory::find(std::string_view name, Rule last) const {
  const auto spelled_so = [&](Id asset) { return names_[asset] == name; };
  if (const auto asset = index(Rule::full_name).hashes.find(hash_of(name), spelled_so)) return asset;
  const std::vector<Id> assets = search(name, last, 1);
  return assets.size() == 1 ? std::optional{assets.front()} : std::nullopt;
}

std::vector<Directory::Id> Directory::candidates(std::string_view name, Rule last) const {
  std::vector<Id> assets = search(name, last, no_limit);
  std::sort(assets.begin(), assets.end(), [&](Id a, Id b) { return names_[a] < names_[b]; });
  return assets;
}

// Assets whose last part is the given name's, or else a typing error away from it.
std::vector<Directory::Id> Directory::similar(std::string_view name) const {
  const std::string shown = display(name);
  const std::string wanted = fold(last_part(shown));
  std::vector<Id> assets = candidates(last_part(shown));
  if (!assets.empty() || wanted.size() < 3) return assets;
  for (Id asset = 0; asset < size(); ++asset) {
    poll();
    if (one_edit_apart(fold(last_part(names_[asset])), wanted)) assets.push_back(asset);
  }
  std::sort(assets.begin(), assets.end(), [&](Id a, Id b) { return names_[a] < names_[b]; });
  return assets;
}

std::string Directory::in_words(const std::vector<Id>& assets) const {
  std::vector<std::string> first;
  for (std::size_t i = 0; i < std::min(assets.size(), names_in_a_message); ++i) {
    first.push_back(one_line(shorten(name(assets[i]), 200)));
  }
  return list_in_words(first, assets.size());
}

std::string_view Directory::shortest_name(Id asset) const {
  std::string_view shortest = name(asset);
  for (auto rest = without_first_part(shortest); !rest.empty(); rest = without_first_part(rest)) {
    if (find(rest) == asset) shortest = rest;
  }
  return shortest;
}

Error Directory::unresolved(std::string_view name, Rule last) const {
  const std::vector<Id> assets = candidates(name, last);
  if (assets.empty()) {
    const std::vector<Id> near = similar(name);
    return {sqlstate::undefined, "asset " + in_quotes(name) + " does not exist",
            near.empty() ? "" : "Similar names: " + in_words(near) + ".",
            "The view epicenter.assets lists the assets that lineage knows."};
  }
  const bool by_case = same_but_for_case(names_[assets.front()], names_[assets.back()]);
  const std::string example = in_quotes(last < Rule::suffix ? names_[assets[0]] : shortest_name(assets[0]));
  return {sqlstate::ambiguous, "asset name " + in_quotes(name) + " is ambiguous",
          "It matches " + in_words(assets) + ".",
          (by_case ? "Use the exact letter case, as in " : "Add the schema, as in ") + example + "."};
}

}  // namespace epicenter::names
