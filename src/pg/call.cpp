#include "pg/call.hpp"

#include "core/base/error.hpp"
#include "pg/sql.hpp"
// Last, since it brings PostgreSQL's headers.
#include "pg/datum.hpp"

extern "C" {
#include <access/htup_details.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_type.h>
#include <commands/trigger.h>
#include <funcapi.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

namespace epicenter::pg {
namespace {

// What the catalog says of a function, read once for each place that calls it.
struct Signature {
  Oid* arguments;
  int argument_count;
  Oid result;
  bool is_volatile;
};

const Signature& signature(FunctionCallInfo info) {
  FmgrInfo* function = info->flinfo;
  if (function->fn_extra == nullptr) {
    guard([&] {
      MemoryContext memory = MemoryContextSwitchTo(function->fn_mcxt);
      auto* found = static_cast<Signature*>(palloc(sizeof(Signature)));
      found->result = get_func_signature(function->fn_oid, &found->arguments, &found->argument_count);
      found->is_volatile = func_volatile(function->fn_oid) == PROVOLATILE_VOLATILE;
      function->fn_extra = found;
      MemoryContextSwitchTo(memory);
    });
  }
  return *static_cast<const Signature*>(function->fn_extra);
}

TriggerData& trigger_data(const Call& call) { return *reinterpret_cast<TriggerData*>(call.info()->context); }

Row read_slot(TupleTableSlot* slot) {
  if (slot == nullptr) throw Error(sqlstate::internal, "this trigger has no such row");
  guard([&] { slot_getallattrs(slot); });
  return {slot->tts_tupleDescriptor, slot->tts_values, slot->tts_isnull};
}

}  // namespace

Field Call::field(int position) const {
  const Signature& function = signature(info_);
  if (position >= function.argument_count) throw Error(sqlstate::internal, "too few arguments");
  return {info_->args[position].value, function.arguments[position], info_->args[position].isnull};
}

void Call::refuse_null(int position) const {
  const char* name = guard([&] {
    HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(info_->flinfo->fn_oid));
    Oid* types = nullptr;
    char** names = nullptr;
    char* modes = nullptr;
    get_func_arg_info(function, &types, &names, &modes);
    ReleaseSysCache(function);
    return names != nullptr ? names[position] : "an argument";
  });
  throw Error(sqlstate::null_not_allowed, std::string{name} + " must not be null");
}

void Call::returns(const Value& value) {
  const Oid type = signature(info_).result;
  if (!value.null) result_ = guard([&] { return to_datum(value, type); });
}

void Call::returns_row(Values values) {
  result_ = guard([&] {
    TupleDesc shape = nullptr;
    if (get_call_result_type(info_, nullptr, &shape) != TYPEFUNC_COMPOSITE)
      elog(ERROR, "expected a row type");
    auto* datums = static_cast<Datum*>(palloc(shape->natts * sizeof(Datum)));
    auto* nulls = static_cast<bool*>(palloc(shape->natts));
    to_datums(values, shape, datums, nulls);
    return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(shape), datums, nulls));
  });
}

std::uintptr_t Call::invoke(FunctionCallInfoBaseData* info, void (*body)(Call&)) {
  Datum result = 0;
  enter([&] {
    const Signature& function = signature(info);
    const ReadOnlyScope scope{!function.is_volatile};
    Call call{info};
    body(call);
    result = call.result_datum();
    info->isnull = !call.result_ && function.result != VOIDOID && function.result != TRIGGEROID;
  });
  return result;
}

Rows::Rows(Call& call) : info_(call.info()) {
  guard([&] {
    InitMaterializedSRF(info_, MAT_SRF_USE_EXPECTED_DESC);
    const int columns = reinterpret_cast<ReturnSetInfo*>(info_->resultinfo)->setDesc->natts;
    datums_ = static_cast<Datum*>(palloc(columns * sizeof(Datum)));
    nulls_ = static_cast<bool*>(palloc(columns));
    row_memory_ = AllocSetContextCreate(CurrentMemoryContext, "pg_epicenter row", ALLOCSET_DEFAULT_SIZES);
  });
}

void Rows::add_row(Values values) {
  auto* result = reinterpret_cast<ReturnSetInfo*>(info_->resultinfo);
  guard([&] {
    CHECK_FOR_INTERRUPTS();
    MemoryContext memory = MemoryContextSwitchTo(row_memory_);
    to_datums(values, result->setDesc, datums_, nulls_);
    tuplestore_putvalues(result->setResult, result->setDesc, datums_, nulls_);
    MemoryContextSwitchTo(memory);
    MemoryContextReset(row_memory_);
  });
}

Trigger::Trigger(Call& call) : call_(call) {
  if (!CALLED_AS_TRIGGER(call.info())) throw Error(sqlstate::not_supported, "this function is a trigger");
  const TriggerData& data = trigger_data(call);
  if (TRIGGER_FIRED_FOR_ROW(data.tg_event)) {
    call.returns_datum(PointerGetDatum(event() == Event::update ? data.tg_newtuple : data.tg_trigtuple));
  }
}

Trigger::Event Trigger::event() const {
  const TriggerEvent event = trigger_data(call_).tg_event;
  if (TRIGGER_FIRED_BY_INSERT(event)) return Event::insert;
  if (TRIGGER_FIRED_BY_UPDATE(event)) return Event::update;
  return TRIGGER_FIRED_BY_DELETE(event) ? Event::remove : Event::truncate;
}

Row Trigger::new_row() const {
  const TriggerData& data = trigger_data(call_);
  return read_slot(event() == Event::update ? data.tg_newslot : data.tg_trigslot);
}

Row Trigger::old_row() const { return read_slot(trigger_data(call_).tg_trigslot); }

void Trigger::set(int column, const Value& value) {
  const TriggerData& data = trigger_data(call_);
  TupleDesc shape = data.tg_relation->rd_att;
  call_.returns_datum(guard([&] {
    int number = column + 1;
    Datum datum = to_datum(value, TupleDescAttr(shape, column)->atttypid);
    bool null = value.null;
    auto* row = reinterpret_cast<HeapTuple>(DatumGetPointer(call_.result_datum()));
    return PointerGetDatum(heap_modify_tuple_by_cols(row, shape, 1, &number, &datum, &null));
  }));
}

void Trigger::skip_row() { call_.returns_datum(0); }

NewRows::NewRows(const Trigger& trigger) : store_(trigger_data(trigger.call_).tg_newtable) {
  if (store_ == nullptr) throw Error(sqlstate::internal, "this trigger has no transition table");
  guard([&] {
    // Other triggers read the same store, so use a pointer of our own.
    tuplestore_select_read_pointer(store_, tuplestore_alloc_read_pointer(store_, EXEC_FLAG_REWIND));
    tuplestore_rescan(store_);
    // A copy is not reference-counted, so the slot can go with the call's memory.
    TupleDesc shape = CreateTupleDescCopy(trigger_data(trigger.call_).tg_relation->rd_att);
    slot_ = MakeSingleTupleTableSlot(shape, &TTSOpsMinimalTuple);
  });
}

std::size_t NewRows::size() const { return tuplestore_tuple_count(store_); }

bool NewRows::next() {
  return guard([&] {
    CHECK_FOR_INTERRUPTS();
    if (!tuplestore_gettupleslot(store_, true, false, slot_)) return false;
    slot_getallattrs(slot_);
    return true;
  });
}

Row NewRows::row() const { return {slot_->tts_tupleDescriptor, slot_->tts_values, slot_->tts_isnull}; }

}  // namespace epicenter::pg
