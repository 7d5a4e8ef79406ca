// Which incident the model should hear about next, and when.
#pragma once

#include <cstdint>
#include <optional>

#include "core/advisor/budget.hpp"

namespace epicenter::advisor {

struct Work {
  std::int64_t incident_id;
  Purpose purpose;
  Time due;
};

// When update_agenda() next has something to do.
std::optional<Time> agenda_stale_at();

// Keeps other processes out of the agenda until the transaction ends. The functions that change it need this.
void lock_agenda();

// Takes note of changed incidents and settings, and drops work that has waited too long.
void update_agenda();

// The most urgent work that the limits allow now, or else the work that they allow soonest.
std::optional<Work> next_work(Time now);

// Unless the incident has changed again since `as_of`.
void cross_off(std::int64_t incident_id, Purpose purpose, Time as_of);

}  // namespace epicenter::advisor
