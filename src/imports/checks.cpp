#include "imports/checks.hpp"

#include <algorithm>
#include <functional>
#include <span>

#include "pg/sql.hpp"
#include "pg/transaction.hpp"

namespace epicenter::imports {
namespace {

using formats::Finding;
using Findings = std::span<const Finding* const>;

// Bounds the memory of one statement's arrays.
constexpr std::size_t batch_size = 20'000;

template <typename Element, typename Field>
std::vector<Element> array_of(Findings findings, Field field) {
  std::vector<Element> values;
  values.reserve(findings.size());
  for (const Finding* finding : findings) values.emplace_back(std::invoke(field, *finding));
  return values;
}

std::vector<std::string_view> texts(Findings findings, std::string Finding::*field) {
  return array_of<std::string_view>(findings, field);
}

std::vector<std::string_view> texts(Findings findings, std::string formats::CheckId::*field) {
  return array_of<std::string_view>(findings,
                                    [&](const Finding& f) { return std::string_view{f.id.*field}; });
}

// An array cannot hold arrays of different lengths.
std::string heard_list(const Finding& check) {
  std::string list;
  for (const std::int64_t time : check.heard) list += " " + std::to_string(time);
  return list;
}

void store(const std::string& source, Findings checks) {
  pg::query(
      R"(
      INSERT INTO epicenter_internal.import_check
      SELECT $1, unnest($2), unnest($3), unnest($4), unnest($5), unnest($6), unnest($7), unnest($8), unnest($9),
             unnest($10), unnest($11), unnest($12), unnest($13), unnest($14), unnest($15),
             string_to_array(trim(unnest($16)), ' ')::bigint[]
      ON CONFLICT (subject, source, project, aspect) DO UPDATE
      SET (asset, monitor, column_name, kind, severity, message, details, firing, occurred_at, began_at, received_at, heard)
        = (excluded.asset, excluded.monitor, excluded.column_name, excluded.kind, excluded.severity, excluded.message,
           excluded.details, excluded.firing, excluded.occurred_at, excluded.began_at, excluded.received_at,
           excluded.heard))",
      {source, texts(checks, &formats::CheckId::subject), texts(checks, &formats::CheckId::project),
       texts(checks, &formats::CheckId::aspect), texts(checks, &Finding::asset),
       texts(checks, &Finding::monitor), texts(checks, &Finding::column), texts(checks, &Finding::kind),
       texts(checks, &Finding::severity), texts(checks, &Finding::message), texts(checks, &Finding::details),
       array_of<bool>(checks, &Finding::firing), array_of<Time>(checks, &Finding::at),
       array_of<std::optional<Time>>(checks, &Finding::began), array_of<Time>(checks, &Finding::received),
       array_of<std::string>(checks, heard_list)});
}

// The source's name leads the monitor, so that one source cannot clear another's check. A sender's
// clock can be ahead, and an alert from the future would outrank every real one.
void insert_alerts(const std::string& source, Findings alerts) {
  pg::query(R"(
      INSERT INTO epicenter.alerts
          (asset, monitor, column_name, kind, status, severity, message, details, occurred_at, source)
      SELECT asset, $2 || monitor, nullif(column_name, ''), kind, CASE WHEN firing THEN 'firing' ELSE 'cleared' END,
             CASE WHEN firing THEN severity ELSE 'info' END, nullif(message, ''), nullif(details, '')::jsonb,
             least(at, clock_timestamp()), $1
      FROM unnest($3, $4, $5, $6, $7, $8, $9, $10, $11) a (asset, monitor, column_name, kind, firing, severity, message, details, at))",
            {source, formats::scoped(source, ""), texts(alerts, &Finding::asset),
             texts(alerts, &Finding::monitor), texts(alerts, &Finding::column), texts(alerts, &Finding::kind),
             array_of<bool>(alerts, &Finding::firing), texts(alerts, &Finding::severity),
             texts(alerts, &Finding::message), texts(alerts, &Finding::details),
             array_of<Time>(alerts, &Finding::at)});
}

void in_batches(const std::string& source, Findings findings, void (*write)(const std::string&, Findings)) {
  for (std::size_t first = 0; first < findings.size(); first += batch_size) {
    write(source, findings.subspan(first, std::min(batch_size, findings.size() - first)));
  }
}

}  // namespace

formats::Ledger load_checks(const Import& import, const std::vector<std::string_view>& subjects) {
  std::vector<Finding> known;
  for (const pg::Row& row : pg::query_once(R"(
           SELECT subject, project, aspect, asset, monitor, column_name, kind, severity, message, details, firing,
                  occurred_at, began_at, received_at, heard
           FROM epicenter_internal.import_check WHERE source = $1 AND (firing OR project = '?' OR subject = ANY ($2)))",
                                           {import.source, subjects})) {
    Finding& check = known.emplace_back();
    row.into(check.id.subject, check.id.project, check.id.aspect, check.asset, check.monitor, check.column,
             check.kind, check.severity, check.message, check.details, check.firing, check.at, check.began,
             check.received, check.heard);
  }
  return {std::move(known), pg::clock_time()};
}

void save_checks(Import& import, const formats::Ledger& ledger) {
  std::vector<const Finding*> changed;
  for (const formats::CheckId& id : ledger.changed()) changed.push_back(ledger.find(id));
  in_batches(import.source, changed, store);

  std::vector<const Finding*> alerts;
  for (const Finding& alert : ledger.alerts()) {
    alerts.push_back(&alert);
    ++(alert.firing ? import.fired : import.cleared);
  }
  in_batches(import.source, alerts, insert_alerts);
  import.ignored += static_cast<std::int64_t>(ledger.ignored());
}

}  // namespace epicenter::imports
