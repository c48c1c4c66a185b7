// What `gpualert run` is a part of: nothing, a Slurm job, or one of the tasks of an srun.
//
// Each command of a job has a directory and a report of its own, under the job's id and the time at
// which it began. The tasks of one srun share theirs. Each of those writes a record for itself, as
// a `part` of the step, but for the first on each node, which also watches that node.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/config/config.h"
#include "core/job/job_info.h"
#include "core/job/step_record.h"

namespace gpualert {

struct Placement {
  JobInfo job;
  std::string node;
  int rank = 0;
  int ranks = 1;
  bool watches = true;
};

// A log directory that does not answer holds it up for a second and a half at most.
Placement PlaceCommand(const std::vector<std::string>& command, const std::string& name,
                       const LogPlaces& places);

StepRecord StepOf(const Placement& placement, const Request& request);

// Whether the plugin, or another `gpualert run` around this one, reports on this job. The plugin is
// then given `request`.
bool LeaveToAnother(const SiteConfig& site, const Request& request);

// Set for the command, in a job, so that a `gpualert run` inside it knows.
inline constexpr const char* kRunVariable = "GPUALERT_RUN";

GPUALERT_DECLARE_JSON(Placement);

}  // namespace gpualert
