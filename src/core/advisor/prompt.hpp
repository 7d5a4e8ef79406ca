// What the language model is told. Nothing leaves the database that is not in these types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/time.hpp"

namespace epicenter::advisor {

struct Failure {
  std::int64_t id = 0;        // not sent
  std::int64_t alert_id = 0;  // where its message is; not sent
  std::string asset;
  std::string column;
  std::string monitor;
  std::string kind;
  std::string severity;
  Time first_seen;
  std::string message;
};

struct Member {
  Failure failure;
  std::string explained_by;       // the failure that it was grouped under, in words
  std::vector<std::string> path;  // from that failure's asset down to its own, ends included
  std::string rule;
};

struct Incident {
  Failure root;  // of an inferred root, the message is the evidence
  bool root_inferred = false;
  std::int64_t failing_assets = 0;
  std::int64_t downstream_assets = 0;
  std::vector<std::string> owners;
};

struct Prompt {
  std::string instructions;
  std::string facts;                      // JSON, so that no alert's text can pass for anything but a string
  std::string schema;                     // JSON Schema of the answer
  std::vector<std::int64_t> failure_ids;  // of member 1, member 2, ...

  std::size_t tokens() const;
};

// Below 4,000, to leave room for the chat template.
inline constexpr std::size_t max_prompt_tokens = 3800;
// Keeps the answer short too.
inline constexpr std::size_t max_members_in_prompt = 15;
// An "unrelated" that is at least this confident splits the member off.
inline constexpr int confident = 80;

// These take as many of the leading members or failures as fit, and always the first.
Prompt ask_for_verdicts(const Incident& incident, std::span<const Member> members);
Prompt ask_for_description(const Incident& incident, std::span<const Failure> failures);

}  // namespace epicenter::advisor
