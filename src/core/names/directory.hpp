// The one name resolver.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"
#include "core/names/text_index.hpp"

namespace epicenter::names {

// The ways in which a name can match an asset, in the order tried. The numbers are stored.
// A label is the suffix of a name that we made up, such as connector.orders, so it yields to any table's.
enum class Rule : std::uint8_t { full_name, alias, former_name, suffix, short_name, label };

// Assets, numbered from 0, and their names. Each rule's index is built when first needed.
class Directory {
 public:
  using Id = std::uint32_t;

  // Both take display names. `rule` is alias, former_name or short_name.
  Id add(std::string_view name) { return names_.add(name); }
  void add_other_name(Id asset, std::string_view name, Rule rule);

  std::size_t size() const { return names_.size(); }
  std::string_view name(Id asset) const { return names_[asset]; }

  // The one asset that `name` means under the rules up to `last`. Nothing if it is unknown or ambiguous.
  std::optional<Id> find(std::string_view name, Rule last = Rule::label) const;

  // Every asset that `name` could mean, in order of name: none if unknown, several if ambiguous.
  std::vector<Id> candidates(std::string_view name, Rule last = Rule::label) const;

  // Why find() gave nothing.
  Error unresolved(std::string_view name, Rule last = Rule::label) const;

  // The first few names in a sentence.
  std::string in_words(const std::vector<Id>& assets) const;

  // The shortest suffix that means this asset alone.
  std::string_view shortest_name(Id asset) const;

 private:
  // One way to write an asset's name: a text of an arena, less its first `skip` bytes.
  struct Spelling {
    Id asset;
    std::uint32_t text;
    std::uint32_t skip;
  };
  struct RuleIndex {
    std::vector<Spelling> spellings;  // empty for full names, whose entries are the assets
    HashIndex hashes;
  };

  const RuleIndex& index(Rule rule) const;
  Spelling spelling(Rule rule, std::uint32_t entry) const;
  std::string_view text(Rule rule, const Spelling& spelling) const;
  std::vector<Id> matches(Rule rule, std::string_view shown, std::size_t limit) const;
  std::vector<Id> search(std::string_view name, Rule last, std::size_t limit) const;
  std::vector<Id> similar(std::string_view name) const;

  TextArena names_;
  TextArena other_names_;
  mutable std::array<RuleIndex, 6> indexes_;
  mutable Id suffixes_listed_ = 0;
};

}  // namespace epicenter::names
