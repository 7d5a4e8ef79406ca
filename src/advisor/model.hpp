// The language model that an admin has set up.
#pragma once

#include <optional>
#include <string>

#include "core/advisor/budget.hpp"
#include "core/advisor/chat.hpp"

namespace epicenter::advisor {

struct Model {
  std::string url;
  std::string name;
  std::string api_key;  // empty for none
  std::string revision;
  RequestOptions options;
};

std::optional<Model> current_model();

bool is_enabled(Purpose purpose);
Limits current_limits();
Duration call_timeout();

}  // namespace epicenter::advisor
