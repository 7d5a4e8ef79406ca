#pragma once

#include <cstdint>
#include <map>

#include "pg/transaction.hpp"

namespace epicenter::lineage {

// What a view's row trigger has been given, until the statement ends. Each subtransaction has a batch of
// its own, so a nested statement neither writes nor loses the rows of the one around it.
template <typename Batch>
class PendingRows {
 public:
  static Batch& current() {
    static constexpr pg::TransactionHooks hooks{
        .ended = [](bool /*committed*/) { batches.clear(); },
        .rolled_back_to =
            [](std::uint32_t from) { batches.erase(batches.lower_bound(from), batches.end()); }};
    if (batches.empty()) pg::listen(hooks);
    return batches[pg::subtransaction_id()];
  }

  static Batch take() {
    auto node = batches.extract(pg::subtransaction_id());
    return node ? std::move(node.mapped()) : Batch{};
  }

 private:
  static inline std::map<std::uint32_t, Batch> batches;
};

}  // namespace epicenter::lineage
