// The last word on each check of one source. It decides which findings are news, so that a document can be
// imported twice, or late, without adding an alert.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/base/time.hpp"

namespace epicenter::formats {

struct CheckId {
  std::string subject;  // a dbt node, an OpenLineage job or dataset, a set of labels
  std::string project;  // a dbt project, or the job that makes an assertion
  std::string aspect;   // which of the subject's checks

  auto operator<=>(const CheckId&) const = default;
};

// What a document says about one check at one moment.
struct Finding {
  CheckId id;
  std::string asset;
  std::string monitor;
  std::string column;
  std::string kind;
  std::string severity;
  std::string message;
  std::string details;  // a JSON object, or empty
  bool firing = false;
  bool quiet = false;  // a pass that is worth an alert only if the check was firing
  Time at{};
  std::optional<Time> began;  // of the trouble, where the sender says
  Time received{};
  std::vector<std::int64_t> heard;  // the times of the check's latest words, in order, as microseconds
};

// Cuts its texts to size, and drops credentials from its message.
void tidy(Finding& finding);

// Whether the source is the one that its format uses when none is named.
bool is_default_source(std::string_view source);

// "ci:name" for the source "ci", so that it cannot meet another source's name. Unchanged for a default one.
std::string scoped(std::string_view source, std::string_view name);

class Ledger {
 public:
  // `known` holds every firing check of the source, and every check of the subjects to be recorded.
  Ledger(std::vector<Finding> known, Time now);

  const Finding* find(const CheckId& id) const;
  std::vector<Finding> checks_of(std::string_view subject) const;
  const std::map<CheckId, Finding>& checks() const { return checks_; }
  Time now() const { return now_; }
  // A word dated after this must not leave a check deaf until then.
  Time horizon() const { return now_ + std::chrono::days{1}; }

  // Records those that are news, in order of time. A late failure is recorded without changing the last word.
  void record(std::vector<Finding> findings);
  // Clears a firing check that will never report again.
  void retire(const CheckId& id, const std::string& why, Time at);
  // Continues a check under another id or in another place. Its alerts follow if `alerts_move`.
  void move(const CheckId& from, Finding to, bool alerts_move);

  const std::vector<Finding>& alerts() const { return alerts_; }
  const std::set<CheckId>& changed() const { return changed_; }
  std::size_t ignored() const { return ignored_; }
  void ignore(std::size_t count = 1) { ignored_ += count; }

 private:
  using Place = std::tuple<std::string, std::string, std::string>;
  static Place place_of(const Finding& finding);

  void record_one(Finding finding);
  bool record_late(Finding finding, Finding last);
  void store(Finding finding);
  void count(const Finding& finding);
  void tell(Finding alert);
  void clear(Finding finding, Time at, std::string message);

  Time now_;
  std::map<CheckId, Finding> checks_;
  // Several checks can share an asset, monitor and column, which makes them one to correlation.
  struct Shared {
    int firing = 0;
    Time passed = Time::min();
  };
  std::map<Place, Shared> places_;
  std::set<CheckId> changed_;
  std::vector<Finding> alerts_;
  std::size_t ignored_ = 0;
};

}  // namespace epicenter::formats
