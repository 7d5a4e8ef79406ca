// Reading rows of epicenter.alerts.
#pragma once

#include <cstdint>
#include <span>

#include "core/alerts/alert.hpp"
#include "core/base/function_ref.hpp"
#include "pg/value.hpp"

namespace epicenter::alerts {

namespace column {
// In the table's order.
enum : std::uint8_t {
  id,
  asset,
  monitor,
  column_name,
  kind,
  status,
  severity,
  confidence,
  message,
  details,
  occurred_at,
  expires_at,
  source,
  received_at
};
}  // namespace column

// A row from a dump has been correlated already.
bool is_restored(const pg::Row& row);

Alert read_alert(const pg::Row& row);

// Visits those of these alerts that exist. Runs of consecutive ids are read together.
void read_alerts(std::span<const std::int64_t> ids, FunctionRef<void(const Alert&)> visit);

// What occurred_at defaults to.
Time default_time();

}  // namespace epicenter::alerts
