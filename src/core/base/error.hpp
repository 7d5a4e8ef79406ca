#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace epicenter {

// The SQLSTATEs that we raise.
namespace sqlstate {
inline constexpr const char* not_supported = "0A000";
inline constexpr const char* null_not_allowed = "22004";
inline constexpr const char* invalid_value = "22023";
inline constexpr const char* invalid_document = "22P02";
inline constexpr const char* not_permitted = "42501";
inline constexpr const char* ambiguous = "42702";
inline constexpr const char* undefined = "42704";
inline constexpr const char* duplicate = "42710";
inline constexpr const char* limit_exceeded = "54000";
inline constexpr const char* wrong_state = "55000";
inline constexpr const char* internal = "XX000";
}  // namespace sqlstate

// An error for the user. At the boundary it becomes an ereport with the same fields.
class Error : public std::runtime_error {
 public:
  Error(const char* sqlstate, const std::string& message, std::string detail = {}, std::string hint = {})
      : std::runtime_error(message),
        sqlstate_(sqlstate),
        detail_(std::move(detail)),
        hint_(std::move(hint)) {}

  const char* sqlstate() const { return sqlstate_; }
  const std::string& detail() const { return detail_; }
  const std::string& hint() const { return hint_; }

 private:
  const char* sqlstate_;
  std::string detail_;
  std::string hint_;
};

}  // namespace epicenter
