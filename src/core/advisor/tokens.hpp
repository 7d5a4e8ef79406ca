// Sizes prompts without a tokenizer, since each model has its own.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace epicenter::advisor {

// Meant to err high, for hashes and identifiers too: a token for every two letters of one case in a row,
// and one for each other byte except a space before a word.
std::size_t estimate_tokens(std::string_view text);

// On one line, and cut so that it costs about `max_tokens` at most once it is a JSON string.
std::string clip(std::string_view text, std::size_t max_tokens);

}  // namespace epicenter::advisor
