// One metric of one table or column, as one rule judges it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/detectors/rule.hpp"

namespace epicenter::detectors {

struct Measurement {
  Point point;
  std::optional<double> sample_percent;
  double margin = 0;  // by how much chance alone can change it, if that is known
  bool raw = false;   // it may equal a value of the column
};

struct Finding {
  Time at;
  double value = 0;
  Verdict verdict;                           // in the metric's units; no confidence in threshold mode
  std::optional<alerts::Severity> severity;  // if it fires
  std::optional<double> sample_percent;
  bool concealed = false;  // its figures must not be shown
};

class Series {
 public:
  // Both must outlive it.
  Series(const Rule& rule, const Metric& metric);
  ~Series();

  // Measurements come in order of time, with finite values.
  Finding observe(const Measurement& measurement);

  // What it has learned, as text. load() is false for text saved by another version or mode.
  std::string save() const;
  bool load(std::string_view saved);

 private:
  struct State;

  Verdict by_confidence(Point point);
  Verdict by_threshold(const Point& point);
  bool is_significant(const Finding& finding, double margin) const;
  std::optional<alerts::Severity> severity_of(const Finding& finding) const;

  const Rule& rule_;
  const Metric& metric_;
  std::unique_ptr<State> state_;
};

}  // namespace epicenter::detectors
