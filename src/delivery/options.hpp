// A destination's options. Most are secrets, so no error quotes one.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/time.hpp"
#include "core/routing/vocabulary.hpp"

namespace epicenter::delivery {

class Options {
 public:
  Options() = default;
  // From a JSON object, in which null is the same as leaving an option out.
  explicit Options(std::string_view json);

  // Refuses what a destination of this type could not use.
  routing::Service check(std::string_view type) const;

  // Gives a webhook that has no secret a new one, and returns it.
  std::optional<std::string> make_secret();

  // Empty when it is not set.
  std::string get(std::string_view name) const;
  Duration timeout() const;
  std::string signing_key() const;
  std::string json() const;

 private:
  void require(std::string_view name, std::string_view needed_by) const;

  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace epicenter::delivery
