#include "advisor/answers.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "correlation/actions.hpp"
#include "correlation/settle.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"

namespace epicenter::advisor {
namespace {

constexpr const char* actor = "language model";

struct Judged {
  Verdict verdict;
  std::string name;
  std::int64_t hops;
};

// The member's name and distance, if it is still under the root that the model was told of.
std::optional<Judged> still_member(const Questions& asked, const Verdict& verdict) {
  const pg::Result found = pg::query(R"(
      SELECT concat_ws('.', f.asset, f.column_name) || coalesce(' (' || coalesce(f.kind, f.monitor) || ')', ''),
             coalesce(f.hops, 0)
      FROM epicenter_internal.failure f JOIN epicenter_internal.incident i ON i.id = f.incident_id
      WHERE f.id = $1 AND f.open AND i.id = $2 AND i.root_failure_id = $3)",
                                     {verdict.failure_id, asked.incident_id, asked.root_failure_id});
  if (found.empty()) return std::nullopt;
  return Judged{verdict, one_line(shorten(found[0][0].text(), 200)), found[0].get<std::int64_t>(1)};
}

std::string in_words(const Verdict& verdict) {
  return verdict.verdict + ", " + std::to_string(verdict.confidence) + "% sure: \"" + verdict.reason + '"';
}

void record(const Questions& asked, const Verdict& verdict, bool split, const std::string& model) {
  pg::query(R"(
      INSERT INTO epicenter_internal.model_verdict VALUES ($1, $2, $3, $4, $5, $6, $7, clock_timestamp())
      ON CONFLICT (failure_id) DO UPDATE
      SET root_asset = $2, verdict = $3, confidence = $4, reason = $5, split = $6, model = $7,
          judged_at = excluded.judged_at)",
            {verdict.failure_id, asked.root_asset, verdict.verdict, verdict.confidence, verdict.reason, split,
             model});
}

}  // namespace

std::string storable(std::string text) {
  if (pg::server_setting("server_encoding") == "UTF8" ||
      !pg::attempt([&] { pg::query("SELECT $1", {text}); })) {
    return text;
  }
  std::erase_if(text, [](unsigned char byte) { return byte >= 0x80 && byte < 0xC0; });
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte >= 0xC0; }, '?');
  return text;
}

void apply_verdicts(const Questions& asked, std::vector<Verdict> verdicts, const std::string& model) {
  correlation::settle();
  std::vector<Judged> members;
  for (Verdict& verdict : verdicts) {
    verdict.reason = storable(verdict.reason);
    if (auto member = still_member(asked, verdict)) members.push_back(std::move(*member));
  }
  if (members.empty()) return;

  std::string detail;
  for (const Judged& member : members)
    detail += (detail.empty() ? "" : "; ") + member.name + ": " + in_words(member.verdict);
  correlation::add_activity(asked.incident_id, actor, "reviewed", detail);

  // A member takes along the failures that it explains, so splitting the nearest first gives one page, not
  // many.
  std::ranges::stable_sort(members, {}, &Judged::hops);
  for (const Judged& member : members) {
    const Verdict& verdict = member.verdict;
    const bool split = verdict.splits() && still_member(asked, verdict) &&
                       correlation::split_failure(verdict.failure_id, actor, "Judged " + in_words(verdict));
    record(asked, verdict, split, model);
  }
}

void apply_description(const Questions& asked, const std::string& description) {
  pg::query(R"(
      INSERT INTO epicenter_internal.model_description VALUES ($1, $2, $3, clock_timestamp())
      ON CONFLICT (incident_id) DO UPDATE SET root_asset = $2, body = $3, written_at = excluded.written_at)",
            {asked.incident_id, asked.root_asset, storable(description)});
}

}  // namespace epicenter::advisor
