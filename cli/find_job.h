// A job of the caller's that gpualert has no directory of.
#pragma once

#include <string>
#include <vector>

#include "core/job/job_directory.h"

namespace gpualert {

// From scontrol, else sacct; and its output from where they say, else from files nearby that have
// the id in their names. For an array it is the first task that failed. `notes` say what was
// chosen.
Result<JobRecord> FindForeignJob(const std::string& id, std::vector<std::string>* notes);

}  // namespace gpualert
