#include "core/base/time.hpp"

#include <array>
#include <ctime>

#include "core/base/text.hpp"

namespace epicenter {

std::string format_time(Time time) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 40> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M UTC", &parts)};
}

std::string format_duration(Duration duration) {
  using namespace std::chrono;
  if (duration >= hours{48}) return count_of(round<days>(duration).count(), "day");
  if (duration >= minutes{120}) return count_of(round<hours>(duration).count(), "hour");
  if (duration >= seconds{60}) return count_of(round<minutes>(duration).count(), "minute");
  return count_of(round<seconds>(duration).count(), "second");
}

}  // namespace epicenter
