#include "core/slurm/job_fields.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/base/units.h"

namespace gpualert {
namespace {

int CountGpus(std::string_view gres) {
  int64_t count = 0;
  for (std::string_view item : Split(gres, ',')) {
    if (item.starts_with("gres")) item.remove_prefix(std::min<size_t>(5, item.size()));
    item = item.substr(0, item.find('('));
    if (item.substr(0, item.find_first_of(":=")) != "gpu") continue;
    count += ParseInteger(item.substr(item.find_last_of(":=") + 1)).value_or(1);
  }
  return static_cast<int>(count);
}

}  // namespace

void ReadResources(const std::string& tres, const std::vector<std::string>& gres, JobInfo* job) {
  std::map<std::string_view, std::string> amounts;
  for (const std::string_view item : Split(tres, ',')) {
    amounts[item.substr(0, item.find('='))] = item.substr(item.find('=') + 1);
  }
  job->node_count = ParseInteger(amounts["node"]);
  job->cpus = ParseInteger(amounts["cpu"]);
  const std::optional<uint64_t> memory = ParseSize(amounts["mem"] + "iB");
  if (memory.value_or(0) > 0 && job->node_count > 0)
    job->memory_per_node = *memory / *job->node_count;
  job->gpus = ParseInteger(amounts["gres/gpu"]).value_or(0);
  for (const std::string& list : gres) {
    if (job->gpus == 0) job->gpus = CountGpus(list);
  }
}

std::string ExpandOutputPath(std::string pattern, const JobInfo& job,
                             const std::string& batch_host) {
  if (pattern.empty()) pattern = job.array_task ? "slurm-%A_%a.out" : "slurm-%j.out";
  const std::map<char, std::string> numbers = {
      {'j', job.key.job_id},
      {'J', job.key.job_id},
      {'n', "0"},
      {'t', "0"},
      {'A', job.array_id.empty() ? job.key.job_id : job.array_id},
      {'a', std::to_string(job.array_task.value_or(4294967294))},
      {'b', std::to_string(job.array_task.value_or(4294967294) % 10)}};
  const std::map<char, std::string> words = {
      {'%', "%"}, {'N', batch_host}, {'s', "batch"}, {'u', job.user}, {'x', job.name}};
  std::string path = pattern.starts_with('/') ? "" : job.work_dir + "/";
  if (pattern.find('\\') != std::string::npos) return path + ReplaceAll(pattern, "\\", "");
  for (size_t i = 0; i < pattern.size(); ++i) {
    const size_t end = pattern[i] == '%' ? pattern.find_first_not_of("0123456789", i + 1) : i;
    const char letter = end > i && end < pattern.size() ? pattern[end] : '\0';
    if (const auto number = numbers.find(letter); number != numbers.end()) {
      const auto width = static_cast<size_t>(
          std::min<int64_t>(ParseInteger(pattern.substr(i + 1, end - i - 1)).value_or(0), 10));
      path.append(width - std::min(width, number->second.size()), '0').append(number->second);
    } else if (const auto word = words.find(letter); word != words.end()) {
      path += word->second;
    } else {
      path += pattern[i];
      continue;
    }
    i = end;
  }
  return path;
}

std::vector<int64_t> ParseTaskList(std::string_view list) {
  constexpr size_t kMaxTasks = 1'000'000;
  std::vector<int64_t> tasks;
  for (const std::string_view item : Split(list.substr(0, list.find('%')), ',')) {
    const std::vector<std::string_view> stepped = Split(item, ':');
    const std::vector<std::string_view> ends = Split(stepped[0], '-');
    const int64_t step = std::clamp<int64_t>(
        stepped.size() > 1 ? ParseInteger(stepped[1]).value_or(1) : 1, 1, INT32_MAX);
    const int64_t last = std::min<int64_t>(ParseInteger(ends.back()).value_or(-1), UINT32_MAX);
    for (int64_t task = ParseInteger(ends[0]).value_or(last + 1);
         task <= last && tasks.size() < kMaxTasks; task += step) {
      tasks.push_back(task);
    }
  }
  return tasks;
}

std::optional<double> ParseSlurmTime(std::string_view text) {
  const size_t days_end = text.find('-') + 1;
  double seconds = 0;
  for (const std::string_view part : Split(text.substr(days_end), ':')) {
    const std::optional<int64_t> number = ParseInteger(part);
    if (!number) return std::nullopt;
    seconds = seconds * 60 + static_cast<double>(*number);
  }
  if (days_end == 0) return seconds;
  return seconds +
         86400 * static_cast<double>(ParseInteger(text.substr(0, days_end - 1)).value_or(0));
}

JobState ParseJobState(std::string_view name) {
  name = name.substr(0, name.find(' '));  // "CANCELLED by 1000"
  for (int i = 0; i <= static_cast<int>(JobState::kRequeued); ++i) {
    if (name == JobStateName(static_cast<JobState>(i))) return static_cast<JobState>(i);
  }
  if (name == "DEADLINE") return JobState::kTimeout;
  if (name == "BOOT_FAIL") return JobState::kNodeFail;
  if (name.starts_with("REQUEUE") || name == "SPECIAL_EXIT") return JobState::kRequeued;
  return name == "PENDING" || name == "RESV_DEL_HOLD" ? JobState::kUnknown : JobState::kRunning;
}

std::optional<int> ParseExitCode(std::string_view text, JobState state) {
  if (state == JobState::kOutOfMemory) return 137;
  const std::vector<std::string_view> parts = Split(text, ':');
  if ((state != JobState::kCompleted && state != JobState::kFailed) || parts.size() != 2)
    return std::nullopt;
  const int64_t signal = ParseInteger(parts[1]).value_or(0) & 127;
  return signal != 0 ? 128 + signal : ParseInteger(parts[0]).value_or(0) & 255;
}

bool ListsExitCode(const std::string& list, int code) {
  for (const std::string_view item : Split(list, ',')) {
    const std::vector<std::string_view> ends = Split(item, '-');
    if (!ends.empty() && ParseInteger(Trim(ends.front())).value_or(256) <= code &&
        code <= ParseInteger(Trim(ends.back())).value_or(-1)) {
      return true;
    }
  }
  return false;
}

}  // namespace gpualert
