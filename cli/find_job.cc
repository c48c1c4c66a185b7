#include "cli/find_job.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cli/job_lookup.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/slurm/accounting.h"

namespace gpualert {
namespace {

// "slurm-4812.out", "train.o4812", and submitit's "4812_0_log.err". Not a task of array 4812, nor
// task 4812 of another; and a short id only where it stands apart, as in Slurm's own names.
std::vector<std::string> OutputFilesIn(const std::string& directory, const std::string& id) {
  const std::string before =
      id.size() < 4 ? R"(^(?:slurm.*[-_.]|job[-_.]?|.*\D[-.])?)" : R"((?:^|[^\d_]|\D_))";
  const RE2 named(
      fmt::format(
          R"({0}{1}(?:_\d+_log|[-.]\D.*|_\D.*)?\.(?:out|err|log|txt|stdout|stderr|o|e)$|\.[oe]{1}$)",
          before, RE2::QuoteMeta(id)),
      RE2::Latin1);
  static const RE2 of_a_task(R"(\d_\d+\.\w+$)");
  std::vector<std::string> paths;
  for (const std::string& name : ListDirectory(directory)) {
    const std::string path = directory == "." ? name : directory + "/" + name;
    if (RE2::PartialMatch(name, named) && (Has(id, "_") || !RE2::PartialMatch(name, of_a_task)) &&
        OpenRegularFile(path))
      paths.push_back(path);
  }
  return paths;
}

// In the directory itself, or else in a folder of logs right below it.
std::vector<std::string> OutputFilesNear(const std::string& directory, const std::string& id) {
  static const RE2 for_logs("(?i)log|out|err|slurm|job|submitit");
  std::vector<std::string> paths = OutputFilesIn(directory, id);
  if (!paths.empty()) return paths;
  for (const std::string& name : ListDirectory(directory)) {
    if (RE2::PartialMatch(name, for_logs))
      AddNew(OutputFilesIn(directory == "." ? name : directory + "/" + name, id), &paths);
  }
  return paths;
}

Result<JobInfo> ChooseRecord(const std::string& id, std::vector<std::string>* notes) {
  if (!HasSlurm()) return Error{"there is no Slurm here"};
  Result<std::vector<SlurmJob>> records = LoadAllRecords(id.substr(0, id.find_first_of("_+")));
  if (!records) return records.error();
  std::erase_if(*records, [&](const SlurmJob& job) {
    return job.info.key.job_id != id && job.info.DisplayId() != id && job.info.array_id != id;
  });
  if (records->empty()) return UnknownJob(id);
  const JobInfo& job =
      std::ranges::min_element(*records, {}, [](const SlurmJob& one) {
        return std::tuple(!one.info.start_time,
                          !one.HasEnded() || one.info.state == JobState::kCompleted,
                          one.info.array_task);
      })->info;
  // Ids start anew with a cluster's state, so a file here may be an older job's of that id.
  if (job.uid != geteuid() && geteuid() != 0)
    return Error{fmt::format("job {} is {}'s", id, job.user)};
  if (records->size() > 1)
    notes->push_back(fmt::format("job {} is an array; this is its task {}", id, job.DisplayId()));
  return job;
}

}  // namespace

Result<JobRecord> FindForeignJob(const std::string& id, std::vector<std::string>* notes) {
  const Result<JobInfo> known = ChooseRecord(id, notes);
  JobRecord record{.job = known ? *known : JobInfo{{"", id}}};
  const JobInfo& job = record.job;
  if (known && !job.start_time && !job.end_time)
    return Error{fmt::format("job {} has not started", id)};
  record.written_until = LastWriteTime(job);
  record.logs = OutputFileLogs(job);
  std::erase_if(record.logs, [](const LogSource& log) { return !OpenRegularFile(log.paths[0]); });
  if (!record.logs.empty()) return record;

  std::vector<std::string> paths = job.work_dir.empty()
                                       ? std::vector<std::string>()
                                       : OutputFilesNear(job.work_dir, job.DisplayId());
  if (paths.empty()) paths = OutputFilesNear(".", job.DisplayId());
  for (const std::string& path : paths) record.logs.push_back({BaseName(path), {path}, "batch"});
  if (!known && paths.empty()) {
    return Error{fmt::format("{}; and no output file here has that id in its name",
                             Split(known.error().message, ';')[0])};
  }
  if (paths.empty())
    notes->push_back(
        fmt::format("no output of job {} was found, so this is from Slurm's record alone", id));
  if (!paths.empty() && !known)
    notes->push_back(fmt::format("{}, so this is from {} alone",
                                 Split(known.error().message, ';')[0], Join(paths, " and ")));
  return record;
}

}  // namespace gpualert
