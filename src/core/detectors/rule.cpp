#include "core/detectors/rule.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/names/names.hpp"

namespace epicenter::detectors {
namespace {

using Words = std::vector<std::string>;

constexpr double lowest_band = 20;
constexpr int default_average_runs = 7;

Words option_names(Kind kind) {
  switch (kind) {
    case Kind::freshness:
      return {"mode", "band", "threshold", "time_column"};
    case Kind::volume:
      return {"mode", "band", "threshold", "unit", "direction", "baseline", "runs", "significance"};
    case Kind::data_drift:
      return {"mode", "band",         "threshold", "direction", "baseline",
              "runs", "significance", "metrics",   "columns",   "exclude_columns"};
    default:
      // The first four are in the order of SchemaEvent.
      return {"table_dropped",  "column_added", "column_dropped",
              "column_retyped", "columns",      "exclude_columns"};
  }
}

[[noreturn]] void refuse(const Option& option, std::string_view value, const std::string& allowed) {
  throw Error(sqlstate::invalid_value,
              "invalid value " + in_quotes(value) + " for option " + in_quotes(option.name), {},
              "Use " + allowed + ".");
}

std::string shown(const Option& option) {
  std::string text;
  for (const std::string& value : option.values) text += (text.empty() ? "" : ", ") + value;
  return option.form == Option::Form::scalar ? text
         : option.form == Option::Form::list ? "[" + text + "]"
                                             : "{" + text + "}";
}

const std::string& scalar(const Option& option, const std::string& allowed) {
  if (option.form != Option::Form::scalar || option.values.empty()) refuse(option, shown(option), allowed);
  return option.values.front();
}

double number(const Option& option, std::string_view text, double least, double most,
              const std::string& allowed) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !(value >= least && value <= most)) {
    refuse(option, text, allowed);
  }
  return value;
}

// The position of the option's value among the choices.
std::size_t choice(const Option& option, const Words& choices) {
  const std::string allowed = list_in_words(choices, 0, "or");
  const std::string& value = scalar(option, allowed);
  const auto found = std::ranges::find(choices, keyword(value));
  if (found == choices.end()) refuse(option, value, allowed);
  return found - choices.begin();
}

const Words& name_list(const Option& option) {
  const bool blank =
      std::ranges::any_of(option.values, [](const std::string& name) { return trim(name).empty(); });
  if (option.form == Option::Form::object || option.values.empty() || blank)
    refuse(option, shown(option), "a list of names");
  return option.values;
}

class Parser {
 public:
  Parser(Kind kind, const std::vector<Option>& options) : rule_{.kind = kind} {
    const Words valid = option_names(kind);
    for (const Option& option : options) {
      const std::string name = keyword(option.name);
      if (std::ranges::count(valid, name) == 0) {
        throw Error(
            sqlstate::invalid_value,
            "unknown option " + in_quotes(option.name) + " for a " + std::string{kind_name(kind)} + " rule",
            {}, "The options are " + list_in_words(valid) + ".");
      }
      if (!given_.emplace(name, &option).second) conflict("option " + in_quotes(name) + " is given twice");
    }
    for (const Metric& metric : metrics) {
      if (metric.kind == kind) rule_.metrics.push_back(metric.name);
    }
  }

  Rule parse(const std::function<std::optional<Duration>(std::string_view)>& read_interval) {
    read_scope();
    read_mode();
    read_band();
    read_baseline();
    read_severities();
    if (const Option* option = find("direction"))
      rule_.direction = static_cast<Direction>(choice(*option, {"both", "up", "down"}));
    if (const Option* option = find("unit")) rule_.in_rows = choice(*option, {"percent", "rows"}) == 1;
    if (const Option* option = find("significance")) rule_.significances = by_metric(*option);
    if (const Option* option = find("threshold"); option != nullptr && rule_.kind == Kind::freshness) {
      const std::string allowed = "an interval with its unit, such as \"6 hours\"";
      const std::string& text = scalar(*option, allowed);
      // PostgreSQL would read a bare 6 as seconds, which is seldom meant.
      const auto interval =
          text.find_first_not_of("0123456789. ") == std::string::npos ? std::nullopt : read_interval(text);
      if (!interval || *interval <= Duration{}) refuse(*option, text, allowed);
      rule_.thresholds["freshness"] = seconds_of(*interval);
    } else if (option != nullptr) {
      rule_.thresholds = by_metric(*option);
      std::erase_if(rule_.metrics,
                    [&](std::string_view metric) { return !rule_.thresholds.contains(metric); });
    }
    return rule_;
  }

 private:
  const Option* find(const std::string& name) const {
    const auto found = given_.find(name);
    return found == given_.end() ? nullptr : found->second;
  }

  [[noreturn]] static void conflict(const std::string& message) {
    throw Error(sqlstate::invalid_value, message);
  }

  std::string_view own_metric(const Option& option, std::string_view name) const {
    const auto found = std::ranges::find(rule_.metrics, keyword(name));
    if (found == rule_.metrics.end())
      refuse(option, name, list_in_words({rule_.metrics.begin(), rule_.metrics.end()}, 0, "or"));
    return *found;
  }

  // One number for every metric, or an object with a number for some.
  std::map<std::string_view, double> by_metric(const Option& option) const {
    const std::string allowed =
        std::string{"a number from 0 up"} +
        (rule_.kind == Kind::data_drift ? ", or an object with one for each metric" : "");
    std::map<std::string_view, double> numbers;
    for (std::size_t i = 0; i < option.keys.size(); ++i) {
      numbers[own_metric(option, option.keys[i])] = number(option, option.values.at(i), 0, 1e18, allowed);
    }
    if (!numbers.empty()) return numbers;
    const double value = number(option, scalar(option, allowed), 0, 1e18, allowed);
    for (const std::string_view metric : rule_.metrics) numbers[metric] = value;
    return numbers;
  }

  void read_scope() {
    if (const Option* option = find("time_column")) {
      rule_.time_column = scalar(*option, "a column's name");
      name_list(*option);
    }
    if (const Option* option = find("columns")) rule_.columns = name_list(*option);
    if (const Option* option = find("exclude_columns")) rule_.excluded_columns = name_list(*option);
    if (const Option* option = find("metrics")) {
      std::vector<std::string_view> chosen;
      for (const std::string& name : name_list(*option)) chosen.push_back(own_metric(*option, name));
      rule_.metrics = chosen;
    }
  }

  // An option of the other mode would do nothing, so it is refused.
  void read_mode() const {
    const Option* mode = find("mode");
    const bool has_threshold = find("threshold") != nullptr;
    const bool by_threshold =
        mode != nullptr ? choice(*mode, {"confidence", "threshold"}) == 1 : has_threshold;
    if (by_threshold && !has_threshold) conflict("threshold mode needs the option \"threshold\"");
    for (const std::string& name :
         by_threshold ? Words{"band"} : Words{"threshold", "unit", "baseline", "runs"}) {
      if (find(name) == nullptr) continue;
      conflict("option " + in_quotes(name) + " applies only in " +
               (by_threshold ? "confidence" : "threshold") + " mode");
    }
  }

  void read_band() {
    const Option* option = find("band");
    if (option == nullptr) return;
    const std::string allowed = "two confidences from 20 to 100, the lower first, such as [60, 80]";
    if (option->form != Option::Form::list || option->values.size() != 2)
      refuse(*option, shown(*option), allowed);
    const double warning = number(*option, option->values[0], lowest_band, 100, allowed);
    const double critical = number(*option, option->values[1], warning, 100, allowed);
    // Nothing is above 100, so that band would never alert.
    rule_.band_reverted = warning == 100;
    if (rule_.band_reverted) return;
    rule_.warning = warning;
    rule_.critical = critical;
  }

  void read_baseline() {
    const Option* baseline = find("baseline");
    const Option* runs = find("runs");
    const bool average =
        baseline != nullptr ? choice(*baseline, {"last_run", "moving_average"}) == 1 : runs != nullptr;
    if (average) rule_.baseline_runs = default_average_runs;
    if (runs == nullptr) return;
    if (!average) conflict(R"(option "runs" applies only to the baseline "moving_average")");
    const std::string allowed = "a whole number from 1 to " + std::to_string(most_baseline_runs);
    const double count = number(*runs, scalar(*runs, allowed), 1, most_baseline_runs, allowed);
    if (count != std::floor(count)) refuse(*runs, shown(*runs), allowed);
    rule_.baseline_runs = static_cast<int>(count);
  }

  void read_severities() {
    const Words names = option_names(Kind::schema_drift);
    for (std::size_t event = 0; event <= static_cast<std::size_t>(SchemaEvent::column_retyped); ++event) {
      const Option* option = find(names[event]);
      if (option == nullptr) continue;
      const std::size_t chosen = choice(*option, {"critical", "warning", "none"});
      rule_.schema_severities[static_cast<SchemaEvent>(event)] =
          chosen == 0 ? alerts::Severity::critical : alerts::Severity::warning;
      if (chosen == 2) rule_.schema_severities.erase(static_cast<SchemaEvent>(event));
    }
  }

  Rule rule_;
  std::map<std::string, const Option*> given_;
};

}  // namespace

bool Rule::covers(std::string_view column) const {
  const auto lists = [&](const Words& listed) {
    return std::ranges::any_of(listed, [&](const std::string& name) {
      return names::column_key(name) == names::column_key(column);
    });
  };
  return column.empty() || ((columns.empty() || lists(columns)) && !lists(excluded_columns));
}

double Rule::significance(const Metric& metric) const {
  const auto found = significances.find(metric.name);
  if (found != significances.end()) return found->second;
  return by_threshold() ? 0 : metric.significance;
}

Rule parse_rule(Kind kind, const std::vector<Option>& options,
                const std::function<std::optional<Duration>(std::string_view)>& read_interval) {
  return Parser{kind, options}.parse(read_interval);
}

}  // namespace epicenter::detectors
