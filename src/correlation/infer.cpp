#include "correlation/infer.hpp"

#include <algorithm>

#include "core/inference/causes.hpp"
#include "pg/table.hpp"
#include "settings/settings.hpp"

namespace epicenter::correlation {
namespace {

using grouping::State;

const settings::Definition infer_causes{
    {.name = "infer_causes",
     .type = settings::Type::boolean,
     .default_value = "on",
     .description = "Whether an asset with no alert can be the suspected cause of staleness below it."}};
const settings::Definition inference_window{
    {.name = "inference_window",
     .type = settings::Type::duration,
     .default_value = "6 hours",
     .description = "How close together failures must begin to point to one suspected cause.",
     .can_be_off = true}};

void stored_passes(inference::PassVisitor visit) {
  enum Column { asset = 1, placed = 2, kind = 5, passed_at = 6 };
  pg::Table{"check_state"}.scan(
      [&](const pg::Row& row) {
        const auto passed = row.get<std::optional<Time>>(passed_at);
        if (passed && row.get<bool>(placed)) visit(row[asset].text(), row[kind].text(), *passed);
      },
      passed_at + 1);
}

bool has_news(const State& state) {
  return std::ranges::any_of(state.failures, [](const auto& failure) { return failure.storage.changed; }) ||
         std::ranges::any_of(state.checks, [](const auto& check) { return check.second.storage.changed; });
}

// Of all that a person's action or a sweep can do to a failure.
std::size_t digest(const State& state) {
  std::size_t digest = 0;
  for (const grouping::Failure& failure : state.failures) {
    for (const std::size_t part :
         std::initializer_list<std::size_t>{failure.incident, failure.open, failure.firing, failure.pinned}) {
      digest = digest * 1'000'003 + part;
    }
  }
  return digest;
}

}  // namespace

CauseKeeper::CauseKeeper(incidents::Live& live)
    : live_(live),
      ground_moved_(live.progress.lineage != live.stamps.lineage ||
                    live.progress.settings != live.stamps.settings) {
  if (ground_moved_) inference::withdraw_stranded_causes(live.state);
}

void CauseKeeper::update() {
  State& state = live_.state;
  if (last_seen_ ? digest(state) != *last_seen_ : ground_moved_ || has_news(state)) {
    const std::string actor = std::exchange(state.actor, grouping::system_actor);
    inference::update_causes(state, live_.search,
                             {.enabled = infer_causes.enabled(),
                              .window = inference_window.duration(),
                              .stored_passes = stored_passes,
                              .next_id = [] { return -pg::next_value("cause_id"); }});
    state.actor = actor;
  }
  last_seen_ = digest(state);
}

}  // namespace epicenter::correlation
