// Jobs that the controller has forgotten, from sacct.
#pragma once

#include <string>
#include <vector>

#include "core/slurm/controller.h"

namespace gpualert {

// The records of a job or of an array's tasks. Before Slurm 24.05 they don't name the output files.
// A cluster that keeps no accounts gives an Error.
Result<std::vector<SlurmJob>> LoadAccountedJobs(const std::string& id);

// The same from the controller, and from the accounts for what that has forgotten: the job, or
// some of the array's tasks. ENOENT if neither knows any.
Result<std::vector<SlurmJob>> LoadAllRecords(const std::string& id);

}  // namespace gpualert
