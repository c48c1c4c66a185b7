#include "core/job/job_directory.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/text.h"

namespace gpualert {
namespace {

constexpr size_t kMaxRecordSize = 4 << 20;

struct JobFile {
  int format = 0;
  JobInfo job;
};
GPUALERT_DEFINE_JSON(JobFile, format, job)

struct GpuFile {
  std::vector<GpuRecord> gpus;
};
GPUALERT_DEFINE_JSON(GpuFile, gpus)

struct PortFile {
  std::vector<PortRecord> ports;
};
GPUALERT_DEFINE_JSON(PortFile, ports)

std::string PortRecordsPath(const std::string& directory, const std::string& node) {
  return fmt::format("{}/ports/{}.json", directory, node);
}

template <typename T>
Result<T> LoadRecord(const std::string& path) {
  const Result<std::string> text = ReadFile(path, kMaxRecordSize);
  if (!text) return text.error();
  Result<T> record = ParseJson<T>(*text);
  if (!record) return Error{fmt::format("cannot read {}: {}", path, record.error().message)};
  return record;
}

// The records in `folder` of each place, by file name; a later place replaces an earlier one.
template <typename T>
std::map<std::string, T> LoadFolder(const std::string& folder, JobRecord* record) {
  std::map<std::string, T> items;
  for (const std::string& directory : record->directories) {
    for (const std::string& name : ListDirectory(directory + "/" + folder)) {
      Result<T> item = LoadRecord<T>(fmt::format("{}/{}/{}", directory, folder, name));
      if (item) {
        items[name] = std::move(*item);
      } else {
        record->problems.push_back(item.error().message);
      }
    }
  }
  return items;
}

bool BelongsToCaller(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && status.st_uid == geteuid();
}

void SortSteps(std::vector<StepRecord>* steps) {
  std::map<std::string, double> first_start;  // so that a step's nodes stay together
  for (const StepRecord& step : *steps) {
    double& start = first_start.try_emplace(step.step, step.start_time).first->second;
    start = std::min(start, step.start_time);
  }
  const auto order = [&](const StepRecord& step) {
    return std::tuple(first_start[step.step], std::string_view(step.step),
                      step.tasks.empty() ? 0 : step.tasks[0].rank);
  };
  std::sort(steps->begin(), steps->end(),
            [&](const StepRecord& a, const StepRecord& b) { return order(a) < order(b); });
}

// The time, the id and the restart, from "cluster-4812-20260301T140211-r0". Of two numbers the
// longer is the greater. AttemptKey::FromName() would take too long for tens of thousands.
using NameOrder = std::tuple<std::string_view, size_t, std::string_view, size_t, std::string_view>;

NameOrder OrderOfName(std::string_view name) {
  const auto pop = [&] {
    const std::string_view last = name.substr(name.rfind('-') + 1);
    name.remove_suffix(std::min(last.size() + 1, name.size()));
    return last;
  };
  const std::string_view restart = pop();
  const std::string_view time = pop();
  return {time, name.size(), name, restart.size(), restart};
}

void FindLogs(JobRecord* record) {
  for (const StepRecord& step : record->steps) {
    for (const LogRecord& log : step.logs) {
      LogSource source{BaseName(log.file), {}, step.step, step.node, log.rank};
      for (const std::string& directory : record->directories) {
        const std::string path = directory + "/logs/" + source.name;
        if (PathExists(path)) source.paths.push_back(path);
      }
      if (!source.paths.empty()) record->logs.push_back(std::move(source));
    }
  }
}

}  // namespace

std::vector<LogSource> OutputFileLogs(const JobInfo& job) {
  std::vector<LogSource> logs;
  for (const std::string& path : {job.stdout_path, job.stderr_path}) {
    if (!path.empty() && (logs.empty() || logs[0].paths[0] != path)) {
      logs.push_back({BaseName(path), {path}, "batch"});
    }
  }
  return logs;
}

Result<JobInfo> LoadJobFile(const std::vector<std::string>& directories) {
  Result<JobFile> file = Error{"the job has left no directory", ENOENT};
  for (const std::string& directory : directories) {
    file = LoadRecord<JobFile>(directory + "/job.json");
    if (!file) continue;
    if (file->format <= kJobDirectoryFormat) return file->job;
    return Error{fmt::format("{} has format {}, and this gpualert reads up to {}; upgrade it",
                             directory, file->format, kJobDirectoryFormat),
                 ENOTSUP};
  }
  return file.error();
}

std::vector<std::string> OwnDirectories(std::vector<std::string> directories) {
  std::erase_if(directories, [](const std::string& path) { return !BelongsToCaller(path); });
  return directories;
}

Status CreateJobDirectory(const std::string& directory, const JobInfo& job) {
  if (Status made = MakeDirectories(directory); !made) return made;
  if (!BelongsToCaller(directory)) return Error{directory + " belongs to another user"};
  for (const char* folder : {"/logs", "/steps"}) {
    if (Status made = MakeDirectories(directory + folder); !made) return made;
  }
  const std::string path = directory + "/job.json";
  if (PathExists(path)) return {};
  return WriteFileAtomically(path, DumpJson(JobFile{kJobDirectoryFormat, job}, 1) + "\n");
}

std::string StepRecordPath(const std::string& directory, const std::string& step,
                           const std::string& node) {
  return fmt::format("{}/steps/{}.{}.json", directory, step, node);
}

std::string GpuRecordsPath(const std::string& directory, const std::string& node) {
  return fmt::format("{}/gpus/{}.json", directory, node);
}

Status SaveStepRecord(const std::string& directory, const StepRecord& step) {
  const std::string part = step.part ? fmt::format("+{}", *step.part) : "";
  return WriteFileAtomically(StepRecordPath(directory, step.step, step.node + part),
                             DumpJson(step, 1) + "\n");
}

Status SaveGpuRecords(const std::string& directory, const std::string& node,
                      const std::vector<GpuRecord>& gpus) {
  if (Status made = MakeDirectories(directory + "/gpus"); !made) return made;
  return WriteFileAtomically(GpuRecordsPath(directory, node), DumpJson(GpuFile{gpus}, 1) + "\n");
}

Status SavePortRecords(const std::string& directory, const std::string& node,
                       const std::vector<PortRecord>& ports) {
  if (Status made = MakeDirectories(directory + "/ports"); !made) return made;
  return WriteFileAtomically(PortRecordsPath(directory, node), DumpJson(PortFile{ports}, 1) + "\n");
}

Status ClaimAlert(const std::string& directory, const std::string& name, const AlertRecord& alert) {
  if (Status made = MakeDirectories(directory + "/alerts"); !made) return made;
  return CreateFileExclusively(fmt::format("{}/alerts/{}.json", directory, name),
                               DumpJson(alert, 1) + "\n");
}

Result<StepRecord> LoadStepRecord(const std::string& directory, const std::string& step,
                                  const std::string& node) {
  return LoadRecord<StepRecord>(StepRecordPath(directory, step, node));
}

std::vector<GpuRecord> LoadGpuRecords(const std::string& directory, const std::string& node) {
  const Result<GpuFile> file = LoadRecord<GpuFile>(GpuRecordsPath(directory, node));
  return file ? file->gpus : std::vector<GpuRecord>();
}

std::vector<PortRecord> LoadPortRecords(const std::string& directory, const std::string& node) {
  const Result<PortFile> file = LoadRecord<PortFile>(PortRecordsPath(directory, node));
  return file ? file->ports : std::vector<PortRecord>();
}

Result<AlertRecord> LoadAlert(const std::string& directory, const std::string& name) {
  return LoadRecord<AlertRecord>(fmt::format("{}/alerts/{}.json", directory, name));
}

Result<JobRecord> LoadJobRecord(const std::vector<std::string>& directories, RecordOwner owner) {
  JobRecord record;
  std::copy_if(directories.begin(), directories.end(), std::back_inserter(record.directories),
               owner == RecordOwner::kCaller ? BelongsToCaller : PathExists);
  Result<JobInfo> job = LoadJobFile(record.directories);
  if (!job) return job.error();
  record.job = std::move(*job);
  for (auto& [name, step] : LoadFolder<StepRecord>("steps", &record)) {
    record.steps.push_back(std::move(step));
  }
  SortSteps(&record.steps);
  FindLogs(&record);
  for (auto& [name, file] : LoadFolder<GpuFile>("gpus", &record)) {
    record.gpus.insert(record.gpus.end(), file.gpus.begin(), file.gpus.end());
  }
  for (auto& [name, file] : LoadFolder<PortFile>("ports", &record)) {
    record.ports.insert(record.ports.end(), file.ports.begin(), file.ports.end());
  }
  for (auto& [name, alert] : LoadFolder<AlertRecord>("alerts", &record)) {
    record.alerts.push_back(std::move(alert));
  }
  std::sort(record.alerts.begin(), record.alerts.end(),
            [](const AlertRecord& a, const AlertRecord& b) { return a.time < b.time; });
  return record;
}

std::vector<std::string> ListAttemptNames(const LogPlaces& places) {
  std::vector<std::string> names;
  for (const std::string& place : places.InUse())
    std::ranges::move(ListDirectory(place), std::back_inserter(names));
  std::vector<std::pair<NameOrder, const std::string*>> order;
  order.reserve(names.size());
  for (const std::string& name : names) order.emplace_back(OrderOfName(name), &name);
  std::ranges::sort(order, [](const auto& a, const auto& b) { return b.first < a.first; });
  std::vector<std::string> sorted;
  for (const auto& [ignored, name] : order) {
    if (sorted.empty() || sorted.back() != *name) sorted.push_back(*name);
  }
  return sorted;
}

std::optional<AttemptEntry> LoadAttemptEntry(const LogPlaces& places, const std::string& name) {
  std::vector<std::string> directories = places.InUse();
  for (std::string& directory : directories) directory += "/" + name;
  std::erase_if(directories, [](const std::string& path) { return !PathExists(path); });
  Result<JobInfo> job = LoadJobFile(directories);
  if (job) return AttemptEntry{std::move(directories), std::move(*job)};
  const std::optional<AttemptKey> key = AttemptKey::FromName(name);
  // One that a logger has only begun, or began as its disk stalled, has no log and hides nothing.
  const auto has_logs = [](const std::string& path) {
    return !ListDirectory(path + "/logs").empty() || PathExists(path + "/report.json");
  };
  if (!key || (job.error().system_error == ENOENT && std::ranges::none_of(directories, has_logs)))
    return std::nullopt;
  return AttemptEntry{
      std::move(directories), {.key = *key, .start_time = key->submitted}, job.error().message};
}

std::vector<AttemptEntry> ListAttempts(const LogPlaces& places) {
  std::vector<AttemptEntry> attempts;
  for (const std::string& name : ListAttemptNames(places)) {
    if (std::optional<AttemptEntry> attempt = LoadAttemptEntry(places, name))
      attempts.push_back(std::move(*attempt));
  }
  std::ranges::reverse(attempts);
  return attempts;
}

Result<AttemptEntry> FindAttempt(const LogPlaces& places, std::string_view id) {
  // A name has Slurm's own number. Only job.json says which task of an array that is.
  const std::string in_name = id.empty() || Has(id, "_") ? "" : fmt::format("-{}-", id);
  for (const std::string& name : ListAttemptNames(places)) {
    if (!in_name.empty() && !Has(name, in_name)) continue;
    const std::optional<AttemptEntry> found = LoadAttemptEntry(places, name);
    if (!found || !(id.empty() || found->job.key.job_id == id || found->job.DisplayId() == id))
      continue;
    if (!found->damage.empty()) return Error{found->damage + "; its other files are as they were"};
    return *found;
  }
  const std::string& place = places.usual;
  if (id.empty()) {
    return Error{
        fmt::format("no job in {} yet; start one with 'gpualert sbatch' or 'srun --gpualert'",
                    place),
        ENOENT};
  }
  return Error{fmt::format("no job {} in {}; 'gpualert list' shows the jobs there",
                           PrintableLine(id), place),
               ENOENT};
}

}  // namespace gpualert
