// The reports on one asset.
#include <algorithm>

#include "core/base/cancel.hpp"
#include "core/base/text.hpp"
#include "core/grouping/wording.hpp"
#include "core/reports/exposure.hpp"
#include "core/reports/phrases.hpp"
#include "core/reports/why.hpp"
#include "incidents/live.hpp"
#include "lineage/cache.hpp"
#include "lineage/subject.hpp"
#include "pg/sql.hpp"
#include "reports/limit_argument.hpp"

namespace epicenter::reports {
namespace {

std::vector<std::string> model_verdict(const grouping::Failure& failure) {
  std::vector<std::string> lines;
  for (const pg::Row& row : pg::query("SELECT verdict, root_asset, confidence, reason FROM "
                                      "epicenter_internal.model_verdict WHERE failure_id = $1",
                                      {failure.id})) {
    const std::string verdict = row[0].text() == "unsure" ? "could not tell whether it is related"
                                                          : "judged it " + row.get<std::string>(0);
    lines.push_back("The language model " + verdict + " to " + brief_name(row[1].text()) + " (confidence " +
                    std::to_string(row.get<int>(2)) + "): " + brief(row[3].text(), 500));
  }
  return lines;
}

std::string known_errors(std::string_view asset) {
  std::string text;
  for (const pg::Row& row :
       pg::query("SELECT monitor, column_name, known_error_until FROM epicenter_internal.live_check_state "
                 "WHERE asset = $1 AND known_error_until > now() ORDER BY monitor, column_name LIMIT 20",
                 {asset})) {
    const std::string check =
        check_of({.monitor = std::string{row[0].text()}, .column = std::string{row[1].text()}});
    text += "\nA check" + (check.empty() ? "" : " (" + check + ")") +
            " is a known error, so it opens nothing until it passes, or until " +
            format_time(row.get<Time>(2)) + ".";
  }
  return text;
}

std::string explain(std::string_view name, std::size_t max_listed) {
  const lineage::Subject subject = lineage::subject_of_query(*lineage::current_graph(), name);
  std::string text;
  std::string stored_name;
  incidents::with_live([&](incidents::Live& live) {
    const grouping::Site site = live.state.site_of(subject.name);
    live.search.catch_up();
    text = why(live.state, live.search, site, subject.name, max_listed,
               [](const auto& failure) { return model_verdict(failure); });
    stored_name = live.state.site_name(site);
  });
  return text + known_errors(stored_name);
}

struct Obstacle {
  const grouping::Failure* failure;
  Trouble trouble;
  std::uint32_t hops;
};

// It leads with the worst failure, and of those the one to fix: a root, or else the furthest up.
Error unhealthy(std::string_view asset, std::vector<Obstacle> obstacles) {
  constexpr std::size_t at_most = 5;
  const auto rank = [](const Obstacle& o) { return std::tuple{o.trouble, o.failure->is_root, o.hops}; };
  std::ranges::sort(obstacles, [&](const Obstacle& a, const Obstacle& b) {
    return rank(b) < rank(a) || (!(rank(a) < rank(b)) && grouping::earlier(*a.failure, *b.failure));
  });
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < std::min(obstacles.size(), at_most); ++i) {
    listed.push_back(grouping::name_of(*obstacles[i].failure) + " in incident " +
                     std::to_string(obstacles[i].trouble.incident));
  }
  const std::string incident = std::to_string(obstacles.front().trouble.incident);
  return {sqlstate::wrong_state,
          "incident " + incident + " is upstream of " + in_quotes(asset) + ": " +
              grouping::symptom_of(*obstacles.front().failure),
          "Firing upstream: " + list_in_words(listed, obstacles.size()) + ".",
          "See epicenter.summary(" + incident + ")."};
}

std::vector<Obstacle> obstacles_above(incidents::Live& live, graph::AssetId asset, alerts::Severity least) {
  live.search.catch_up();
  std::vector<Obstacle> obstacles;
  for (const graph::Reached& above : live.state.graph().walk(asset, graph::Direction::upstream)) {
    poll();
    for (const grouping::FailureRef ref : live.search.failures_on(above.asset)) {
      const grouping::Failure& failure = live.state.failures[ref];
      if (!is_trouble(failure)) continue;
      const Trouble trouble = trouble_of(live.state, failure);
      if (trouble.severity >= least) obstacles.push_back({&failure, trouble, above.hops});
    }
  }
  return obstacles;
}

}  // namespace

EPICENTER_FUNCTION(why)(pg::Call& call) {
  const std::size_t max_listed = limit_argument(call, 1, "max_listed");
  pg::with_snapshot([&] { call.returns(explain(call.text(0), max_listed)); });
}

EPICENTER_FUNCTION(assert_upstream_healthy)(pg::Call& call) {
  const alerts::Severity least = alerts::parse_severity(call.text(1));
  std::optional<Error> problem;
  pg::with_snapshot([&] {
    const lineage::Subject subject = lineage::subject_of_query(*lineage::current_graph(), call.text(0));
    incidents::with_live([&](incidents::Live& live) {
      if (!subject.asset) return;
      const std::vector<Obstacle> obstacles = obstacles_above(live, *subject.asset, least);
      if (!obstacles.empty()) problem = unhealthy(subject.name, obstacles);
    });
  });
  // Thrown out here, so that the connection keeps its cached state.
  if (problem) throw Error{*problem};
}

}  // namespace epicenter::reports
