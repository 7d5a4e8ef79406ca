#include "settings/stamps.hpp"

#include "pg/table.hpp"

namespace epicenter::settings {

Stamps read_stamps() {
  Stamps stamps;
  pg::Table{"stamp"}.scan([&](const pg::Row& row) {
    const std::string_view topic = row[0].text();
    Stamp& stamp = topic == "lineage"    ? stamps.lineage
                   : topic == "settings" ? stamps.settings
                                         : stamps.incidents;
    row[1].text().copy(stamp.data(), stamp.size());
  });
  return stamps;
}

}  // namespace epicenter::settings
