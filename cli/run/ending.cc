#include "cli/run/ending.h"

#include <algorithm>

#include "core/base/clock.h"

namespace gpualert {
namespace {

void TakeTasksEndings(const std::vector<StepRecord>& steps, JobInfo* job) {
  bool is_seen = !steps.empty();
  std::optional<int> failure;
  for (const StepRecord& step : steps) {
    for (const TaskRecord& task : step.tasks) {
      is_seen = is_seen && task.exit_code;
      if (!failure && task.exit_code.value_or(0) != 0) failure = task.exit_code;
      job->end_time = std::max(job->end_time, task.end_time);
    }
  }
  // `run` itself knows better whether it was interrupted.
  if (job->state != JobState::kRunning && job->state != JobState::kCompleted) return;
  if (!failure && !is_seen && job->state == JobState::kCompleted) return;
  job->exit_code = failure || !is_seen ? failure : 0;
  job->state = failure ? JobState::kFailed : is_seen ? JobState::kCompleted : JobState::kUnknown;
}

void TakeSlurmsEnding(const SlurmJob& record, JobInfo* job) {
  const JobInfo& whole = record.info;
  const bool is_requeued = whole.key.restart > job->key.restart;
  const bool is_unseen = job->state == JobState::kUnknown;
  if (!is_requeued && (!whole.end_time || (!is_unseen && job->end_time < *whole.end_time - 1)))
    return;
  if (!is_requeued && !is_unseen &&
      (whole.state == JobState::kCompleted || whole.state == JobState::kFailed))
    return;
  // Of a job that is still leaving its nodes, Slurm's commands show a time limit or a preemption,
  // and any other end while its command runs is a cancel.
  job->state = is_requeued                                              ? JobState::kRequeued
               : whole.state == JobState::kUnknown && record.completing ? JobState::kCancelled
                                                                        : whole.state;
  if (job->state == JobState::kCompleted)
    job->state = JobState::kUnknown;  // The script went on without it.
  job->exit_code = job->state == JobState::kUnknown ? std::nullopt : whole.exit_code;
  job->failed_node = whole.failed_node;
  job->end_time = std::max(job->end_time, whole.end_time);
}

}  // namespace

JobInfo WithJobsLimits(JobInfo job, const SlurmJob& record) {
  const JobInfo& whole = record.info;
  if (!job.time_limit) job.time_limit = whole.time_limit;
  job.memory_per_node = whole.memory_per_node;
  job.cpus = whole.cpus;
  job.gpus = whole.gpus;
  job.mail_user = whole.mail_user;
  return job;
}

EndedAttempt EndOfRun(const LogPlaces& places, JobInfo job, const Request& request,
                      const SlurmJob* record) {
  EndedAttempt ending{.request = request};
  if (Result<JobRecord> loaded = LoadJobRecord(places.Of(job.key))) {
    ending.record = std::move(*loaded);
  } else {
    ending.notes.push_back(loaded.error().message);
  }
  TakeTasksEndings(ending.record.steps, &job);
  if (record != nullptr) {
    job = WithJobsLimits(std::move(job), *record);
    TakeSlurmsEnding(*record, &job);
  }
  if (job.state == JobState::kUnknown)
    ending.notes.emplace_back("gpualert run was killed, so the command's end was not seen");
  if (!job.end_time) job.end_time = WallTime();
  ending.record.job = std::move(job);
  return ending;
}

}  // namespace gpualert
