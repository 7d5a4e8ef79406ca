// The prompts about one incident, as it stands now. The job and the preview both get them here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/advisor/budget.hpp"
#include "core/advisor/prompt.hpp"

namespace epicenter::advisor {

struct Questions {
  std::int64_t incident_id = 0;
  std::int64_t root_failure_id = 0;
  std::string root_asset;
  std::vector<Prompt> prompts;  // in the order to ask; none if there is nothing to ask
};

Questions questions_about(std::int64_t incident_id, Purpose purpose, std::size_t at_most);

}  // namespace epicenter::advisor
