// The OpenAI chat completions protocol, and the answers that we accept over it.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/advisor/prompt.hpp"

namespace epicenter::advisor {

// Takes a server's address, its base URL (".../v1") or the endpoint itself.
std::string chat_endpoint(std::string_view url);

// Further members of the request: a name, and its value as JSON.
using RequestOptions = std::vector<std::pair<std::string, std::string>>;

std::string request_body(std::string_view model, const Prompt& prompt, const RequestOptions& options);

// Why a reply is of no use. The message quotes nothing from the reply.
class BadReply : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What a status other than 200 means, and what to do about it.
std::string explain_status(int status);

struct Verdict {
  std::int64_t failure_id = 0;
  std::string verdict;  // related, unrelated or unsure
  int confidence = 0;
  std::string reason;

  bool splits() const { return verdict == "unrelated" && confidence >= confident; }
};

// These read the body of a reply with status 200, or throw BadReply. The model's text comes back as valid
// UTF-8, on one line, and short. A member that the model left out has no verdict.
std::vector<Verdict> read_verdicts(std::string_view body, const Prompt& prompt);
std::string read_description(std::string_view body);

}  // namespace epicenter::advisor
