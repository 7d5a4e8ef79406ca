#include "core/formats/alertmanager.hpp"

#include <algorithm>
#include <array>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/formats/fields.hpp"
#include "core/names/names.hpp"

namespace epicenter::formats {
namespace {

using Labels = std::map<std::string, std::string>;

// A delivery is not retried for this long, so a firing alert that comes later is no straggler.
constexpr auto longest_retry = std::chrono::minutes{15};

Labels read_labels(const Json& object) {
  Labels labels;
  for (const Json& label : object) {
    if (!trim(label.text).empty()) labels[label.key] = without_credentials(label.text);
  }
  return labels;
}

std::string listed(const Labels& labels) {
  std::string text;
  for (const auto& [name, value] : labels)
    text.append(text.empty() ? "" : ",").append(name).append("=").append(value);
  return text;
}

std::optional<bool> read_firing(const Json& status) {
  const std::string word = keyword(status.text);
  if (word.empty()) return std::nullopt;
  if (word == "firing" || word == "resolved") return word == "firing";
  throw malformed("an Alertmanager alert has the unknown status " + in_quotes(status.text),
                  "Use firing or resolved.");
}

// Removes the first of these labels that there is, and returns its value.
std::string take(Labels& labels, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (auto label = labels.extract(std::string{name})) return std::move(label.mapped());
  }
  return {};
}

std::string severity_of(std::string_view label) {
  constexpr std::array critical{"critical", "crit",  "error",     "high",     "severe", "major",
                                "page",     "fatal", "emergency", "disaster", "p0",     "p1"};
  constexpr std::array info{"info", "information", "informational", "low", "none", "debug", "notice",
                            "p4",   "p5"};
  const std::string word = keyword(label);
  if (std::ranges::find(critical, word) != critical.end()) return "critical";
  return std::ranges::find(info, word) != info.end() ? "info" : "warning";
}

Finding describe(const LabelledAlert& alert, std::string_view asset_label) {
  Labels rest = alert.labels;
  Labels annotations = alert.annotations;
  Finding finding{.id = {alert.identity, {}, "alert"}, .began = alert.starts_at};
  finding.asset = take(rest, {asset_label, "asset", "table", "dataset", "model", "instance", "job"});
  finding.monitor = take(rest, {"alertname"});
  if (finding.monitor.empty()) finding.monitor = "alertmanager";
  if (names::display(finding.asset).empty()) finding.asset = finding.monitor;
  finding.column = take(rest, {"column", "column_name"});
  // In Kubernetes "kind" names a type of object. Such a kind is unfamiliar, and groups like custom.
  finding.kind = take(rest, {"epicenter_kind", "kind"});
  if (finding.kind.empty()) finding.kind = "custom";
  finding.severity = severity_of(rest.contains("severity") ? rest.at("severity") : "");
  // Alerts that differ in any label fire and resolve on their own, so each needs a monitor of its own.
  if (!rest.empty()) finding.monitor += "{" + bounded(listed(rest), 100) + "}";
  finding.message = take(annotations, {"description", "message", "summary"});

  std::vector<std::pair<std::string_view, std::string_view>> details(alert.annotations.begin(),
                                                                     alert.annotations.end());
  details.insert(details.end(), alert.labels.begin(), alert.labels.end());
  details.emplace_back("generatorURL", alert.url);
  finding.details = json_object(details);
  return finding;
}

// When the alert fired, or nothing if we have heard this already.
std::optional<Time> fired_at(const LabelledAlert& alert, const Finding* last, Time now) {
  if (last == nullptr) return alert.starts_at.value_or(now);
  const bool same_spell = !alert.starts_at || alert.starts_at <= last->began;
  if (last->firing) return same_spell ? std::nullopt : std::optional{std::max(*alert.starts_at, last->at)};
  if (!same_spell) return std::max(*alert.starts_at, last->at);
  // Alertmanager resolves an alert when Prometheus is out of reach, and later fires it with the same start.
  const bool straggler =
      alert.starts_at && (alert.starts_at < last->began || now - last->received < longest_retry);
  return straggler ? std::nullopt : std::optional{std::max(now, last->at)};
}

std::optional<Time> resolved_at(const LabelledAlert& alert, const Finding* last, Time now) {
  const Time end = std::min(alert.ends_at.value_or(now), now);
  if (last == nullptr) return end;
  const bool dated = alert.starts_at && last->began;
  if (dated && alert.starts_at < last->began) return std::nullopt;
  if (!last->firing && !(dated && alert.starts_at > last->began)) return std::nullopt;
  // The end of an earlier stretch, sent again after the alert came back with the same start.
  if (last->firing && dated && alert.starts_at == last->began && last->at > last->began && end < last->at)
    return std::nullopt;
  return std::max(end, last->at);
}

}  // namespace

std::vector<Shape> webhook_shape() {
  return {
      {"alerts", {"status", {"labels", {"*"}}, {"annotations", {"*"}}, "startsAt", "endsAt", "generatorURL"}},
      "status",
      "version",
      "truncatedAlerts"};
}

void read_webhook(const Json& body, Webhook& webhook) {
  const double version = body["version"].is_null() ? 4 : body["version"].number().value_or(0);
  if (version < 1 || version > 4) {
    throw Error{sqlstate::invalid_value,
                "Alertmanager webhook version " + in_quotes(body["version"].text) + " is not supported",
                {},
                "Versions 1 to 4 are."};
  }
  if (!body["alerts"].is_array()) throw malformed("\"alerts\" of the Alertmanager webhook is not an array");
  webhook.truncated +=
      static_cast<std::size_t>(std::clamp(body["truncatedAlerts"].number().value_or(0), 0.0, 1e9));
  for (const Json& alert : body["alerts"]) {
    poll();
    LabelledAlert read{.labels = read_labels(alert["labels"]),
                       .annotations = read_labels(alert["annotations"]),
                       .url = without_credentials(alert["generatorURL"].text),
                       .firing = read_firing(alert["status"].text.empty() ? body["status"] : alert["status"]),
                       .starts_at = read_time(alert["startsAt"]),
                       .ends_at = read_time(alert["endsAt"])};
    if (!alert["labels"].is_object() || read.labels.empty()) {
      throw malformed("Alertmanager alert " + std::to_string(webhook.alerts.size() + 1) + " has no labels");
    }
    read.identity = bounded(json_object({read.labels.begin(), read.labels.end()}));
    webhook.alerts.push_back(std::move(read));
  }
}

void record_webhook(const Webhook& webhook, std::string_view asset_label, Ledger& ledger) {
  for (const LabelledAlert& alert : webhook.alerts) {
    Finding finding = describe(alert, asset_label);
    finding.firing = alert.firing.value_or(!alert.ends_at || *alert.ends_at > ledger.now());
    const std::optional<Time> at =
        (finding.firing ? fired_at : resolved_at)(alert, ledger.find(finding.id), ledger.now());
    if (at) {
      finding.at = *at;
      ledger.record({std::move(finding)});
    } else {
      ledger.ignore();
    }
  }
}

}  // namespace epicenter::formats
