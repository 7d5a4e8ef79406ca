#include "core/reports/summary.hpp"

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "core/grouping/wording.hpp"
#include "core/reports/phrases.hpp"

namespace epicenter::reports {
namespace {

constexpr std::size_t assets_listed = 8;
constexpr std::size_t owners_listed = 6;

using Lines = std::vector<std::string>;

std::string quotation(std::string_view message) { return '"' + brief(message, 240) + '"'; }

class Summary {
 public:
  Summary(const Facts& facts, const Scene& scene) : facts_(facts), scene_(scene), root_(scene.root()) {
    for (std::size_t at = 1; at < scene.places().size(); ++at) {
      const Scene::Place& place = scene.places()[at];
      failing_ += place.condition == Condition::failing ? 1 : 0;
      failed_ += place.failures.empty() ? 0 : 1;
      detached_ += place.detached ? 1 : 0;
    }
  }

  std::string text() const {
    std::string text = lead() + "\n";
    const auto section = [&](std::string heading, const Lines& lines) {
      heading.resize(14, ' ');
      for (const std::string& line : lines)
        text += "\n" + std::exchange(heading, std::string(14, ' ')) + line;
    };
    section("Root cause:", root_cause());
    if (!facts_.model_description.empty()) section("Model says:", {brief(facts_.model_description, 1000)});
    section("Blast radius:", blast_radius());
    section("Affected:", affected());
    section("Status:", status());
    section("Alerts:", alerts());
    return text;
  }

 private:
  std::string when(Time time) const {
    if (time > facts_.now) return format_time(time);
    const Duration age = facts_.now - time;
    return format_time(time) +
           (age < std::chrono::minutes{1} ? " (just now)" : " (" + format_duration(age) + " ago)");
  }

  std::string others_failing() const {
    return count_of(static_cast<std::int64_t>(failing_), detached_ > 0 ? "other asset" : "asset") +
           (detached_ > 0 ? "" : " below it");
  }

  std::string lead() const {
    const std::string incident = "Incident " + std::to_string(facts_.id);
    const std::string name = brief_name(scene_.places()[0].name);
    const char* are = failing_ == 1 ? " is" : " are";
    if (facts_.resolved_at) return incident + " is resolved. It began with " + grouping::name_of(root_) + ".";
    if (facts_.status == "recovering") {
      if (failing_ == 0 && scene_.places()[0].condition != Condition::failing) {
        return incident + " is recovering: " + name +
               (failed_ > 0 ? " and all that failed with it have" : " has") + " cleared.";
      }
      if (failing_ == 0)
        return incident + " is recovering: the root cause has cleared, but another check on " + name +
               " is still failing.";
      return incident + " is recovering: " + name + " has cleared, but " + others_failing() + are +
             " still failing.";
    }
    std::string text = incident + " (" + facts_.severity + "): " + grouping::symptom_of(firing_root());
    if (failing_ == 0) return text + ".";
    text += (root_.inferred ? " of failures in " : ", and is the likely cause of failures in ") +
            others_failing();
    return text + ". Start there.";
  }

  // The root may have cleared while another check of its root group has not.
  const grouping::Failure& firing_root() const {
    if (root_.firing) return root_;
    for (const Scene::Place& place : scene_.places()) {
      for (const grouping::Failure* failure : place.failures) {
        if (failure->is_root && failure->firing) return *failure;
      }
    }
    return root_;
  }

  Lines root_cause() const {
    if (root_.inferred) {
      return {grouping::name_of(root_) + ", for failures that began " + when(root_.first_seen),
              "It has no alert of its own, but " + facts_.evidence + "."};
    }
    Lines lines{grouping::name_of(root_) + ", first seen " + when(root_.first_seen)};
    if (!facts_.root_message.empty()) lines.push_back(quotation(facts_.root_message));
    if (root_.monitor != root_.kind && !root_.kind.empty())
      lines.push_back("Monitor: " + brief(root_.monitor, 160));
    const Scene::Place& place = scene_.places()[0];
    if (place.failures.size() > 1 && place.condition == Condition::failing)
      lines.push_back("The asset is " + state_of(place));
    if (!root_.firing && root_.cleared_at && !facts_.resolved_at)
      lines.push_back("Cleared " + when(*root_.cleared_at));
    return lines;
  }

  Lines blast_radius() const {
    if (!scene_.places()[0].asset) return {"not known, as lineage has no single asset of this name"};
    if (facts_.downstream_count == 0) return {"nothing reads from it"};
    Lines lines{count_of(facts_.downstream_count, "asset") + " downstream; impact " +
                std::to_string(facts_.impact_score) + " of 100"};
    std::map<std::string_view, std::size_t> assets_of;
    for (std::size_t at = 1; at < scene_.places().size(); ++at) {
      if (const auto asset = scene_.places()[at].asset) ++assets_of[scene_.graph().owner(*asset)];
    }
    assets_of.erase("");
    std::vector<std::pair<std::string_view, std::size_t>> owners{assets_of.begin(), assets_of.end()};
    std::ranges::stable_sort(owners, std::greater{}, [](const auto& owner) { return owner.second; });
    Lines named;
    for (std::size_t i = 0; i < std::min(owners.size(), owners_listed); ++i) {
      named.push_back(brief(owners[i].first) + " (" + number(owners[i].second) + ")");
    }
    if (!named.empty()) lines.push_back("Owned by " + list_in_words(named, owners.size()));
    return lines;
  }

  std::string described(const Scene::Place& place) const {
    Lines traits;
    if (place.asset) {
      const graph::Graph& graph = scene_.graph();
      if (graph.type(*place.asset) != graph::default_type)
        traits.push_back(brief(graph.type(*place.asset), 30));
      if (const auto criticality = graph.criticality(*place.asset);
          criticality != graph::default_criticality) {
        traits.push_back(std::string{criticality} + (criticality == "critical" ? "" : " criticality"));
      }
      if (!graph.owner(*place.asset).empty()) traits.push_back("owner: " + brief(graph.owner(*place.asset)));
    }
    std::string line = brief_name(place.name) + "  [" + state_of(place) + "]";
    for (std::size_t i = 0; i < traits.size(); ++i) line += (i == 0 ? "  " : ", ") + traits[i];
    return line;
  }

  // The most important assets, but with room kept for those known to be failing.
  Lines affected() const {
    std::size_t failing_left = std::min(failing_, assets_listed / 2);
    std::size_t failing_shown = 0;
    Lines lines;
    for (const Scene::Position at : scene_.by_importance()) {
      if (lines.size() == assets_listed) break;
      const Scene::Place& place = scene_.places()[at];
      if (place.condition == Condition::failing) {
        failing_left -= failing_left > 0 ? 1 : 0;
        ++failing_shown;
      } else if (lines.size() + failing_left >= assets_listed) {
        continue;
      }
      lines.push_back(described(place));
    }
    if (const std::size_t more = scene_.places().size() - 1 - lines.size(); more > 0) {
      lines.push_back(
          "and " + number(more) + " more" +
          (failing_ > failing_shown ? ", " + number(failing_ - failing_shown) + " of them failing" : ""));
    }
    return lines;
  }

  std::string state() const {
    if (facts_.resolved_at) {
      const std::string how = facts_.resolution == "auto" ? "once every check had cleared"
                              : facts_.resolution == "handed_over"
                                  ? "with what still failed handed to other incidents"
                                  : "as " + facts_.resolution;
      return "resolved " + when(*facts_.resolved_at) + ", " + how;
    }
    if (!facts_.acknowledged_at) return facts_.status + ", not acknowledged";
    return (facts_.status == "recovering" ? "recovering, " : "") + std::string{"acknowledged"} +
           (facts_.acknowledged_by.empty() ? "" : " by " + brief(facts_.acknowledged_by)) + " at " +
           when(*facts_.acknowledged_at);
  }

  Lines status() const {
    Lines lines{state() + "; " + (facts_.owner.empty() ? "no owner" : "owner: " + brief(facts_.owner))};
    if (!facts_.resolved_at && facts_.snoozed_until && *facts_.snoozed_until > facts_.now) {
      lines.push_back("Snoozed until " + format_time(*facts_.snoozed_until));
    }
    if (facts_.asked_for != facts_.id) {
      lines.push_back("Incident " + std::to_string(facts_.asked_for) + " was merged into this one");
    }
    if (!facts_.last_comment.empty()) {
      lines.push_back("Last comment, by " + brief(facts_.commented_by) + ": " +
                      quotation(facts_.last_comment));
    }
    return lines;
  }

  Lines alerts() const {
    Lines lines{count_of(facts_.alert_count, "alert") + " linked"};
    if (facts_.last_alert_at && facts_.alert_count > 1)
      lines[0] += ", the latest at " + when(*facts_.last_alert_at);
    for (const Facts::Quote& quote : facts_.latest) {
      lines.push_back(grouping::name_of(*quote.failure) + ": " + quotation(quote.message));
    }
    return lines;
  }

  const Facts& facts_;
  const Scene& scene_;
  const grouping::Failure& root_;
  // Of the assets other than the root.
  std::size_t failing_ = 0;
  std::size_t failed_ = 0;
  std::size_t detached_ = 0;
};

}  // namespace

std::string summary(const Facts& facts, const Scene& scene) { return Summary{facts, scene}.text(); }

}  // namespace epicenter::reports
