#include "core/job/job_info.h"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <ctime>

#include "core/base/clock.h"
#include "core/base/json.h"
#include "core/base/text.h"

namespace gpualert {
namespace {

constexpr std::array<std::string_view, 10> kJobStateNames = {
    "UNKNOWN", "RUNNING",       "COMPLETED", "FAILED",    "CANCELLED",
    "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED", "REQUEUED"};

std::string FileNamePart(std::string_view text) {
  std::string part(text.substr(0, 64));
  for (char& c : part) c = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' ? c : '_';
  return part;
}

}  // namespace

std::string AttemptKey::Name() const {
  const auto seconds = static_cast<time_t>(submitted);
  tm utc{};
  char stamp[32] = "0";
  if (submitted != 0 && gmtime_r(&seconds, &utc) != nullptr) {
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%S", &utc);
  }
  return fmt::format("{}-{}-{}-r{}", FileNamePart(cluster), FileNamePart(job_id), stamp, restart);
}

std::optional<AttemptKey> AttemptKey::FromName(const std::string& name) {
  std::vector<std::string_view> parts = Split(name, '-');  // A cluster's name may have some too.
  if (parts.size() < 4 || !parts.back().starts_with('r')) return std::nullopt;
  const auto pop = [&] {
    std::string last(parts.back());
    parts.pop_back();
    return last;
  };
  AttemptKey key{.restart = static_cast<int>(ParseInteger(pop().substr(1)).value_or(0))};
  if (tm utc{}; strptime(pop().c_str(), "%Y%m%dT%H%M%S", &utc) != nullptr)
    key.submitted = timegm(&utc);
  key.job_id = pop();
  if (parts.back() == "run" && parts.size() > 1) key.job_id = pop() + "-" + key.job_id;
  key.cluster = Join({parts.begin(), parts.end()}, "-");
  return key.Name() == name ? std::optional(key) : std::nullopt;
}

std::string_view JobStateName(JobState state) {
  return kJobStateNames.at(static_cast<size_t>(state));
}

std::string JobInfo::DisplayId() const {
  return array_task ? fmt::format("{}_{}", array_id, *array_task) : key.job_id;
}

std::optional<double> JobInfo::Elapsed() const {
  if (!start_time || !end_time) return std::nullopt;
  return std::max(0.0, *end_time - *start_time);
}

JobInfo JobOfVariables(Variables variables) {
  const auto number = [&](const char* name) { return ParseInteger(variables[name]); };
  JobInfo job{{variables["SLURM_CLUSTER_NAME"], variables["SLURM_JOB_ID"], 0,
               static_cast<int>(number("SLURM_RESTART_COUNT").value_or(0))}};
  job.state = JobState::kRunning;
  job.start_time = WallTime();
  job.name = variables["SLURM_JOB_NAME"];
  job.partition = variables["SLURM_JOB_PARTITION"];
  job.node_list = variables["SLURM_JOB_NODELIST"];
  job.node_count = number("SLURM_JOB_NUM_NODES");
  if (const std::optional<int64_t> array = number("SLURM_ARRAY_JOB_ID")) {
    job.array_id = std::to_string(*array);
    job.array_task = number("SLURM_ARRAY_TASK_ID");
    job.array_size = number("SLURM_ARRAY_TASK_COUNT");
  }
  return job;
}

Variables VariablesOfJob(const JobInfo& job) {
  Variables variables = {{"SLURM_JOB_ID", job.key.job_id},
                         {"SLURM_JOBID", job.key.job_id},
                         {"SLURM_JOB_NAME", job.name},
                         {"SLURM_SUBMIT_DIR", job.work_dir},
                         {"USER", job.user}};
  if (job.array_task) {
    variables["SLURM_ARRAY_JOB_ID"] = job.array_id;
    variables["SLURM_ARRAY_TASK_ID"] = std::to_string(*job.array_task);
  }
  return variables;
}

GPUALERT_DEFINE_JSON(AttemptKey, cluster, job_id, submitted, restart)
GPUALERT_DEFINE_JSON_ENUM(JobState, kJobStateNames)
GPUALERT_DEFINE_JSON(JobInfo, key, under_slurm, name, user, uid, partition, mail_user, state,
                     exit_code, hold, held_by_admin, from_crontab, command, work_dir, stdout_path,
                     stderr_path, node_list, node_count, failed_node, start_time, end_time,
                     time_limit, memory_per_node, cpus, gpus, array_id, array_task, array_size,
                     het_id)

void to_json(Json& json, const Request& value) { json = EncodeRequest(value); }
void from_json(const Json& json, Request& value) { value = DecodeRequest(json.get<std::string>()); }

}  // namespace gpualert
