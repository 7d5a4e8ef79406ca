#include "lineage/owners.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"
#include "lineage/change.hpp"
#include "pg/call.hpp"
#include "pg/sql.hpp"
#include "pg/table.hpp"

namespace epicenter::lineage {

OwnerPatterns::OwnerPatterns() {
  pg::Table{"owner_pattern"}.scan([&](const pg::Row& row) {
    entries_.push_back({names::Pattern{row[0].text()}, row.get<std::string>(0), row.get<std::string>(1)});
  });
  // Of two with one length, the one with fewer % is the more exact.
  const auto rank = [](const Entry& entry) {
    const std::string& key = entry.pattern.key();
    return std::tuple{-std::ssize(key), std::count(key.begin(), key.end(), '%'), std::string_view{key}};
  };
  std::sort(entries_.begin(), entries_.end(),
            [&](const Entry& a, const Entry& b) { return rank(a) < rank(b); });
}

std::string_view OwnerPatterns::owner(std::string_view name) const {
  if (entries_.empty()) return {};
  const std::string key = names::key(name);
  for (const Entry& entry : entries_) {
    if (entry.pattern.matches(key)) return entry.owner;
  }
  return {};
}

std::string_view OwnerPatterns::stored_as(const names::Pattern& pattern) const {
  for (const Entry& entry : entries_) {
    if (entry.pattern.key() == pattern.key()) return entry.spelling;
  }
  return {};
}

EPICENTER_FUNCTION(set_owner)(pg::Call& call) {
  const names::Pattern pattern{call.text(0)};
  const std::string_view owner = trim(call.field(1).text());
  names::check_length(owner, "owner");
  if (owner.empty() && !call.field(1).null()) {
    throw Error{sqlstate::invalid_value, "owner must not be empty", {}, "Give NULL to remove the pattern."};
  }
  Change change;
  pg::query("DELETE FROM epicenter_internal.owner_pattern WHERE pattern = $1",
            {OwnerPatterns{}.stored_as(pattern)});
  if (!owner.empty()) {
    pg::query("INSERT INTO epicenter_internal.owner_pattern VALUES ($1, $2)",
              {names::display(call.text(0)), owner});
  }
  int matching = 0;
  const auto review_if_matching = [&](const pg::Row& row) {
    if (!pattern.matches(names::fold(row[1].text()))) return;
    change.review(row.get<StoredId>(0));
    ++matching;
  };
  pg::Table{"asset"}.scan(review_if_matching, 2);
  change.note_write();
  change.finish();
  call.returns(matching);
}

// Reads one row, so that listing incidents does not load the graph.
EPICENTER_FUNCTION(owner_of)(pg::Call& call) {
  std::optional<std::string> owner;
  pg::Table{"asset"}.lookup("asset_by_name", call.text(0),
                            [&](const pg::Row& row) { owner = row[3].text(); });
  if (!owner) owner = OwnerPatterns{}.owner(call.text(0));
  call.returns(pg::or_null(*owner));
}

}  // namespace epicenter::lineage
