// How a command of `gpualert run` has ended.
#pragma once

#include "core/collect/describe.h"
#include "core/slurm/controller.h"

namespace gpualert {

// `job` with the limits and resources of the Slurm job that it is in.
JobInfo WithJobsLimits(JobInfo job, const SlurmJob& record);

// From `job` as `run` last described it, the records of its tasks, and Slurm's `record`, which may
// be null. A command that Slurm has stopped ends as its job did, whatever its own exit code.
EndedAttempt EndOfRun(const LogPlaces& places, JobInfo job, const Request& request,
                      const SlurmJob* record);

}  // namespace gpualert
