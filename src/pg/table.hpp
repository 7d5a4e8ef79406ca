// Direct access to the extension's own tables, for hot paths where a query's overhead would show.
// It checks no privileges. Scans use the snapshot of with_snapshot(), or else take one.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/function_ref.hpp"
#include "pg/value.hpp"

namespace epicenter::pg {

using RowVisitor = FunctionRef<void(const Row&)>;

// The rows that Table::write() stores.
class TableSink : public RowSink {
 public:
  // Whether the next rows replace those with the same id, which is the first column and the primary key.
  virtual void replace_existing(bool replace) = 0;
};

class Table {
 public:
  explicit constexpr Table(const char* name, const char* schema = "epicenter_internal")
      : name_(name), schema_(schema) {}

  // Only the first `columns` of each row can be read, if that is given. Fewer is faster.
  void scan(RowVisitor visit, int columns = 0) const;
  // Every row of an index, which may be partial, in its order.
  void scan_index(const char* index, RowVisitor visit) const;
  // The rows whose first index column lies from `low` to `high`, both included.
  void scan_range(const char* index, const Value& low, const Value& high, RowVisitor visit) const;
  void lookup(const char* index, const Value& key, RowVisitor visit) const {
    scan_range(index, key, key, visit);
  }

  // Whether any row's first index column is `low` or above.
  bool any_from(const char* index, const Value& low) const;

  // Stores whole rows, with no defaults and no statement triggers.
  void write(FunctionRef<void(TableSink&)> produce) const;

 private:
  const char* name_;
  const char* schema_;
};

// nextval() of a sequence in epicenter_internal.
std::int64_t next_value(const char* sequence);

}  // namespace epicenter::pg
