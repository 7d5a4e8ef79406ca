// Alertmanager's webhook, which Grafana also sends.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/time.hpp"
#include "core/formats/json.hpp"
#include "core/formats/ledger.hpp"

namespace epicenter::formats {

struct LabelledAlert {
  std::string identity;  // made from the labels: real files repeat or omit the fingerprint
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> annotations;
  std::string url;
  std::optional<bool> firing;
  std::optional<Time> starts_at;
  std::optional<Time> ends_at;
};

struct Webhook {
  std::vector<LabelledAlert> alerts;
  std::size_t truncated = 0;  // alerts that the sender left out
};

std::vector<Shape> webhook_shape();

// Adds the alerts of one webhook body.
void read_webhook(const Json& body, Webhook& webhook);

// `asset_label` can be empty.
void record_webhook(const Webhook& webhook, std::string_view asset_label, Ledger& ledger);

}  // namespace epicenter::formats
