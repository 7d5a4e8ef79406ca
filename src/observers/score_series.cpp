// score_series(): the detector, for back-testing.
#include <cmath>
#include <memory>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/detectors/detector.hpp"
#include "pg/call.hpp"
#include "pg/guard.hpp"
#include "pg/sql.hpp"

namespace epicenter::observers {

EPICENTER_FUNCTION(score_series)(pg::Call& call) {
  const auto times = call.arg<std::vector<std::optional<Time>>>(0);
  const auto values = call.arg<std::vector<std::optional<double>>>(1);
  if (times.size() != values.size()) {
    throw Error(sqlstate::invalid_value,
                "times has " + count_of(std::ssize(times), "element") + ", and vals has " +
                    std::to_string(values.size()),
                {}, "Give one value for each time.");
  }
  for (const auto& time : times) {
    if (!time || !in_years_1_to_9999(*time)) {
      throw Error(sqlstate::invalid_value, "times holds a NULL, or a time outside the years 1 to 9999");
    }
  }
  const auto detector = std::make_unique<detectors::Detector>();
  pg::Rows rows{call};
  for (const pg::Row& row : pg::query(R"(
           SELECT at, value, (at AT TIME ZONE $3) - (at AT TIME ZONE 'UTC')
           FROM unnest($1, $2) WITH ORDINALITY p (at, value, place) ORDER BY at, place)",
                                      {times, values, call.text(2)})) {
    pg::check_interrupts();
    const Time at = row.get<Time>(0);
    const auto value = row.get<std::optional<double>>(1);
    if (!value || !std::isfinite(*value)) {
      rows.add(at, value, std::nullopt, std::nullopt, std::nullopt, 0.0);
      continue;
    }
    const detectors::Verdict verdict = detector->observe({at, *value, row.get<Duration>(2)});
    const auto unless_learning = [&](double number) {
      return verdict.learning ? std::nullopt : std::optional{number};
    };
    rows.add(at, value, unless_learning(verdict.expected), unless_learning(verdict.low),
             unless_learning(verdict.high), verdict.confidence);
  }
}

}  // namespace epicenter::observers
