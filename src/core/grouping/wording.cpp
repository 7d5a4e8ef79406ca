#include "core/grouping/wording.hpp"

#include <unordered_map>

#include "core/base/text.hpp"

namespace epicenter::grouping {
namespace {

std::string subject_of(const Failure& failure) {
  return one_line(failure.column.empty() ? failure.asset : failure.asset + "." + failure.column);
}

const std::string& check_name(const Failure& failure) {
  return failure.kind.empty() ? failure.monitor : failure.kind;
}

}  // namespace

std::string name_of(const Failure& failure) {
  if (failure.inferred) return subject_of(failure) + " (suspected)";
  const std::string& check = check_name(failure);
  return subject_of(failure) + (check.empty() ? "" : " (" + one_line(shorten(check, 100)) + ")");
}

std::string list_of(const State& state, std::span<const FailureRef> failures, std::size_t at_most) {
  std::vector<std::string> names;
  for (const FailureRef failure : failures.first(std::min(at_most, failures.size()))) {
    names.push_back(name_of(state.failures[failure]));
  }
  return list_in_words(names, failures.size());
}

std::string symptom_of(const Failure& failure) {
  static const std::unordered_map<std::string_view, const char*> symptoms{
      {"freshness", " is stale"},
      {"volume", " has an unusual row count"},
      {"schema_change", " changed its schema"},
      {"technical_error", " failed with an error"},
      {"skipped", " was skipped"},
      {"duplicates", " has duplicate rows"},
      {"uniqueness", " is not unique"},
      {"nulls", " has unexpected nulls"},
      {"format", " has badly formatted values"},
      {"value_range", " has values out of range"},
      {"value_list", " has unexpected values"},
      {"referential_integrity", " has broken references"},
      {"distribution", " has an unusual distribution"},
      {"data_drift", " has drifted"}};
  if (failure.inferred) return subject_of(failure) + " is the suspected cause";
  if (const auto found = symptoms.find(failure.kind); found != symptoms.end()) {
    return subject_of(failure) + found->second;
  }
  const std::string& check = check_name(failure);
  return subject_of(failure) + " is failing" +
         (check.empty() ? "" : " its " + one_line(shorten(check, 100)) + " check");
}

}  // namespace epicenter::grouping
