#pragma once

#include <string>
#include <string_view>

namespace epicenter::names {

// A LIKE pattern for full names. It ignores case and quoting as names do, whatever the database's locale.
class Pattern {
 public:
  explicit Pattern(std::string_view pattern);

  const std::string& key() const { return key_; }
  bool matches(std::string_view name_key) const;

 private:
  std::string key_;
};

}  // namespace epicenter::names
