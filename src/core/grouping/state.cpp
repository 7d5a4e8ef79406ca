#include "core/grouping/state.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/names/names.hpp"

namespace epicenter::grouping {
namespace {

template <typename Map, typename Key>
std::uint32_t find_or_none(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : none;
}

}  // namespace

State::State(std::shared_ptr<const graph::Graph> graph, Policy policy, History& history)
    : graph_(std::move(graph)), policy_(std::move(policy)), history_(history) {}

Site State::site_of(std::string_view asset_name) {
  if (const auto asset = graph_->find(asset_name)) return *asset;
  const auto [entry, added] = unknown_sites_.emplace(names::key(asset_name), site_count());
  if (added) unknown_names_.push_back(entry->first);
  return entry->second;
}

std::string_view State::site_name(Site site) const {
  return in_graph(site) ? graph_->name(site) : unknown_names_[site - graph_->size()];
}

std::string State::check_key(Site site, std::string_view monitor, std::string_view kind,
                             std::string_view column_key) {
  std::string key(reinterpret_cast<const char*>(&site), sizeof site);
  // A monitor that only repeats the kind matches as kinds do, in any case.
  if (monitor == kind) {
    key += keyword(monitor);
  } else {
    key += monitor;
  }
  if (!column_key.empty()) key.append(1, '\0').append(column_key);
  return key;
}

std::string State::check_key(const Failure& failure) {
  return check_key(failure.site, failure.monitor, failure.kind, failure.column_key);
}

void State::make_room(std::size_t more_failures) {
  // Many alerts can be repeats, so past this let it grow as needed.
  more_failures = std::min<std::size_t>(more_failures, 20'000);
  if (more_failures <= failures.capacity()) return;
  const std::size_t total = failures.size() + more_failures;
  failures.reserve(total);
  open_failures_.reserve(total);
  failure_ids_.reserve(total);
}

IncidentRef State::add_incident(Incident incident) {
  const IncidentRef ref = incidents.size();
  incident.open = !incident.resolved_at;
  if (incident.id != 0) incident_ids_.emplace(incident.id, ref);
  incidents.push_back(std::move(incident));
  return ref;
}

FailureRef State::add_failure(Failure failure) {
  const Site site = site_of(failure.reported_as);
  return add_failure(std::move(failure), site);
}

FailureRef State::add_failure(Failure failure, Site site) {
  const FailureRef ref = failures.size();
  failure.site = site;
  failure.kind_id = policy_.rules.id_of(failure.kind);
  if (!failure.column.empty()) failure.column_key = names::column_key(failure.column);
  failure_ids_.emplace(failure.id, ref);
  if (failure.open) {
    const bool placed = in_graph(site);
    const bool same_name = placed ? failure.asset == graph_->name(site) : !failure.asset.empty();
    if (placed != failure.placed || !same_name) {
      failure.asset = placed ? std::string{graph_->name(site)} : names::display(failure.reported_as);
      failure.placed = placed;
      failure.storage.changed = true;
    }
    if (!failure.inferred) {
      const auto [entry, added] = open_failures_.emplace(check_key(failure), ref);
      if (!added) twins_.emplace_back(entry->second, ref);
    }
    latest_first_seen = std::max(latest_first_seen, failure.first_seen);
    doubts.unindexed.push_back(ref);
  }
  failures.push_back(std::move(failure));
  return ref;
}

void State::attach(FailureRef failure, IncidentRef incident) {
  failures[failure].incident = incident;
  failures[failure].position = incidents[incident].members.size();
  incidents[incident].members.push_back(failure);
}

IncidentRef State::find_incident(std::int64_t id) const { return find_or_none(incident_ids_, id); }
FailureRef State::find_failure(std::int64_t id) const { return find_or_none(failure_ids_, id); }
FailureRef State::open_failure(const std::string& check_key) const {
  return find_or_none(open_failures_, check_key);
}

void State::load_checks(Site site) {
  if (!sites_with_checks_.insert(site).second) return;
  for (Check& check : history_.checks_on(site_name(site))) {
    std::string key = check_key(site, check.monitor, check.kind, names::column_key(check.column));
    checks.emplace(std::move(key), std::move(check));
  }
}

Check* State::find_check(Site site, const std::string& key) {
  load_checks(site);
  return loaded_check(key);
}

Check* State::loaded_check(const std::string& key) {
  const auto found = checks.find(key);
  return found != checks.end() ? &found->second : nullptr;
}

IncidentRef State::surviving(IncidentRef incident) const {
  while (incident != none && incidents[incident].survivor != none) incident = incidents[incident].survivor;
  return incident;
}

IncidentRef State::open_incident(std::int64_t id) {
  const IncidentRef incident = add_incident({.id = id, .opened_at = clock});
  journal.opened.push_back(incident);
  changed(incidents[incident]);
  return incident;
}

void State::name_incident(IncidentRef incident, std::int64_t id) {
  incidents[incident].id = id;
  incident_ids_.emplace(id, incident);
}

void State::remember(FailureRef failure) {
  Failure& before = failures[failure];
  if (!std::exchange(before.in_journal, true))
    journal.failures.push_back({failure, before.incident, before.is_root});
}

void State::leave(FailureRef failure) {
  Failure& leaver = failures[failure];
  if (leaver.incident == none) return;
  changed(leaver);
  std::vector<FailureRef>& members = incidents[leaver.incident].members;
  failures[members.back()].position = leaver.position;
  members[leaver.position] = members.back();
  members.pop_back();
  doubts.shaken.push_back(std::exchange(leaver.incident, none));
}

void State::move(FailureRef failure, IncidentRef to) {
  if (failures[failure].incident == to) return;
  remember(failure);
  leave(failure);
  failures[failure].joined_at = clock;
  if (to == none) {
    doubts.unsure.push_back(failure);
  } else {
    attach(failure, to);
  }
  changed(failures[failure]);
}

void State::set_root(IncidentRef incident, FailureRef root) {
  if (incidents[incident].root == root) return;
  journal.roots.emplace(incident, incidents[incident].root);
  incidents[incident].root = root;
  changed(incidents[incident]);
}

void State::mark_root(FailureRef failure, bool is_root) {
  if (failures[failure].is_root == is_root) return;
  remember(failure);
  failures[failure].is_root = is_root;
  if (is_root) doubts.unindexed.push_back(failure);
  changed(failures[failure]);
}

void State::merge(IncidentRef loser, IncidentRef survivor) {
  Incident& ended = incidents[loser];
  for (const FailureRef member : std::exchange(ended.members, {})) {
    attach(member, survivor);
    failures[member].storage.changed = true;
  }
  close_incident(loser, clock, {});
  ended.survivor = survivor;
  if (!incidents[survivor].split_from) incidents[survivor].split_from = ended.split_from;
  if (ended.id != 0) journal.merges.emplace_back(loser, survivor);
  changed(ended);
  changed(incidents[survivor]);
}

IncidentRef State::absorb(IncidentRef host, IncidentRef follower) {
  if (host == follower) return host;
  if (older(host, follower)) {
    merge(follower, host);
    return host;
  }
  set_root(follower, incidents[host].root);
  merge(host, follower);
  return follower;
}

bool State::older(IncidentRef a, IncidentRef b) const {
  const auto age = [&](IncidentRef incident) {
    return std::tuple{incidents[incident].id == 0, incidents[incident].id, incident};
  };
  return age(a) < age(b);
}

bool State::kept_apart(IncidentRef a, IncidentRef b) const {
  const auto split_from = [&](IncidentRef part, IncidentRef whole) {
    const auto origin = incidents[part].split_from;
    return origin && surviving(find_incident(*origin)) == whole;
  };
  return a != b && (split_from(a, b) || split_from(b, a));
}

void State::replace_lost_root(IncidentRef incident) {
  const Incident& orphan = incidents[incident];
  if (orphan.members.empty() || (orphan.root != none && failures[orphan.root].incident == incident)) return;
  const FailureRef root = std::ranges::min(
      orphan.members, [&](FailureRef a, FailureRef b) { return earlier(failures[a], failures[b]); });
  set_root(incident, root);
  mark_root(root, true);
  doubts.shaken.push_back(incident);
}

void State::close_incident(IncidentRef incident, Time at, std::string resolution) {
  Incident& closed = incidents[incident];
  closed.open = false;
  closed.resolved_at = at;
  closed.resolution = std::move(resolution);
  closed.storage.changed = true;
}

void State::close_failure(FailureRef failure) {
  Failure& closed = failures[failure];
  const auto entry = open_failures_.find(check_key(closed));
  if (entry != open_failures_.end() && entry->second == failure) open_failures_.erase(entry);
  closed.open = false;
  closed.storage.changed = true;
}

void State::remove_failure(FailureRef failure, FailureRef heir) {
  const IncidentRef incident = failures[failure].incident;
  leave(failure);
  close_failure(failure);
  const Failure& removed = failures[failure];
  if (removed.storage.stored) removed_failures.emplace_back(removed.id, heir != none ? failures[heir].id : 0);
  if (heir != none) {
    std::vector<std::int64_t>& alerts = failures[heir].new_alerts;
    alerts.insert(alerts.end(), removed.new_alerts.begin(), removed.new_alerts.end());
  }
  if (incident != none) replace_lost_root(incident);
}

void State::changed(Failure& failure) {
  failure.storage.changed = true;
  if (failure.incident != none) changed(incidents[failure.incident]);
}

void State::changed(Incident& incident) {
  incident.storage.changed = true;
  incident.figures_stale = true;
}

void State::note(IncidentRef incident, std::string action, std::string detail) {
  notes.push_back({incident, clock, actor, std::move(action), std::move(detail)});
}

}  // namespace epicenter::grouping
