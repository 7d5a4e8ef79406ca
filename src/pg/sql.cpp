#include "pg/sql.hpp"

#include <string>
#include <unordered_map>
#include <utility>

// Last, since it brings PostgreSQL's headers.
#include "pg/datum.hpp"

extern "C" {
#include <access/htup_details.h>
#include <access/xact.h>
#include <executor/spi.h>
#include <utils/snapmgr.h>
}

namespace epicenter::pg {
namespace {

bool share_snapshot = false;

}  // namespace

// One execution through SPI.
class Statement {
 public:
  Statement(std::string_view sql, Values parameters) : sql_(sql), parameters_(parameters) {
    for (const Value& parameter : parameters) types_.push_back(type_of(parameter));
  }

  // The same text can be run with other types, so they are part of a plan's key.
  std::string key() const {
    std::string key{sql_};
    for (const Oid type : types_) key.append(" ").append(std::to_string(type));
    return key;
  }

  // Keeps its plan in `kept`, if that is given.
  Result run(SPIPlanPtr* kept) {
    Result result;
    SPITupleTable* table = nullptr;
    guard([&] {
      // At commit there is no portal, whose snapshot SPI expects.
      const bool needs_snapshot = !ActiveSnapshotSet();
      if (needs_snapshot) PushActiveSnapshot(GetTransactionSnapshot());
      SPI_connect();
      execute(kept != nullptr ? keep_plan(*kept) : prepare());
      result.processed_ = SPI_processed;
      table = SPI_tuptable;
      if (table != nullptr) {
        MemoryContextSetParent(table->tuptabcxt, TopMemoryContext);
        result.memory_.reset(table->tuptabcxt);
      }
      SPI_finish();
      if (needs_snapshot) PopActiveSnapshot();
    });
    if (table != nullptr) split_rows(*table, result);
    return result;
  }

 private:
  SPIPlanPtr prepare() {
    SPIPlanPtr plan = SPI_prepare(to_server_string(sql_), static_cast<int>(types_.size()), types_.data());
    if (plan == nullptr) elog(ERROR, "SPI_prepare failed: %s", SPI_result_code_string(SPI_result));
    return plan;
  }

  SPIPlanPtr keep_plan(SPIPlanPtr& kept) {
    if (kept == nullptr) {
      SPIPlanPtr plan = prepare();
      SPI_keepplan(plan);
      kept = plan;
    }
    return kept;
  }

  void execute(SPIPlanPtr plan) {
    auto* datums = static_cast<Datum*>(palloc(types_.size() * sizeof(Datum)));
    auto* nulls = static_cast<char*>(palloc(types_.size()));
    std::size_t i = 0;
    for (const Value& parameter : parameters_) {
      datums[i] = to_datum(parameter, types_[i]);
      nulls[i++] = parameter.null ? 'n' : ' ';
    }
    const int status = SPI_execute_plan(plan, datums, nulls, share_snapshot, 0);
    if (status < 0) elog(ERROR, "SPI_execute_plan failed: %s", SPI_result_code_string(status));
  }

  static void split_rows(const SPITupleTable& table, Result& result) {
    result.rows_.reserve(table.numvals);
    const std::size_t width = table.tupdesc->natts;
    guard([&] {
      const std::size_t cells = table.numvals * width;
      auto* datums = static_cast<Datum*>(MemoryContextAllocHuge(table.tuptabcxt, cells * sizeof(Datum)));
      auto* nulls = static_cast<bool*>(MemoryContextAllocHuge(table.tuptabcxt, cells));
      for (std::size_t row = 0; row < table.numvals; ++row, datums += width, nulls += width) {
        heap_deform_tuple(table.vals[row], table.tupdesc, datums, nulls);
        result.rows_.emplace_back(table.tupdesc, datums, nulls);
      }
    });
  }

  std::string_view sql_;
  Values parameters_;
  std::vector<Oid> types_;
};

void Result::Release::operator()(MemoryContextData* memory) const { MemoryContextDelete(memory); }

Result query(std::string_view sql, Values parameters) {
  static std::unordered_map<std::string, SPIPlanPtr> plans;
  Statement statement{sql, parameters};
  return statement.run(&plans[statement.key()]);
}

Result query_once(std::string_view sql, Values parameters) { return Statement{sql, parameters}.run(nullptr); }

void with_snapshot(FunctionRef<void()> reads) {
  if (share_snapshot && ActiveSnapshotSet()) {
    reads();
    return;
  }
  guard([] {
    CommandCounterIncrement();
    PushActiveSnapshot(GetTransactionSnapshot());
  });
  // After an exception, the rollback that must follow pops the snapshot.
  const ReadOnlyScope scope{true};
  reads();
  guard([] { PopActiveSnapshot(); });
}

ReadOnlyScope::ReadOnlyScope(bool read_only) : outer_(std::exchange(share_snapshot, read_only)) {}
ReadOnlyScope::~ReadOnlyScope() { share_snapshot = outer_; }

}  // namespace epicenter::pg
