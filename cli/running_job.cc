#include "cli/running_job.h"

#include <algorithm>
#include <csignal>

#include "cli/job_lookup.h"
#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/diagnosis/job_reader.h"

namespace gpualert {

// Where Slurm does not say, a job that has begun is taken to run.
bool RunningJobs::IsQueued(JobInfo* job) {
  if (!job->under_slurm) {
    const auto pid = static_cast<pid_t>(
        ParseInteger(job->key.job_id.substr(job->key.job_id.find('-') + 1)).value_or(0));
    return job->node_list != HostName() || (pid > 0 && kill(pid, 0) == 0);
  }
  if (!queue_) queue_ = LoadOwnJobs();
  if (!*queue_) return true;
  bool is_queued = false;
  for (const SlurmJob& other : **queue_) {
    if (other.info.key.job_id != job->key.job_id &&
        (job->array_task || other.info.array_id != job->key.job_id))
      continue;
    is_queued = true;
    if (!job->start_time) job->start_time = other.info.start_time;
  }
  return is_queued;
}

std::optional<Report> RunningJobs::Describe(const AttemptEntry& attempt, double seconds) {
  Result<JobRecord> record = LoadAttempt(attempt);
  if (!record || !IsQueued(&record->job)) return std::nullopt;
  record->job.state = record->job.start_time ? JobState::kRunning : JobState::kUnknown;
  Report report{.time = WallTime(),
                .job = record->job,
                .gpus = record->gpus,
                .ports = record->ports,
                .alerts = record->alerts};
  report.event = "running";
  if (!record->job.start_time) return report;
  if (!rules_) rules_.emplace(RuleDirectories(site_, LoadUserConfig(CurrentAccount(), site_)));
  report.progress =
      ReadJob(*rules_, *record,
              FindJobFiles(*record, seconds < 1 ? Search::kClaimsOnly : Search::kTraining), seconds)
          .progress;
  return report;
}

}  // namespace gpualert
