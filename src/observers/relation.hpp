// What the catalog says about a relation, for one role.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace epicenter::observers {

struct Relation {
  struct Column {
    std::string name;
    std::string quoted;
    bool readable = false;
    bool is_time = false;
    bool indexed = false;  // an index finds its greatest value
  };

  // The relation itself, or each partition or child that holds its rows.
  struct Part {
    std::int64_t oid = 0;
    std::string quoted;
    bool stored = false;  // in this server's own pages, unlike a view or a foreign table
    bool readable = false;
  };

  std::int64_t oid = 0;
  std::string quoted;
  bool wholly_readable = false;  // system columns too
  std::string schema;            // JSON: each column's type
  std::vector<Column> columns;
  std::vector<Part> parts;

  // By exact spelling, or else in any case. Both throw an Error that lists the choices.
  const Column& column(std::string_view name) const;
  const Column& time_column(std::string_view name) const;
};

// Nothing if there is no such table or view. Throws if the role can read none of it.
std::optional<Relation> describe_relation(const std::string& schema, const std::string& table,
                                          const std::string& role);

}  // namespace epicenter::observers
