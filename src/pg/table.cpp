#include "pg/table.hpp"

#include <array>

#include "pg/sql.hpp"
// Last, since it brings PostgreSQL's headers.
#include "pg/datum.hpp"

extern "C" {
#include <access/genam.h>
#include <access/heapam.h>
#include <access/stratnum.h>
#include <access/tableam.h>
#include <access/xact.h>
#include <catalog/namespace.h>
#include <commands/sequence.h>
#include <executor/executor.h>
#include <nodes/makefuncs.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
#include <utils/snapmgr.h>
}

namespace epicenter::pg {
namespace {

// Unlike a name in a query, this needs no USAGE on the schema.
Oid find_relation(const char* schema, const char* name) {
  const Oid relation = get_relname_relid(name, get_namespace_oid(schema, false));
  if (relation == InvalidOid) elog(ERROR, "relation %s.%s does not exist", schema, name);
  return relation;
}

void compare_first_column(ScanKey key, Relation index, StrategyNumber strategy, const Value& value) {
  const Oid type = index->rd_opcintype[0];
  const Oid comparison = get_opfamily_member(index->rd_opfamily[0], type, type, static_cast<int16>(strategy));
  ScanKeyEntryInitialize(key, 0, 1, strategy, type, index->rd_indcollation[0], get_opcode(comparison),
                         to_datum(value, type));
}

// Calls `visit`, until it returns false, with `slot` holding each row in range. A null end is open.
void each_indexed(Relation table, Oid index_id, Snapshot snapshot, const Value* low, const Value* high,
                  TupleTableSlot* slot, FunctionRef<bool()> visit) {
  Relation index = index_open(index_id, AccessShareLock);
  std::array<ScanKeyData, 2> keys{};
  int key_count = 0;
  if (low != nullptr) {
    const StrategyNumber strategy = low == high ? BTEqualStrategyNumber : BTGreaterEqualStrategyNumber;
    compare_first_column(&keys[key_count++], index, strategy, *low);
  }
  if (high != nullptr && high != low) {
    compare_first_column(&keys[key_count++], index, BTLessEqualStrategyNumber, *high);
  }
#if PG_VERSION_NUM >= 180000
  IndexScanDesc scan = index_beginscan(table, index, snapshot, nullptr, key_count, 0);
#else
  IndexScanDesc scan = index_beginscan(table, index, snapshot, key_count, 0);
#endif
  index_rescan(scan, keys.data(), key_count, nullptr, 0);
  while (index_getnext_slot(scan, ForwardScanDirection, slot) && visit()) CHECK_FOR_INTERRUPTS();
  index_endscan(scan);
  index_close(index, NoLock);
}

// Opens a table and a slot for `read`, which makes PostgreSQL calls.
void read_table(const char* schema, const char* name, FunctionRef<void(Relation, TupleTableSlot*)> read) {
  with_snapshot([&] {
    guard([&] {
      Relation table = table_open(find_relation(schema, name), AccessShareLock);
      TupleTableSlot* slot = table_slot_create(table, nullptr);
      read(table, slot);
      ExecDropSingleTupleTableSlot(slot);
      table_close(table, NoLock);
    });
  });
}

void visit_slot(TupleTableSlot* slot, int columns, RowVisitor visit) {
  slot_getsomeattrs(slot, columns > 0 ? columns : slot->tts_tupleDescriptor->natts);
  visit({slot->tts_tupleDescriptor, slot->tts_values, slot->tts_isnull});
}

void read_index(const char* schema, const char* name, const char* index, const Value* low, const Value* high,
                RowVisitor visit) {
  read_table(schema, name, [&](Relation table, TupleTableSlot* slot) {
    each_indexed(table, find_relation(schema, index), GetActiveSnapshot(), low, high, slot, [&] {
      visit_slot(slot, 0, visit);
      return true;
    });
  });
}

// Writes as logical replication does: constraints and indexes are kept, with no plan.
class Writer : public TableSink {
 public:
  void open(Oid relation) {
    table_ = table_open(relation, RowExclusiveLock);
    state_ = CreateExecutorState();
    state_->es_output_cid = GetCurrentCommandId(true);
    MemoryContext memory = MemoryContextSwitchTo(state_->es_query_cxt);
    target_ = makeNode(ResultRelInfo);
    InitResultRelInfo(target_, table_, 0, nullptr, 0);
    ExecOpenIndices(target_, false);
    row_ = ExecInitExtraTupleSlot(state_, RelationGetDescr(table_), &TTSOpsVirtual);
    old_row_ = table_slot_create(table_, &state_->es_tupleTable);
    MemoryContextSwitchTo(memory);
  }

  void close() {
    ExecCloseIndices(target_);
    ExecResetTupleTable(state_->es_tupleTable, false);
    FreeExecutorState(state_);
    table_close(table_, NoLock);
  }

  void replace_existing(bool replace) override { replace_ = replace; }

  void add_row(Values values) override {
    guard([&] {
      CHECK_FOR_INTERRUPTS();
      MemoryContext memory = MemoryContextSwitchTo(GetPerTupleMemoryContext(state_));
      ExecClearTuple(row_);
      to_datums(values, row_->tts_tupleDescriptor, row_->tts_values, row_->tts_isnull);
      ExecStoreVirtualTuple(row_);
      if (!replace_ || !update(*values.begin())) ExecSimpleRelationInsert(target_, state_, row_);
      MemoryContextSwitchTo(memory);
      ResetPerTupleExprContext(state_);
    });
  }

 private:
  bool update(const Value& id) {
    bool found = false;
    state_->es_snapshot = GetActiveSnapshot();
    list_free(RelationGetIndexList(table_));  // fills in rd_pkindex
    each_indexed(table_, table_->rd_pkindex, state_->es_snapshot, &id, &id, old_row_, [&] {
      found = true;
      return false;
    });
    if (!found) return false;
    ExecSimpleRelationUpdate(target_, state_, nullptr, old_row_, row_);
    return true;
  }

  Relation table_ = nullptr;
  EState* state_ = nullptr;
  ResultRelInfo* target_ = nullptr;
  TupleTableSlot* row_ = nullptr;
  TupleTableSlot* old_row_ = nullptr;
  bool replace_ = false;
};

}  // namespace

void Table::scan(RowVisitor visit, int columns) const {
  read_table(schema_, name_, [&](Relation table, TupleTableSlot* slot) {
    TableScanDesc scan = table_beginscan_strat(table, GetActiveSnapshot(), 0, nullptr, true, false);
    while (table_scan_getnextslot(scan, ForwardScanDirection, slot)) visit_slot(slot, columns, visit);
    table_endscan(scan);
  });
}

void Table::scan_index(const char* index, RowVisitor visit) const {
  read_index(schema_, name_, index, nullptr, nullptr, visit);
}

void Table::scan_range(const char* index, const Value& low, const Value& high, RowVisitor visit) const {
  read_index(schema_, name_, index, &low, &high, visit);
}

bool Table::any_from(const char* index, const Value& low) const {
  bool found = false;
  read_table(schema_, name_, [&](Relation table, TupleTableSlot* slot) {
    each_indexed(table, find_relation(schema_, index), GetActiveSnapshot(), &low, nullptr, slot, [&] {
      found = true;
      return false;
    });
  });
  return found;
}

void Table::write(FunctionRef<void(TableSink&)> produce) const {
  with_snapshot([&] {
    Writer writer;
    guard([&] {
      PreventCommandIfReadOnly("INSERT");
      writer.open(find_relation(schema_, name_));
    });
    produce(writer);
    guard([&] { writer.close(); });
  });
}

std::int64_t next_value(const char* sequence) {
  return guard([&] { return nextval_internal(find_relation("epicenter_internal", sequence), false); });
}

}  // namespace epicenter::pg
