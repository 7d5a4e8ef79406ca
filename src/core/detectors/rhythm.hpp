// Judges a table's age, the time since it was last updated, against its usual rhythm of updates.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/detectors/calendar.hpp"
#include "core/detectors/verdict.hpp"

namespace epicenter::detectors {

// A quiet spell is compared with those that began at about the same time of the week, so Friday's may last
// until Monday. A table that stays stale is never taken for normal. Like Detector, it is plain bytes.
class Rhythm {
 public:
  // The point's value is the age in seconds.
  Verdict observe(const Point& point, const Sensitivity& sensitivity = {});

 private:
  struct Spell {
    double start = 0;
    float length = -1;     // the greatest age seen, or negative for no spell
    bool suspect = false;  // it alarmed, so it is a precedent only together with others like it
  };
  struct Allowance {
    double usual;
    double margin;
    bool guessed = false;  // there is no rhythm to go by yet
  };

  void close_spell();
  std::optional<Allowance> allowance(double now) const;

  // For each hour of the week, the longest spell that began in it on each of the last four occasions.
  std::array<std::array<Spell, 4>, 168> spells_{};
  Calendar calendar_;
  Spell current_;
  double accepted_length_ = 0;  // of the current spell
  double first_time_ = 0;
  double last_time_ = 0;
  std::int64_t points_ = 0;
  bool blacked_out_ = false;  // the current spell outlasted the usual in a blackout
};

}  // namespace epicenter::detectors
