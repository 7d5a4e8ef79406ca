#include "observers/record.hpp"

#include <algorithm>
#include <map>

#include "pg/sql.hpp"
#include "settings/settings.hpp"

namespace epicenter::observers {
namespace {

using detectors::Kind;

const settings::Definition profile_retention{
    {.name = "profile_retention",
     .type = settings::Type::duration,
     .default_value = "120 days",
     .description = "How long the measurements that observers take themselves are kept.",
     .can_be_off = true,
     .minimum = 86400}};

// A count made from sampled pages can move by this share on its own.
constexpr double sampling_error = 0.05;

class Measurements {
 public:
  void add(const profile::Statistic& statistic, const std::string& column = {},
           std::optional<double> sample_percent = {}) {
    metrics_.emplace_back(statistic.metric);
    columns_.push_back(column);
    values_.push_back(statistic.value);
    margins_.push_back(statistic.margin);
    samples_.push_back(sample_percent);
    raw_.push_back(statistic.raw ? 1 : 0);
  }

  void store(const Target& target, const Profile& profile) const {
    pg::query(R"(
        INSERT INTO epicenter_internal.measurement
            (target_id, asset, measured_at, source, metric, column_name, value, margin, sample_percent, visible_to,
             details)
        SELECT $1, $2, $3, $4, metric, column_name, CASE WHEN metric <> 'schema' THEN value END, margin, sample_percent,
               CASE WHEN raw = 1 THEN $5 END, CASE WHEN metric = 'schema' THEN $6::jsonb END
        FROM unnest($7, $8, $9, $10, $11, $12) m (metric, column_name, value, sample_percent, raw, margin))",
              {target.id, target.asset, profile.at, target.observer, target.owner, profile.schema, metrics_,
               columns_, values_, samples_, raw_, margins_});
    if (const auto kept = profile_retention.duration()) {
      pg::query("SELECT epicenter_internal.trim_profiles($1, $2, $3, $4, $5)",
                {target.id, target.asset, metrics_, columns_,
                 profile.at - std::min(*kept, profile.at.time_since_epoch())});
    }
  }

 private:
  std::vector<std::string> metrics_;
  std::vector<std::string> columns_;
  std::vector<double> values_;
  std::vector<double> margins_;
  std::vector<std::optional<double>> samples_;
  std::vector<int> raw_;
};

// With no time to go by, a table is as old as the run that first saw it as it is.
double age_of(const Target& target, const Profile& profile) {
  const auto moved = static_cast<std::uint64_t>(target.fingerprint.value_or(0) ^ profile.fingerprint);
  // Emptying a stale table does not make it fresh.
  const bool changed =
      moved >> 32U != 0 && moved << 32U != 0 && (profile.rows > 0 || target.time_column().empty());
  const Time changed_at =
      profile.newest.value_or(changed ? profile.at : target.changed_at.value_or(profile.at));
  pg::query("UPDATE epicenter_internal.observer_target SET fingerprint = $2, changed_at = $3 WHERE id = $1",
            {target.id, profile.fingerprint, changed_at});
  return std::max(detectors::seconds_of(profile.at - changed_at), 0.0);
}

std::map<std::string, profile::Distribution> baselines_of(const Target& target) {
  std::map<std::string, profile::Distribution> baselines;
  for (const pg::Row& row : pg::query(R"(SELECT hashes, shares, complete, quantiles, column_name
                                         FROM epicenter_internal.observer_distribution WHERE target_id = $1)",
                                      {target.id})) {
    profile::Distribution& baseline = baselines[row.get<std::string>(4)];
    row.into(baseline.hashes, baseline.shares, baseline.complete, baseline.quantiles);
  }
  return baselines;
}

void add_columns(const Target& target, const Profile& profile, Measurements& measurements) {
  const auto baselines = baselines_of(target);
  for (const ColumnProfile& column : profile.columns) {
    for (const profile::Statistic& statistic : column.statistics) {
      measurements.add(statistic, column.name, profile.sample_percent);
    }
    const auto baseline = baselines.find(column.name);
    if (baseline == baselines.end() || column.distribution.hashes.empty()) continue;
    measurements.add(
        {"distribution", distance(baseline->second, column.distribution), column.distance_margin},
        column.name, profile.sample_percent);
  }
}

}  // namespace

void record_measurements(const Target& target, const Profile& profile) {
  Measurements measurements;
  if (profile.schema && target.has(Kind::schema_drift)) measurements.add({"schema", 0});
  if (!profile.error) {
    if (target.has(Kind::freshness)) measurements.add({"freshness", age_of(target, profile)});
    if (target.has(Kind::volume) && profile.rows_estimated) {
      measurements.add({"row_count", profile.rows, sampling_error * profile.rows}, "",
                       profile.sample_percent);
    } else if (target.has(Kind::volume)) {
      measurements.add({"row_count", profile.rows});
    }
    add_columns(target, profile, measurements);
  }
  measurements.store(target, profile);
}

void move_baselines(const Target& target, const Profile& profile) {
  const Time held_since = profile.at - std::max<Duration>(3 * target.every, std::chrono::hours{5});
  std::vector<std::string> names;
  for (const ColumnProfile& column : profile.columns) {
    names.push_back(column.name);
    const profile::Distribution& spread = column.distribution;
    if (spread.hashes.empty()) continue;
    pg::query(R"(
        INSERT INTO epicenter_internal.observer_distribution AS d VALUES ($1, $2, $3, $4, $5, $6, $7)
        ON CONFLICT (target_id, column_name) DO UPDATE
        SET taken_at = $3, hashes = $4, shares = $5, complete = $6, quantiles = $7
        WHERE d.taken_at < $8 OR NOT EXISTS (
            SELECT FROM epicenter_internal.observer_series s
            WHERE s.target_id = $1 AND s.metric = 'distribution' AND s.column_name = $2
              AND s.severity IS NOT NULL AND s.confidence IS NOT NULL))",
              {target.id, column.name, profile.at, spread.hashes, spread.shares, spread.complete,
               spread.quantiles, held_since});
  }
  pg::query(
      "DELETE FROM epicenter_internal.observer_distribution WHERE target_id = $1 AND column_name <> ALL ($2)",
      {target.id, names});
}

}  // namespace epicenter::observers
