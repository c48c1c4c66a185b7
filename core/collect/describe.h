// What is to be said about an attempt that has ended, before anything is attached or drawn. It
// needs none of the large libraries (link core_describe), so it is cheap to ask whether a job went
// well. It reads the job's files with the caller's rights, so call it only as the job's user.
#pragma once

#include <string>
#include <vector>

#include "core/base/user.h"
#include "core/config/config.h"
#include "core/job/job_directory.h"
#include "core/job/retention.h"
#include "core/redact/redactor.h"
#include "core/report/report.h"

namespace gpualert {

struct EndedAttempt {
  JobRecord record;  // with the final JobInfo; it may have no directory, step or log
  Request request;   // the allocation's; the steps' own are added to it
  std::vector<std::string> notes;
  bool is_for_digest = false;  // so that nothing need be attached
};

struct Description {
  Submission submission;            // without parts, and not redacted yet
  Redactor redactor;                // with the site's patterns and the user's
  std::vector<std::string> copies;  // the job's output files that only repeat a log
  std::vector<LogSource> logs;      // the record's, and the job's own
};

// A batch job that has no log of gpualert's is read from its own output files, which then take that
// log's place in `ending`.
Description Describe(const SiteConfig& site, const UserConfig& user, EndedAttempt* ending);

// Whether `logs.keep` says that a job with this report leaves nothing behind.
bool IsForgotten(const SiteConfig& site, const Submission& submission);

// Applies the site's limits on age and size to the account's job directories, except `current`.
void PruneLogs(const SiteConfig& site, const Account& account, const AttemptKey& current,
               const RunningCheck& may_be_running);

// A report from Slurm's record alone, for when the job's files cannot be read, which `why` says.
// It touches no file of the user's.
Submission CollectMetadata(const SiteConfig& site, const JobInfo& job, const Request& request,
                           const std::string& why);

}  // namespace gpualert
