#include "core/slurm/printed_jobs.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/process.h"
#include "core/base/text.h"
#include "core/slurm/job_fields.h"

namespace gpualert {
namespace {

std::optional<double> PrintedTime(std::string_view text) {
  const int64_t time = ParseInteger(text).value_or(0);
  return time > 0 ? std::optional<double>(time) : std::nullopt;
}

// Words of the form KEY=VALUE. Free text, which may look like more of those, has the rest of its
// line; and where it spans lines, a key's first value stands.
Variables ShownFields(std::string_view record) {
  constexpr std::string_view kFreeText[] = {
      "JobName", "Command", "SubmitLine",   "WorkDir",       "StdOut", "StdErr",
      "StdIn",   "Comment", "AdminComment", "SystemComment", "Extra"};
  Variables fields;
  for (const std::string_view line : Split(record, '\n')) {
    for (const std::string_view word : Split(line, ' ')) {
      const size_t equals = word.find('=');
      if (equals == std::string_view::npos) continue;
      const std::string_view key = word.substr(0, equals);
      const bool is_free = std::ranges::count(kFreeText, key) > 0;
      const std::string_view value =
          (is_free ? line.substr(word.data() - line.data()) : word).substr(equals + 1);
      fields.emplace(key, value == "(null)" ? "" : value);
      if (is_free) break;
    }
  }
  return fields;
}

void SetTasks(const std::string& array_id, std::string_view tasks, SlurmJob* job) {
  job->info.array_id = array_id;
  job->info.array_task = ParseInteger(tasks);
  if (!job->info.array_task) job->pending_tasks = ParseTaskList(tasks);
}

void SetState(std::string_view name, std::string_view exit_code, SlurmJob* job) {
  JobInfo& info = job->info;
  info.state = ParseJobState(name);
  if (info.state == JobState::kUnknown && info.key.restart > 0) info.state = JobState::kRequeued;
  info.exit_code = ParseExitCode(exit_code, info.state);
  job->completing = name == "COMPLETING" || name == "STAGE_OUT";
  job->suspended = name == "SUSPENDED" || name == "STOPPED";
}

// While a job is completing, the commands print no other state. Its reason may tell.
JobState StateWhileCompleting(std::string_view reason, std::string_view preempt_time) {
  if (PrintedTime(preempt_time)) return JobState::kPreempted;
  if (reason == "TimeLimit" || reason == "DeadLine") return JobState::kTimeout;
  return reason == "NodeDown" ? JobState::kNodeFail : JobState::kUnknown;
}

// Of a job that waits, Slurm prints the times that it expects.
void SetTimes(std::string_view start, std::string_view end, SlurmJob* job) {
  JobInfo& info = job->info;
  if (!job->completing && (info.state == JobState::kUnknown || info.state == JobState::kRequeued))
    return;
  if (!info.node_list.empty() || job->completing) info.start_time = PrintedTime(start);
  (info.state == JobState::kRunning ? job->deadline : info.end_time) = PrintedTime(end);
  if (info.state == JobState::kNodeFail && info.node_count == 1) info.failed_node = info.node_list;
}

SlurmJob DescribeShownJob(Variables field, const std::string& cluster) {
  SlurmJob job{.account = field["Account"], .qos = field["QOS"], .dependency = field["Dependency"]};
  JobInfo& info = job.info;
  info.key = {cluster, field["JobId"], ParseInteger(field["SubmitTime"]).value_or(0),
              static_cast<int>(ParseInteger(field["Restarts"]).value_or(0))};
  info.name = field["JobName"];
  const std::string owner = ReplaceAll(field["UserId"], ")", "");  // "ann(1000)"
  info.user = owner.substr(0, owner.rfind('('));
  info.uid = ParseInteger(owner.substr(owner.rfind('(') + 1)).value_or(-1);
  info.partition = field["Partition"];
  info.mail_user = field["MailUser"];
  info.command = field["Command"];
  info.work_dir = field["WorkDir"];
  info.node_list = field["NodeList"];
  info.failed_node = field["FailedNode"];
  info.het_id = field["HetJobId"];
  info.time_limit = ParseSlurmTime(field["TimeLimit"]);
  SetTasks(field["ArrayJobId"], field["ArrayTaskId"], &job);
  // Before 23.02 there is only TRES.
  const std::string& tres = !field["AllocTRES"].empty() ? field["AllocTRES"]
                            : !field["ReqTRES"].empty() ? field["ReqTRES"]
                                                        : field["TRES"];
  ReadResources(tres, {field["TresPerJob"], field["TresPerNode"], field["TresPerTask"]}, &info);
  SetState(field["JobState"], field["ExitCode"], &job);
  if (job.completing) info.state = StateWhileCompleting(field["Reason"], field["PreemptTime"]);
  SetTimes(field["StartTime"], field["EndTime"], &job);
  job.suspend_time = PrintedTime(field["SuspendTime"]).value_or(0);
  if (field["BatchFlag"] != "0") {
    // Older releases expand only some of the patterns. A pending job has no host yet.
    field.emplace("BatchHost", "%N");
    info.stdout_path = ExpandOutputPath(field["StdOut"], info, field["BatchHost"]);
    info.stderr_path = field["StdErr"].empty()
                           ? info.stdout_path
                           : ExpandOutputPath(field["StdErr"], info, field["BatchHost"]);
  }
  return job;
}

std::vector<std::vector<std::string>> TableRows(std::string_view text, size_t least_fields) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string_view line : Split(text, '\n')) {
    const std::vector<std::string_view> fields = Split(line, kFieldSeparator);
    if (fields.size() >= least_fields) rows.emplace_back(fields.begin(), fields.end());
  }
  return rows;
}

}  // namespace

Result<std::string> AskSlurmCommand(const std::vector<std::string>& command) {
  constexpr size_t kMaxOutput = 256 << 20;  // scontrol prints 1.5 kB for each task of an array
  std::vector<std::string> line = {"env"};
  for (const auto& [name, value] : ReadProcessVariables(getpid())) {
    if (name.starts_with("SQUEUE_") || name.starts_with("SACCT_") || name.starts_with("SCANCEL_") ||
        name == "SCONTROL_JSON" || name == "SLURM_JSON") {
      line.insert(line.end(), {"-u", name});
    }
  }
  line.insert(line.end(), {"SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0"});
  line.insert(line.end(), command.begin(), command.end());
  Result<CommandResult> run = RunCommand(line, "", 60, kMaxOutput);
  if (!run)
    return Error{ReplaceAll(run.error().message, "env did", command[0] + " did"),
                 run.error().system_error};
  if (run->exit_code == 0) return std::move(run->output);
  const std::string_view said = Trim(run->errors.empty() ? run->output : run->errors);
  return Error{run->exit_code == 127 ? "there is no " + command[0] + " on PATH"
                                     : Shorten(PrintableLine(said), 300)};
}

std::vector<SlurmJob> ParseShownJobs(std::string_view text, const std::string& cluster) {
  std::vector<SlurmJob> jobs;
  while (text.starts_with("JobId=")) {
    const size_t end = std::min(Find(text, "\n\nJobId="), text.size());
    jobs.push_back(DescribeShownJob(ShownFields(text.substr(0, end)), cluster));
    text.remove_prefix(std::min(end + 2, text.size()));
  }
  return jobs;
}

std::vector<SlurmJob> ParseAccountedJobs(std::string_view text) {
  enum {
    kRawId,
    kId,
    kCluster,
    kUid,
    kUser,
    kPartition,
    kState,
    kExitCode,
    kSubmit,
    kStart,
    kEnd,
    kLimit,
    kNodes,
    kTres,
    kName,
    kWorkDir,
    kStdout,
    kStderr
  };
  std::vector<SlurmJob> jobs;
  for (std::vector<std::string>& field : TableRows(text, kWorkDir + 1)) {
    field.resize(kStderr + 1);
    SlurmJob& job = jobs.emplace_back(SlurmJob{.is_accounted = true});
    JobInfo& info = job.info;
    info.key = {field[kCluster], field[kRawId], ParseInteger(field[kSubmit]).value_or(0)};
    info.name = field[kName];
    info.user = field[kUser];
    info.uid = ParseInteger(field[kUid]).value_or(-1);
    info.partition = field[kPartition];
    info.work_dir = field[kWorkDir];
    if (field[kNodes] != "None assigned") info.node_list = field[kNodes];
    info.time_limit = ParseSlurmTime(field[kLimit]);
    // "4800_12", or "4800_[13-20%4]"
    const std::string id = ReplaceAll(ReplaceAll(field[kId], "[", ""), "]", "");
    if (const size_t mark = id.find('_'); mark != std::string::npos)
      SetTasks(id.substr(0, mark), id.substr(mark + 1), &job);
    ReadResources(field[kTres], {}, &info);
    SetState(field[kState], field[kExitCode], &job);
    SetTimes(field[kStart], field[kEnd], &job);
    if (!field[kStdout].empty()) {
      info.stdout_path = ExpandOutputPath(field[kStdout], info, info.node_list);
      info.stderr_path = field[kStderr].empty()
                             ? info.stdout_path
                             : ExpandOutputPath(field[kStderr], info, info.node_list);
    }
  }
  return jobs;
}

std::vector<SlurmJob> ParseQueuedJobs(std::string_view text) {
  enum { kId, kArrayId, kTasks, kState, kStart, kDependency, kName };
  std::vector<SlurmJob> jobs;
  for (const std::vector<std::string>& field : TableRows(text, kName + 1)) {
    SlurmJob& job = jobs.emplace_back();
    job.info.key.job_id = field[kId];
    job.info.name = field[kName];
    if (field[kTasks] != "N/A") SetTasks(field[kArrayId], field[kTasks], &job);
    if (field[kDependency] != "(null)") job.dependency = field[kDependency];
    SetState(field[kState], "", &job);
    if (job.info.state == JobState::kRunning) job.info.start_time = PrintedTime(field[kStart]);
  }
  return jobs;
}

}  // namespace gpualert
