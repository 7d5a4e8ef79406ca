#include "observers/profile.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/text.hpp"
#include "core/profile/sampling.hpp"
#include "observers/relation.hpp"
#include "pg/sandbox.hpp"
#include "pg/scan.hpp"
#include "pg/sql.hpp"
#include "pg/transaction.hpp"

namespace epicenter::observers {
namespace {

using detectors::Kind;
using profile::Cell;

// A row dated later than this is a booking or a mistake, and must not make a stale table look fresh.
constexpr Duration clock_skew = std::chrono::minutes{5};
// In a sampled table with no index on its time column, these last pages are searched for the newest row.
constexpr double tail_pages = 2000;

class Scanner {
 public:
  Scanner(const Target& target, const Relation& relation, Profile& profile)
      : target_(target), relation_(relation), profile_(profile) {
    if (const std::string name = target.time_column(); !name.empty()) time_ = &relation.time_column(name);
    stored_ = std::ranges::all_of(relation.parts, &Relation::Part::stored);
    for (const Relation::Column& column : relation.columns) {
      if (column.readable && wanted(column.name)) profiled_.push_back(&column);
    }
    columns_.assign(profiled_.size(), profile::Column{profiled_.size()});
  }

  void run() {
    pin_settings();
    if (stored_) {
      scan_pages();
    } else {
      scan_first_rows();
    }
    profile_.fingerprint = static_cast<std::int64_t>(fingerprint_);
    if (newest_) {
      profile_.newest = Time{Duration{std::llround(std::max(*newest_, -1e11) * 1e6)}};
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      profile_.columns.push_back({profiled_[i]->name, columns_[i].statistics(), columns_[i].distribution(),
                                  columns_[i].distance_margin()});
    }
  }

 private:
  bool wanted(const std::string& column) const {
    return std::ranges::any_of(target_.rules, [&](const StoredRule& stored) {
      return stored.rule.kind == Kind::data_drift && stored.rule.covers(column);
    });
  }

  void pin_settings() const {
    pg::set_local("TimeZone", target_.time_zone.c_str());
    pg::set_local("DateStyle", "ISO");
    // Rows must come in the same order on every run.
    pg::set_local("synchronize_seqscans", "off");
    pg::set_local("jit", "off");
    // A view's functions may use unqualified names. Our own are qualified, or match pg_catalog's exactly.
    pg::query(
        R"(SELECT set_config('search_path', format('pg_catalog, "$user", public, %I, pg_temp', $1::text), true))",
        {target_.schema});
  }

  // The profiled columns come first, then the time, then whatever else shows that a row has changed.
  std::string select_list() const {
    std::vector<std::string> items;
    items.reserve(relation_.columns.size() + 1);
    for (const Relation::Column* column : profiled_) items.push_back(column->quoted);
    if (time_ != nullptr) items.push_back(time_->quoted + "::pg_catalog.timestamptz");
    if (target_.has(Kind::freshness) && time_ == nullptr) {
      if (stored_ && relation_.wholly_readable) {
        items.emplace_back("xmin");
      } else {
        for (const Relation::Column& column : relation_.columns) {
          if (column.readable && !wanted(column.name)) items.push_back(column.quoted);
        }
      }
    }
    std::string list;
    for (const std::string& item : items) list += (list.empty() ? "" : ", ") + item;
    return list;
  }

  // Returns the number of rows read. `share` of them are profiled.
  double read(const std::string& from, double share) {
    std::uint64_t rows = 0;
    const double latest = detectors::seconds_of((profile_.at + clock_skew).time_since_epoch());
    pg::scan("SELECT " + select_list() + " FROM " + from, [&](std::span<const Cell> cells) {
      std::uint64_t hash = 0;
      for (const Cell& cell : cells) hash = hash * 31 + cell.hash;
      fingerprint_ += profile::mix(hash);
      if (time_ != nullptr) {
        const Cell& time = cells[profiled_.size()];
        if (time.type != Cell::Type::null && time.number <= latest) note_time(time.number);
      }
      if (static_cast<double>(profile::mix(~++rows)) * 0x1p-64 > share) return;
      for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].add(cells[i]);
    });
    return static_cast<double>(rows);
  }

  void note_time(std::optional<double> seconds) { newest_ = std::max(newest_, seconds); }

  std::string not_in_future() const {
    return time_->quoted + " <= " +
           pg::query("SELECT pg_catalog.quote_literal($1::pg_catalog.text)", {profile_.at + clock_skew})
               .value<std::string>() +
           "::pg_catalog.timestamptz";
  }

  void look_for_newest(const std::string& table, const std::string& condition) {
    const auto newest =
        pg::query_once("SELECT pg_catalog.max(" + time_->quoted + ")::pg_catalog.timestamptz FROM " + table +
                       " WHERE " + not_in_future() + condition)
            .value<std::optional<Time>>();
    if (newest && *newest != Time::min()) note_time(detectors::seconds_of(newest->time_since_epoch()));
  }

  double estimated_rows() const {
    const auto plan =
        pg::query_once("EXPLAIN (FORMAT JSON) SELECT FROM " + relation_.quoted).value<std::string>();
    return pg::query(
               "SELECT pg_catalog.json_extract_path_text($1::pg_catalog.json, '0', 'Plan', 'Plan "
               "Rows')::pg_catalog.float8",
               {plan})
        .value<double>();
  }

  static double pages_of(const Relation::Part& part) {
    return pg::query(R"(SELECT pg_catalog.pg_relation_size($1::pg_catalog.regclass)
                               / pg_catalog.current_setting('block_size')::pg_catalog.int8)",
                     {part.oid})
        .value<std::optional<double>>()
        .value_or(0);
  }

  void scan_pages() {
    const double rows = estimated_rows();
    std::vector<double> pages;
    std::ranges::transform(relation_.parts, std::back_inserter(pages), pages_of);
    const profile::Sampling sampling =
        profile::plan_sampling(rows, std::accumulate(pages.begin(), pages.end(), 0.0), target_.row_budget);
    profile_.rows_estimated = sampling.pages < 1;
    // A fixed seed reads the same pages on every run, so that only real changes show.
    const std::string clause =
        " TABLESAMPLE pg_catalog.system (" + std::to_string(100 * sampling.pages) + ") REPEATABLE (0)";
    profile_.rows = std::round(
        read(relation_.quoted + (profile_.rows_estimated ? clause : ""), sampling.rows) / sampling.pages);
    if (sampling.share() < 1) profile_.sample_percent = 100 * sampling.share();
    if (profile_.rows_estimated && target_.has(Kind::freshness)) look_beyond_sample(pages);
  }

  // One half moves with every write, even one that is rolled back, and the other with every commit or
  // ANALYZE.
  static std::uint64_t counters_of(const Relation::Part& part) {
    const pg::Result counters = pg::query(R"(
        SELECT pg_catalog.pg_stat_get_tuples_inserted(t) + pg_catalog.pg_stat_get_tuples_updated(t)
               + pg_catalog.pg_stat_get_tuples_deleted(t),
               pg_catalog.pg_stat_get_mod_since_analyze(t),
               pg_catalog.pg_stat_get_analyze_count(t) + pg_catalog.pg_stat_get_autoanalyze_count(t),
               coalesce(pg_catalog.pg_relation_filenode(t)::pg_catalog.int8, 0)
        FROM CAST($1 AS pg_catalog.oid) t)",
                                          {part.oid});
    const std::uint64_t file = profile::mix(counters[0].get<std::int64_t>(3));
    const auto mixed = [&](int column) { return profile::mix(file + counters[0].get<std::int64_t>(column)); };
    return (mixed(0) << 32U) ^ ((mixed(1) + 31 * mixed(2)) >> 32U) ^ file;
  }

  // The latest change is unlikely to be in a sample.
  void look_beyond_sample(const std::vector<double>& pages) {
    if (time_ != nullptr && time_->indexed) return look_for_newest(relation_.quoted, "");
    // The sample itself shifts when statistics are renewed.
    fingerprint_ = 0;
    for (std::size_t i = 0; i < pages.size(); ++i) {
      const Relation::Part& part = relation_.parts[i];
      if (time_ == nullptr) fingerprint_ ^= counters_of(part);
      if (time_ == nullptr || !part.readable) continue;
      const double first =
          std::max(pages[i] - std::ceil(tail_pages / static_cast<double>(pages.size())), 0.0);
      look_for_newest("ONLY " + part.quoted,
                      " AND ctid >= '(" + std::to_string(std::llround(first)) + ",0)'::pg_catalog.tid");
    }
  }

  // A view or a foreign table cannot be sampled. Past the budget, aggregates that a remote server can work
  // out give the count and the newest time.
  void scan_first_rows() {
    profile_.rows =
        read(relation_.quoted + " LIMIT " + std::to_string(std::llround(target_.row_budget) + 1), 1);
    if (profile_.rows <= target_.row_budget) return;
    const auto rows =
        pg::query_once("SELECT pg_catalog.count(*) FROM " + relation_.quoted).value<std::int64_t>();
    profile_.sample_percent = 100 * profile_.rows / std::max(static_cast<double>(rows), profile_.rows);
    profile_.rows = static_cast<double>(rows);
    fingerprint_ += profile::mix(rows);
    if (time_ != nullptr) look_for_newest(relation_.quoted, "");
  }

  const Target& target_;
  const Relation& relation_;
  Profile& profile_;
  bool stored_ = false;
  const Relation::Column* time_ = nullptr;
  std::vector<const Relation::Column*> profiled_;
  std::vector<profile::Column> columns_;
  std::uint64_t fingerprint_ = 0;
  std::optional<double> newest_;
};

// Other messages can quote the data: "invalid input syntax", or "relation does not exist" after a cast.
std::string without_data(const pg::Problem& problem) {
  constexpr std::array<std::string_view, 9> safe_codes{"08",    "25", "28", "2F", "40",
                                                       "42501", "53", "55", "57"};
  const bool safe = std::ranges::any_of(
      safe_codes, [&](std::string_view code) { return problem.sqlstate.starts_with(code); });
  return (safe ? shorten(one_line(problem.message), 500)
               : "reading it raised an error whose text may quote its data; SELECT from it to see") +
         " (SQLSTATE " + problem.sqlstate + ")";
}

}  // namespace

Profile profile_table(const Target& target) {
  Profile profile{.at = pg::clock_time()};
  const bool scans = target.has(Kind::freshness) || target.has(Kind::volume) || target.has(Kind::data_drift);
  bool scanning = false;
  const auto problem = pg::in_sandbox(target.owner, target.timeout, [&] {
    const auto relation = describe_relation(target.schema, target.table, target.owner);
    profile.schema = relation ? relation->schema : "null";
    if (!relation && scans) profile.error = "the table does not exist";
    if (!relation || !scans) return;
    Scanner scanner{target, *relation, profile};
    scanning = true;
    scanner.run();
  });
  if (!problem) return profile;
  return {.at = profile.at,
          .schema = profile.schema,
          .error = scanning ? without_data(*problem) : problem->message};
}

}  // namespace epicenter::observers
