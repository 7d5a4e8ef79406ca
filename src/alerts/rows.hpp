// Reading rows of epicenter.alerts.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <vector>

#include "core/alerts/alert.hpp"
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

// Alerts read by id. Those with nearby ids, as concurrent writers' are, share one index scan.
class StoredAlerts {
 public:
  explicit StoredAlerts(std::vector<std::int64_t> ids);

  // Null if it has been deleted.
  const Alert* find(std::int64_t id) const;

 private:
  std::pmr::monotonic_buffer_resource texts_;
  std::vector<Alert> alerts_;  // by id
};

// What occurred_at defaults to.
Time default_time();

}  // namespace epicenter::alerts
