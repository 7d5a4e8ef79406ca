#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/reports/scene.hpp"

namespace epicenter::reports {

// An incident, open or ended, read under a shared snapshot. It follows a merged id.
class LoadedIncident {
 public:
  explicit LoadedIncident(std::int64_t asked_for);
  LoadedIncident(const LoadedIncident&) = delete;
  LoadedIncident& operator=(const LoadedIncident&) = delete;
  ~LoadedIncident() = default;

  std::int64_t id() const { return id_; }
  const std::vector<grouping::Failure>& members() const { return members_; }
  const Scene& scene() const { return *scene_; }

 private:
  bool read_failures();

  std::int64_t id_;
  grouping::Failure root_;
  std::vector<grouping::Failure> members_;
  std::shared_ptr<const graph::Graph> graph_;
  std::unique_ptr<Scene> scene_;
};

}  // namespace epicenter::reports
