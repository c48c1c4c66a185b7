// Records what a running job runs with, as soon as each of its programs has started: by the end of
// a long job, its owner may have committed or installed something else.
#pragma once

#include <string>

#include "core/inventory/inventory.h"
#include "core/live/watch_setup.h"

namespace gpualert {

class InventoryWatch {
 public:
  explicit InventoryWatch(const WatchSetup& setup) : setup_(setup) {}  // which must outlive it

  // On the one node that watches the whole job. A new program holds it up for a survey.
  void Look(const std::string& job_directory, const StepRecord& latest_step, double now);

 private:
  const WatchSetup& setup_;
  std::optional<Inventory> inventory_;
  double next_look_ = 0;
};

}  // namespace gpualert
