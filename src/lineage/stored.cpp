#include "lineage/stored.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"

namespace epicenter::lineage {

void check_size(std::size_t count, std::int64_t limit, std::string_view noun) {
  if (count <= static_cast<std::size_t>(limit)) return;
  throw Error{sqlstate::limit_exceeded, "lineage cannot hold more than " + count_of(limit, noun),
              "Each connection keeps the graph in memory.",
              "Remove the sources or assets that you no longer need."};
}

std::string lookup_key(std::string_view name) {
  std::string key = names::fold(name);
  std::reverse(key.begin(), key.end());
  key.resize(std::min<std::size_t>(key.size(), lookup_key_bytes));
  for (char& c : key) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80) c = static_cast<char>('0' + (byte & 0x3FU));
  }
  return key;
}

void delete_rows(std::string_view table, const pg::Result& stored, const std::vector<std::size_t>& rows) {
  if (rows.empty()) return;
  std::string places;
  for (const std::size_t row : rows) places.append(stored[row][0].text()).append(" ");
  places.pop_back();
  pg::query_once("DELETE FROM epicenter_internal." + std::string{table} +
                     " WHERE ctid = ANY (ARRAY(SELECT string_to_table($1, ' ')::tid))",
                 {places});
}

}  // namespace epicenter::lineage
