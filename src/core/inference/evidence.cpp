#include "core/inference/evidence.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/inference/suspects.hpp"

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
  std::ranges::sort(times);
  const std::span<const Time> together = busiest_stretch(times, window);

  std::size_t children = 0;
  std::size_t stale = 0;
  for (const Symptom& symptom : symptoms) {
    if (symptom.began < together.front() || symptom.began > together.back()) continue;
    children += std::ranges::count(graph.parents(symptom.asset), suspect);
    stale += symptom.stale ? 1 : 0;
  }
  const std::string subject =
      children >= 2 && children * 2 >= together.size()
          ? number(children) + " of its " + number(graph.children(suspect).size()) + " tables"
          : count_of(std::ssize(together), "asset") + " below it";
  const char* verb = stale == together.size() ? " went stale"
                     : stale == 0             ? " had unusual row counts"
                                              : " went stale or had unusual row counts";
  const Duration span = std::max<Duration>(together.back() - together.front(), std::chrono::minutes{1});
  return subject + verb + " within " + format_duration(span);
}

}  // namespace epicenter::inference
