// How a job that has no report yet is getting on.
#pragma once

#include <optional>
#include <vector>

#include "core/config/config.h"
#include "core/job/job_directory.h"
#include "core/report/report.h"
#include "core/rules/rule_set.h"
#include "core/slurm/controller.h"

namespace gpualert {

class RunningJobs {
 public:
  explicit RunningJobs(const SiteConfig& site) : site_(site) {}

  // Its progress, alerts and GPUs, from what it has written so far. A job that is still pending has
  // no start time. Nothing if it is known to be over. It reads logs for about `seconds`.
  std::optional<Report> Describe(const AttemptEntry& attempt, double seconds);

 private:
  bool IsQueued(JobInfo* job);

  const SiteConfig& site_;
  std::optional<RuleSet> rules_;
  std::optional<Result<std::vector<SlurmJob>>> queue_;  // asked for once
};

}  // namespace gpualert
