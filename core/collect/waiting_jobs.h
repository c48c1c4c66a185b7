// The jobs that a failure leaves waiting for ever.
#pragma once

#include <vector>

#include "core/report/report.h"
#include "core/slurm/controller.h"

namespace gpualert {

// Those of `queue` that depend on the success of `failed`, and those that wait for them in turn.
std::vector<WaitingJob> FindWaitingJobs(const JobInfo& failed, const std::vector<SlurmJob>& queue);

}  // namespace gpualert
