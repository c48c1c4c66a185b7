// For a user on a cluster without the plugin. None of these is a fault that only an admin can mend.
#pragma once

#include "cli/doctor/check.h"
#include "core/config/config.h"

namespace gpualert {

// The two helpers that a user's commands need.
Check CheckOwnHelpers();

// Whether Slurm takes a reporting job, and keeps accounts of the jobs that it forgets.
Checks CheckReportingJob(const UserConfig& user);

// In place of a fault of the relay's, where there is none.
Check NoteSlurmsMail(const UserConfig& user);

}  // namespace gpualert
