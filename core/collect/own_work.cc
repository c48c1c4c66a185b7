#include "core/collect/own_work.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace gpualert {
namespace {

// Rather than killed, as for want of memory. Only a step's first task has the terminal.
bool IsShellThatWasLeft(const StepRecord& step) {
  return step.interactive && step.RunsShell() && !step.tasks.empty() && !step.tasks[0].signal;
}

// salloc's shell is usually no step, and then only the name that salloc gives its job shows it.
bool IsShellJob(const JobRecord& record) {
  const JobInfo& job = record.job;
  if (!job.under_slurm || !job.stdout_path.empty() ||
      std::ranges::count(record.steps, kRunStep, &StepRecord::step) > 0)
    return false;
  return job.name == "interactive" || std::ranges::any_of(record.steps, [](const StepRecord& step) {
           return (step.step == "0" || step.step == "interactive") && IsShellThatWasLeft(step);
         });
}

}  // namespace

void ForgiveShell(JobRecord* record, std::vector<std::string>* notes) {
  JobInfo& job = record->job;
  if (job.state != JobState::kFailed || !IsShellJob(*record)) return;
  notes->push_back(fmt::format(
      "the shell was left with the status of its last command, {}, so Slurm calls this job FAILED",
      job.exit_code.value_or(1)));
  job.state = JobState::kCompleted;
  job.exit_code = 0;
}

JobRecord OwnWork(JobRecord record, bool flagged) {
  const bool is_batch = std::ranges::count(record.steps, "batch", &StepRecord::step) > 0;
  const bool all_were_seen =
      !flagged && record.job.state == JobState::kCompleted && IsShellJob(record);
  std::set<std::string> others;
  for (const StepRecord& step : record.steps) {
    if (all_were_seen || IsShellThatWasLeft(step) || (is_batch && step.joined))
      others.insert(step.step);
  }
  const auto is_others = [&](const auto& item) { return others.contains(item.step); };
  std::erase_if(record.steps, is_others);
  std::erase_if(record.logs, is_others);
  return record;
}

}  // namespace gpualert
