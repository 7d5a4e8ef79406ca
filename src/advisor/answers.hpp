// All that a model's answer can do: split a member off, or leave a text.
#pragma once

#include <string>
#include <vector>

#include "advisor/questions.hpp"
#include "core/advisor/chat.hpp"

namespace epicenter::advisor {

// Verdicts are dropped if the incident has got another root meanwhile, and so is one on a member that has
// left.
void apply_verdicts(const Questions& asked, std::vector<Verdict> verdicts, const std::string& model);

void apply_description(const Questions& asked, const std::string& description);

// With "?" for whatever the database's encoding may lack, if it lacks something.
std::string storable(std::string text);

}  // namespace epicenter::advisor
