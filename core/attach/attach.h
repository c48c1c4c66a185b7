// Chooses what a report carries: logs first, then artifacts, within the mail's size.
// It reads the job's files with the caller's rights, so call it only as the job's user.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/job/job_directory.h"
#include "core/redact/redactor.h"
#include "core/report/report.h"

namespace gpualert {

struct AttachRequest {
  std::string work_dir;              // empty: no scan
  std::optional<double> start_time;  // missing: only what `globs` name
  std::optional<double> end_time;    // if set, what is newer is another job's
  std::vector<std::string> globs;    // the user's, relative to work_dir or absolute
  std::vector<LogSource> logs;       // the most important first
  std::vector<std::string> ignored;  // files and directories to pass over: the log directory
  std::vector<std::string> copies;   // the job's own output files, listed as already in `logs`
  ContentLevel content = ContentLevel::kArtifacts;
  uint64_t max_size = 10'000'000;  // mail.max_size
};

// Adds the parts to the submission, redacted, and to its report: every file with what became of
// it, the newest checkpoint, notes and the count of redactions. Call RedactReport after. It takes a
// few seconds at most, and never blocks on a FIFO or a device.
void Attach(const AttachRequest& request, const Redactor& redactor, Submission* submission);

}  // namespace gpualert
