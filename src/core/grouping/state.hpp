// The open incidents and their failures. Every change of membership goes through the few operations
// here, which keep a journal of it.
#pragma once

#include <map>
#include <memory>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/graph/graph.hpp"
#include "core/grouping/model.hpp"

namespace epicenter::grouping {

// What has ended, read only when it is needed.
class History {
 public:
  virtual ~History() = default;
  virtual std::vector<Check> checks_on(std::string_view site_name) = 0;
  virtual std::optional<std::pair<Failure, Incident>> closed_failure(std::int64_t id) = 0;
  // Whether any stored alert is linked to this failure.
  virtual bool has_alerts(const Failure& failure) = 0;
};

// What regroup() must look at again.
struct Doubts {
  std::vector<FailureRef> unsure;     // may belong elsewhere
  std::vector<FailureRef> stronger;   // may explain more than before
  std::vector<IncidentRef> shaken;    // lost a link of their chains
  std::vector<FailureRef> unindexed;  // are new, have a new kind, or became roots
};

// How things stood at the last commit, for whatever has changed since.
struct Journal {
  struct Before {
    FailureRef failure;
    IncidentRef incident;
    bool is_root;
  };
  std::vector<Before> failures;
  std::map<IncidentRef, FailureRef> roots;
  std::vector<IncidentRef> opened;
  std::vector<std::pair<IncidentRef, IncidentRef>> merges;  // loser, survivor
};

class State {
 public:
  State(std::shared_ptr<const graph::Graph> graph, Policy policy, History& history);

  const graph::Graph& graph() const { return *graph_; }
  const Policy& policy() const { return policy_; }
  History& history() const { return history_; }

  // Closed ones stay in these too. References into them last until the next one is added.
  std::vector<Failure> failures;
  std::vector<Incident> incidents;
  std::unordered_map<std::string, Check> checks;
  std::vector<Note> notes;
  // Stored failures that are no more, and the failure that has their alerts now (0 for none).
  std::vector<std::pair<std::int64_t, std::int64_t>> removed_failures;

  Doubts doubts;
  Journal journal;
  Time latest_first_seen = Time::min();
  // No stored check has passed after this. Unless it is a known error, and those must have been loaded, a
  // later firing alert has nothing to learn from its check.
  Time stored_passes_until = Time::max();

  // When, and by whom, the next changes are made.
  Time clock;
  std::string actor = system_actor;

  // Sites
  Site site_of(std::string_view asset_name);
  bool in_graph(Site site) const { return site < graph_->size(); }
  std::size_t site_count() const { return graph_->size() + unknown_names_.size(); }
  // What checks on it are stored under.
  std::string_view site_name(Site site) const;
  std::uint32_t component(Site site) const { return in_graph(site) ? graph_->component(site) : site; }
  static std::string check_key(Site site, std::string_view monitor, std::string_view kind,
                               std::string_view column_key);
  static std::string check_key(const Failure& failure);

  // Adding and finding
  void make_room(std::size_t more_failures);
  IncidentRef add_incident(Incident incident);
  // Resolves `reported_as` to a site. The failure has no incident until it is attached or moved.
  FailureRef add_failure(Failure failure);
  FailureRef add_failure(Failure failure, Site site);
  // Says where a stored failure is. Unlike move(), this is no change.
  void attach(FailureRef failure, IncidentRef incident);
  IncidentRef find_incident(std::int64_t id) const;
  FailureRef find_failure(std::int64_t id) const;
  FailureRef open_failure(const std::string& check_key) const;
  // Lets decisions name a failure by any alert that it has taken.
  void name_failure(std::int64_t alert_id, FailureRef failure) { failure_ids_.emplace(alert_id, failure); }
  void load_checks(Site site);
  // Null if nothing is known of the check. The first loads the site's checks if need be.
  Check* find_check(Site site, const std::string& check_key);
  Check* loaded_check(const std::string& check_key);
  // The incident that this one has been merged into, or itself.
  IncidentRef surviving(IncidentRef incident) const;
  // Open failures that lineage has shown to be one check: the one that open_failure() gives, and another.
  std::vector<std::pair<FailureRef, FailureRef>> take_twins() { return std::exchange(twins_, {}); }

  // Membership
  IncidentRef open_incident(std::int64_t id = 0);
  void name_incident(IncidentRef incident, std::int64_t id);
  void move(FailureRef failure, IncidentRef to);  // `to` may be none
  void set_root(IncidentRef incident, FailureRef root);
  void mark_root(FailureRef failure, bool is_root);
  void merge(IncidentRef loser, IncidentRef survivor);
  // Merges the two. The older survives, with the root of `host`, and is returned.
  IncidentRef absorb(IncidentRef host, IncidentRef follower);
  bool older(IncidentRef a, IncidentRef b) const;
  // Whether one was split from the other.
  bool kept_apart(IncidentRef a, IncidentRef b) const;
  // Gives an incident whose root has left it the earliest member as its root, if it has one.
  void replace_lost_root(IncidentRef incident);
  void close_incident(IncidentRef incident, Time at, std::string resolution);
  // Takes a failure out of the open ones. It stays in its incident.
  void close_failure(FailureRef failure);
  // Deletes a failure. `heir`, which may be none, gets its alerts.
  void remove_failure(FailureRef failure, FailureRef heir);

  // Call these after changing any other field.
  void changed(Failure& failure);
  static void changed(Incident& incident);
  void note(IncidentRef incident, std::string action, std::string detail);

 private:
  void remember(FailureRef failure);
  void leave(FailureRef failure);

  std::shared_ptr<const graph::Graph> graph_;
  Policy policy_;
  History& history_;
  std::unordered_map<std::string, Site> unknown_sites_;
  std::vector<std::string> unknown_names_;
  std::unordered_set<Site> sites_with_checks_;
  // A state lasts until the next settling, so its indexes need not free anything before then.
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<std::string, FailureRef> open_failures_{&arena_};
  std::pmr::unordered_map<std::int64_t, FailureRef> failure_ids_{&arena_};
  std::pmr::unordered_map<std::int64_t, IncidentRef> incident_ids_{&arena_};
  std::vector<std::pair<FailureRef, FailureRef>> twins_;
};

}  // namespace epicenter::grouping
