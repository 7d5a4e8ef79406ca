#include "core/alerts/alert.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace epicenter::alerts {
namespace {

// Lists of words with one meaning, our own first.
class Synonyms {
 public:
  Synonyms(std::initializer_list<std::vector<std::string_view>> meanings) {
    for (const auto& words : meanings) {
      for (const std::string_view word : words) meaning_of_.emplace(word, names_.size());
      names_.push_back(words.front());
    }
  }

  const std::vector<std::string_view>& names() const { return names_; }

  std::optional<std::size_t> find(std::string_view text) const {
    // Nearly always it is our own word, which costs less to compare than to hash.
    if (const auto own = std::ranges::find(names_, text); own != names_.end()) return own - names_.begin();
    const auto found = meaning_of_.find(keyword(text));
    return found != meaning_of_.end() ? std::optional{found->second} : std::nullopt;
  }

 private:
  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, std::size_t> meaning_of_;
};

const Synonyms& severities() {
  static const Synonyms words{{"info", "informational", "information", "low", "notice"},
                              {"warning", "warn", "medium", "minor"},
                              {"critical", "crit", "error", "high", "major", "fatal"}};
  return words;
}

const Synonyms& kinds() {
  static const Synonyms words{
      {"freshness", "stale", "staleness", "source_freshness", "recency", "timeliness"},
      {"volume", "row_count", "rowcount"},
      {"schema_change", "schema_drift", "schema", "schema_changes"},
      {"technical_error", "job_failure", "job_error", "job_failed", "run_error", "runtime_error"},
      {"skipped", "skip", "upstream_failed"},
      {"duplicates", "duplicate", "duplicate_rows", "row_duplicates"},
      {"uniqueness", "unique"},
      {"nulls", "null", "not_null", "null_rate", "completeness"},
      {"format", "regex", "pattern"},
      {"value_range", "range", "accepted_range"},
      {"value_list", "accepted_values", "allowed_values"},
      {"referential_integrity", "relationships", "foreign_key"},
      {"metric"},
      {"metric_sum"},
      {"distribution"},
      {"data_drift", "drift"},
      {"custom", "custom_sql"}};
  return words;
}

}  // namespace

Severity parse_severity(std::string_view text) {
  if (const auto found = severities().find(text)) return static_cast<Severity>(*found);
  throw Error(sqlstate::invalid_value,
              "unknown severity " + in_quotes(text) + ": use info, warning or critical", {},
              "low, warn, error and high are understood too.");
}

bool parse_firing(std::string_view status) {
  static const Synonyms words{{"firing", "fire", "fired", "fail", "failed", "failing", "failure", "error",
                               "warn", "warning", "alerting", "triggered", "active", "open"},
                              {"cleared", "clear", "ok", "resolved", "pass", "passed", "passing", "success",
                               "succeeded", "recovered", "healthy", "closed"}};
  if (const auto found = words.find(status)) return *found == 0;
  throw Error(sqlstate::invalid_value, "unknown status " + in_quotes(status) + ": use firing or cleared", {},
              "fail, ok, pass and resolved are understood too.");
}

std::string_view severity_name(Severity severity) {
  return severities().names().at(static_cast<std::size_t>(severity));
}

std::string_view canonical_kind(std::string_view kind) {
  const auto found = kinds().find(kind);
  return found ? kinds().names()[*found] : trim(kind);
}

const std::vector<std::string_view>& familiar_kinds() { return kinds().names(); }

}  // namespace epicenter::alerts
