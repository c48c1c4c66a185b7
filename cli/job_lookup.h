// What the commands need to know about the caller's jobs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/config/config.h"
#include "core/job/job_directory.h"
#include "core/report/report.h"

namespace gpualert {

// The site's settings; a fault in them is printed and passed over. It also starts CatchUp().
SiteConfig OpenSite(const std::string& config_path);

// The caller's latest attempt with this id or else this name; the latest of all if `job` is empty.
Result<AttemptEntry> FindJob(const LogPlaces& places, const std::string& job);

// For JobRecord::written_until. A job that Slurm has signalled goes on for a while after its end.
std::optional<double> LastWriteTime(const JobInfo& job);

// An attempt's records, to be shown. Where it has no log, as after `watch`, the job's own output
// files stand in.
Result<JobRecord> LoadAttempt(const AttemptEntry& attempt);

// The place of an attempt that holds its report; "" while there is none.
std::string FindReportDirectory(const std::vector<std::string>& directories);

inline constexpr size_t kMaxReportFileSize = 64 << 20;

// ENOENT while there is none.
Result<Report> LoadReport(const std::vector<std::string>& directories);

struct MailStatus {
  std::string state;  // a DeliveryStateName(), "unknown", or "" before there is a report
  std::string detail;

  std::string Describe() const;
};
MailStatus LookUpMail(uint32_t uid, const std::vector<std::string>& directories);

}  // namespace gpualert
