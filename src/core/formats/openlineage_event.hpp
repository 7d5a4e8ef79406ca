// What we keep of an OpenLineage event.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "core/base/time.hpp"
#include "core/formats/json.hpp"
#include "core/formats/ledger.hpp"

namespace epicenter::formats {

// One thing that an event says about a dataset. What is known of a run is the union of its events' facts.
struct Fact {
  // Stored by letter.
  enum class Kind : char {
    input = 'i',
    output = 'o',
    edge = 'e',           // from `other`, with both columns or neither
    listed_inputs = 'l',  // the output's edges are all given, so it is not joined to every input
    alias = 'a',          // `other` is a table name for it
    location = 'p',       // `other` is the path of its files
    type = 't',           // `other` holds the value, here and below
    owner = 'w',
    job_owner = 'j',
    rows_held = 'h',
    rows_written = 'r',  // `column` holds the event's time
    failed_assertion = 'f',
  };

  Kind kind;
  std::string dataset;
  std::string other = {};
  std::string column = {};
  std::string other_column = {};

  auto operator<=>(const Fact&) const = default;
};

using Facts = std::set<Fact>;

struct LineageEvent {
  enum class Type : std::uint8_t {
    other,
    complete,
    fail,
    declaration  // a job or dataset event, which has no run
  };

  Type type = Type::other;
  Time at{};
  bool from_spark = false;
  std::string job;
  std::string run;
  std::string parent_run;
  std::string error;
  Facts facts;
  std::vector<Finding> assertions;
};

std::vector<Shape> lineage_event_shape();

// `number` counts from 1, for messages.
LineageEvent read_lineage_event(const Json& event, std::size_t number);

// The unknown name that takes a job's alerts while none of its outputs is known.
std::string job_asset(const std::string& job);

}  // namespace epicenter::formats
