// Running SQL. Inside a STABLE function a query sees the caller's snapshot and cannot write; elsewhere
// each query sees what came before it, as in PL/pgSQL.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/base/function_ref.hpp"
#include "pg/value.hpp"

struct MemoryContextData;

namespace epicenter::pg {

// The rows of a query. Read them before the transaction ends.
class Result {
 public:
  auto begin() const { return rows_.begin(); }
  auto end() const { return rows_.end(); }
  std::size_t size() const { return rows_.size(); }
  bool empty() const { return rows_.empty(); }
  const Row& operator[](std::size_t row) const { return rows_.at(row); }
  // Rows returned, or rows that a command changed.
  std::uint64_t processed() const { return processed_; }

  // The first column of the first row. An optional is empty when there is no row.
  template <typename T>
  T value() const {
    return empty() ? Field{0, 0, true}.as<T>() : rows_.front().get<T>(0);
  }

  // The first column of every row.
  template <typename T>
  std::vector<T> column() const {
    std::vector<T> values;
    values.reserve(size());
    for (const Row& row : rows_) values.push_back(row.get<T>(0));
    return values;
  }

 private:
  friend class Statement;
  struct Release {
    void operator()(MemoryContextData* memory) const;
  };

  std::unique_ptr<MemoryContextData, Release> memory_;
  std::vector<Row> rows_;
  std::uint64_t processed_ = 0;
};

// For SQL that is fixed in the source: its plan is kept for the life of the connection.
Result query(std::string_view sql, Values parameters = {});

// For SQL that is put together at run time, or whose best plan depends on the size of its arrays.
Result query_once(std::string_view sql, Values parameters = {});

// Runs reads that must agree with each other, such as a stamp and the rows that it covers, under one
// snapshot. Nested calls share it.
void with_snapshot(FunctionRef<void()> reads);

// Says whether queries share the active snapshot, for as long as it lives.
class ReadOnlyScope {
 public:
  explicit ReadOnlyScope(bool read_only);
  ~ReadOnlyScope();
  ReadOnlyScope(const ReadOnlyScope&) = delete;
  ReadOnlyScope& operator=(const ReadOnlyScope&) = delete;

 private:
  bool outer_;
};

}  // namespace epicenter::pg
