// What follows from the answers of either implementation.
#include "core/slurm/controller.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"

namespace gpualert {

Error UnknownJob(const std::string& id) {
  return {fmt::format("Slurm knows no job {}; it forgets a job some minutes after its end",
                      PrintableLine(id)),
          ENOENT};
}

Result<SlurmJob> LoadJob(const std::string& id) {
  // The id of an array, or of a heterogeneous job's leader, brings all of its records.
  const Result<std::vector<SlurmJob>> jobs = LoadArray(id.substr(0, id.find('_')));
  if (!jobs) return jobs.error();
  for (const SlurmJob& job : *jobs) {
    if (job.info.key.job_id == id || job.info.DisplayId() == id) return job;
  }
  return UnknownJob(id);
}

std::optional<bool> ArrayIsActive(const std::string& cluster, const std::string& array_id) {
  if (!HasSlurm() || ReadSlurmSettings().cluster != cluster) return std::nullopt;
  const Result<std::vector<SlurmJob>> tasks = LoadArray(array_id);
  if (AreOthersJobsHidden() && (!tasks || tasks->empty())) return std::nullopt;
  if (!tasks) return tasks.error().system_error == ENOENT ? std::optional(false) : std::nullopt;
  return std::ranges::any_of(*tasks, [](const SlurmJob& task) { return !task.HasEnded(); });
}

bool MayBeRunning(const JobInfo& job) {
  if (!HasSlurm() || ReadSlurmSettings().cluster != job.key.cluster) return true;
  const Result<SlurmJob> record = LoadJob(job.key.job_id);
  return record ? !record->HasEnded() : record.error().system_error != ENOENT;
}

}  // namespace gpualert
