#include "core/slurm/accounting.h"

#include <fmt/core.h>

#include <set>

#include "core/base/text.h"
#include "core/slurm/printed_jobs.h"

namespace gpualert {

Result<std::vector<SlurmJob>> LoadAccountedJobs(const std::string& id) {
  if (ParseInteger(id).value_or(0) <= 0) return UnknownJob(id);
  const auto ask = [&](const char* more_fields) {
    return AskSlurmCommand({"sacct", "--allocations", "--noheader", "--parsable2",
                            fmt::format("--delimiter={}", kFieldSeparator), "--jobs=" + id,
                            fmt::format("--format={}{}", kAccountedFields, more_fields)});
  };
  Result<std::string> table = ask(",StdOut,StdErr");
  if (!table && Has(table.error().message, "Invalid field")) table = ask("");
  if (!table) return table.error();
  return ParseAccountedJobs(*table);
}

Result<std::vector<SlurmJob>> LoadAllRecords(const std::string& id) {
  Result<std::vector<SlurmJob>> known = LoadArray(id);
  if (known && !known->empty() && known->front().info.array_id != id) return known;
  // The accounts lag behind, so they never stand in for a controller that does not answer.
  if (!known && known.error().system_error != ENOENT) return known;
  std::vector<SlurmJob> jobs = known ? std::move(*known) : std::vector<SlurmJob>();
  std::set<std::string> ids;
  for (const SlurmJob& job : jobs) ids.insert(job.info.key.job_id);
  if (Result<std::vector<SlurmJob>> accounted = LoadAccountedJobs(id)) {
    for (SlurmJob& job : *accounted) {
      if (!job.info.end_time) job.info.state = JobState::kUnknown;  // It has ended all the same.
      if (!ids.contains(job.info.key.job_id)) jobs.push_back(std::move(job));
    }
  }
  if (jobs.empty()) return UnknownJob(id);
  return jobs;
}

}  // namespace gpualert
