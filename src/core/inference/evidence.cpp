#include "core/inference/evidence.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace epicenter::inference {
namespace {

// "1,200".
std::string number(std::size_t count) {
  const std::string counted = count_of(static_cast<std::int64_t>(count), "x");
  return counted.substr(0, counted.find(' '));
}

}  // namespace

std::string describe_evidence(const graph::Graph& graph, graph::AssetId suspect,
                              std::span<const Symptom> symptoms, std::optional<Duration> window) {
  std::vector<Time> times;
  for (const Symptom& symptom : symptoms) times.push_back(symptom.began);
  const Stretch together = busiest_stretch(times, window);

  std::size_t all = 0;
  std::size_t children = 0;
  std::size_t stale = 0;
  for (const Symptom& symptom : symptoms) {
    if (!together.holds(symptom.began)) continue;
    ++all;
    children += std::ranges::count(graph.parents(symptom.asset), suspect);
    stale += symptom.stale ? 1 : 0;
  }
  const std::string subject =
      children >= 2 && children * 2 >= all
          ? number(children) + " of its " + number(graph.children(suspect).size()) + " tables"
          : count_of(static_cast<std::int64_t>(all), "asset") + " below it";
  const char* verb = stale == all ? " went stale"
                     : stale == 0 ? " had unusual row counts"
                                  : " went stale or had unusual row counts";
  const Duration span = std::max<Duration>(together.last - together.first, std::chrono::minutes{1});
  return subject + verb + " within " + format_duration(span);
}

}  // namespace epicenter::inference
