// Turns an attempt that has ended into its report. It reads the job's files with the caller's
// rights, so call it only as the job's user.
#pragma once

#include "core/collect/describe.h"
#include "core/job/receipt.h"
#include "core/report/report.h"

namespace gpualert {

// Describes, attaches and redacts; compares the job with the user's history, and adds it there. For
// a failure it calls the controller, so link one of the two implementations of core/slurm.
Submission Collect(const SiteConfig& site, const UserConfig& user, const Account& account,
                   EndedAttempt attempt);

// Writes the report and `receipt` into the job directory, or into the spare place if that fails,
// and gives the submission its token: the same one, if an earlier try left a receipt.
void KeepReport(const SiteConfig& site, const Account& account, Receipt receipt,
                Submission* submission);

}  // namespace gpualert
