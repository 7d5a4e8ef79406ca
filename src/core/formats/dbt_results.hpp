// What we keep of dbt's run_results.json and sources.json.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/time.hpp"
#include "core/formats/json.hpp"

namespace epicenter::formats {

enum class DbtStatus : std::uint8_t {
  success,  // built; or, for a test, only compiled
  pass,
  warn,
  fail,   // bad rows, or a stale source
  error,  // could not run
  skipped,
  unchanged  // dbt had nothing to do
};

struct DbtResult {
  std::string node;
  DbtStatus status = DbtStatus::unchanged;
  std::string message;
  std::string failures;
  std::string relation;
  std::string code;
  Time at{};
};

struct DbtResults {
  bool freshness = false;  // from sources.json
  std::string invocation_id;
  std::string inert;  // why the run says nothing about the data, if so
  std::vector<DbtResult> results;
};

// The fields of "results" and "args" that read_dbt_results() needs.
std::vector<Shape> dbt_results_shape();

DbtResults read_dbt_results(const Json& document, bool freshness);

}  // namespace epicenter::formats
