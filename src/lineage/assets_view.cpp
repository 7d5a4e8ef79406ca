// Writes to the view epicenter.assets.
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"
#include "lineage/known_assets.hpp"
#include "lineage/pending_rows.hpp"
#include "pg/call.hpp"

namespace epicenter::lineage {
namespace {

using graph::Traits;
using Trait = std::string Traits::*;

struct AssetRow {
  std::string name;
  Traits traits;
  std::string source;
};

struct Batch {
  std::vector<AssetRow> removed;
  std::vector<AssetRow> updated;
  std::vector<AssetRow> inserted;
  std::vector<Trait> assigned;  // the columns that the UPDATE set
};

AssetRow read_row(const pg::Row& row) {
  names::check_length(row[1].text(), "asset_type");
  names::check_length(row[2].text(), "owner");
  AssetRow asset{names::checked_display(row[0].text(), "name"),
                 graph::clean_traits(row[1].text(), row[2].text(), row[3].text()),
                 checked_source(row[4].text())};
  if (asset.traits.criticality.empty() && !trim(row[3].text()).empty()) {
    throw Error{sqlstate::invalid_value,
                "criticality " + in_quotes(row[3].text()) + " is not known",
                {},
                "Use low, normal, high or critical."};
  }
  return asset;
}

void refuse_new_identity(const pg::Row& before, const pg::Row& after) {
  if (before[0].text() != after[0].text()) {
    throw Error{sqlstate::not_supported,
                "cannot update the name of asset " + in_quotes(before[0].text()),
                {},
                "Use epicenter.rename_asset(), which carries its failures and mutes too."};
  }
  if (before[4].text() != after[4].text()) {
    throw Error{sqlstate::not_supported,
                "cannot update the source of asset " + in_quotes(before[0].text()),
                {},
                "You can set asset_type, owner and criticality."};
  }
}

std::vector<std::string_view> names_of(const std::vector<AssetRow>& rows) {
  std::vector<std::string_view> names;
  names.reserve(rows.size());
  for (const AssetRow& row : rows) names.push_back(row.name);
  return names;
}

// Skips an asset that another transaction has removed since its row was read.
void each_stored(const std::vector<AssetRow>& rows, FunctionRef<void(StoredId, const AssetRow&)> visit) {
  if (rows.empty()) return;
  const KnownAssets known{names_of(rows)};
  for (const AssetRow& row : rows) {
    if (const auto asset = known.resolve(row.name, names::Rule::full_name)) visit(*asset, row);
  }
}

// A name that exists takes the values given, since a view cannot offer ON CONFLICT.
void insert(Change& change, const std::vector<AssetRow>& rows) {
  const auto source_of = [&](std::size_t row) { return std::string_view{rows[row].source}; };
  const std::vector<StoredId> assets = find_or_add(change, names_of(rows), source_of);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const Trait trait : {&Traits::type, &Traits::owner, &Traits::criticality}) {
      if (!(rows[row].traits.*trait).empty()) change.edit(assets[row], trait, rows[row].traits.*trait);
    }
  }
}

void assign(Trait trait) { PendingRows<Batch>::current().assigned.push_back(trait); }

}  // namespace

EPICENTER_FUNCTION(keep_asset_row)(pg::Call& call) {
  const pg::Trigger trigger{call};
  Batch& batch = PendingRows<Batch>::current();
  if (trigger.event() == pg::Trigger::Event::insert) {
    check_size(batch.inserted.size() + 1, max_assets, "asset");
    batch.inserted.push_back(read_row(trigger.new_row()));
  } else if (trigger.event() == pg::Trigger::Event::remove) {
    batch.removed.push_back(read_row(trigger.old_row()));
  } else {
    refuse_new_identity(trigger.old_row(), trigger.new_row());
    batch.updated.push_back(read_row(trigger.new_row()));
  }
}

EPICENTER_FUNCTION(assign_type)(pg::Call& /*call*/) { assign(&Traits::type); }
EPICENTER_FUNCTION(assign_owner)(pg::Call& /*call*/) { assign(&Traits::owner); }
EPICENTER_FUNCTION(assign_criticality)(pg::Call& /*call*/) { assign(&Traits::criticality); }

EPICENTER_FUNCTION(write_asset_rows)(pg::Call& call) {
  Batch batch = PendingRows<Batch>::take();
  // In a statement that also inserts or deletes, the UPDATE's own triggers may be yet to come.
  if (pg::Trigger{call}.event() != pg::Trigger::Event::update && !batch.updated.empty()) {
    PendingRows<Batch>::current().updated = std::exchange(batch.updated, {});
  }
  if (batch.removed.empty() && batch.updated.empty() && batch.inserted.empty()) return;
  Change change;
  std::vector<StoredId> removed;
  each_stored(batch.removed, [&](StoredId asset, const AssetRow& /*row*/) { removed.push_back(asset); });
  change.remove_assets(removed);
  each_stored(batch.updated, [&](StoredId asset, const AssetRow& row) {
    for (const Trait trait : batch.assigned) change.edit(asset, trait, row.traits.*trait);
  });
  insert(change, batch.inserted);
  change.finish();
}

}  // namespace epicenter::lineage
