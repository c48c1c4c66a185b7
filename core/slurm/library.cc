// controller.h through libslurm.
#include <fmt/core.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>

#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/base/user.h"
#include "core/slurm/controller.h"
#include "core/slurm/job_fields.h"
#include "core/slurm/releases.h"

extern "C" slurm_conf_t slurm_conf;  // filled by slurm_init()
// libslurm exports these for its plugins, but no public header promises them.
extern "C" __attribute__((weak)) char* slurm_get_extra_conf_path(const char* name);
extern "C" __attribute__((weak)) void slurm_xfree_ptr(void* memory);

namespace gpualert {
namespace {

void InitSlurm() {
  static const bool done = (slurm_init(nullptr), true);
  static_cast<void>(done);
}

std::string TextOf(const char* text) { return text == nullptr ? "" : text; }

// Where Slurm looks for one of its other files. On a configless login node each program has fetched
// its own copy, which only libslurm can find.
std::string ConfFilePath(const std::string& name) {
  if (slurm_get_extra_conf_path == nullptr || slurm_xfree_ptr == nullptr) {
    return DirName(TextOf(slurm_conf.slurm_conf)) + "/" + name;
  }
  const std::unique_ptr<char, void (*)(void*)> path(slurm_get_extra_conf_path(name.c_str()),
                                                    slurm_xfree_ptr);
  return TextOf(path.get());
}

JobState StateOf(const slurm_job_info_t& job) {
  switch (job.job_state & JOB_STATE_BASE) {
    case JOB_PENDING:
      return job.restart_cnt > 0 ? JobState::kRequeued : JobState::kUnknown;
    case JOB_RUNNING:
    case JOB_SUSPENDED:
      return JobState::kRunning;
    case JOB_COMPLETE:
      return JobState::kCompleted;
    case JOB_CANCELLED:
      return JobState::kCancelled;
    case JOB_TIMEOUT:
    case JOB_DEADLINE:
      return JobState::kTimeout;
    case JOB_NODE_FAIL:
    case JOB_BOOT_FAIL:
      return JobState::kNodeFail;
    case JOB_PREEMPTED:
      return JobState::kPreempted;
    case JOB_OOM:
      return JobState::kOutOfMemory;
    default:
      return JobState::kFailed;
  }
}

// Slurm's exit code means nothing for the other endings: a time-out has 0, and later 15.
std::optional<int> ExitCodeOf(const slurm_job_info_t& job, JobState state) {
  if (state == JobState::kOutOfMemory) return 137;
  if ((state != JobState::kCompleted && state != JobState::kFailed) || job.exit_code > 0xffff) {
    return std::nullopt;
  }
  return ShellExitCode(static_cast<int>(job.exit_code));
}

// Slurm requeues a run of an scrontab entry, and a job with one of the site's RequeueExit codes,
// once its last epilog has ended. The report is made just then, so the record can be from either
// side of that, and both must give the same answer.
void DescribeRequeue(const slurm_job_info_t& job, JobInfo* info) {
  const bool requeued = info->state == JobState::kRequeued;
  if (requeued && job.priority == 0) {
    info->hold = job.state_desc != nullptr ? job.state_desc : "held";
    info->held_by_admin = job.state_reason == WAIT_HELD;
  }
  const std::optional<int> code = requeued ? ExitCodeOf(job, JobState::kFailed) : info->exit_code;
  info->from_crontab = (job.bitflags & CRON_JOB) != 0;
  if (!code || job.batch_flag == 0 || Has(info->hold, "fail")) return;  // "launch failed ..."
  const auto listed = [&](const char* codes) {
    return job.requeue != 0 && ListsExitCode(TextOf(codes), static_cast<int>(job.exit_code >> 8));
  };
  if (listed(slurm_conf.requeue_exit) || listed(slurm_conf.requeue_exit_hold)) {
    if (!listed(slurm_conf.requeue_exit)) info->hold = "its exit code is in RequeueExitHold";
    info->state = JobState::kRequeued;
    info->exit_code = code;
  } else if (info->from_crontab && requeued && info->hold.empty()) {
    info->state = code == 0 ? JobState::kCompleted : JobState::kFailed;
    info->exit_code = code;
  }
}

void DescribeTimes(const slurm_job_info_t& job, SlurmJob* result) {
  JobInfo& info = result->info;
  const bool pending = (job.job_state & JOB_STATE_BASE) == JOB_PENDING;
  // A job that is cancelled while pending gets that moment as its start, but no batch host.
  if (!pending && job.start_time > 0 && job.batch_host != nullptr) info.start_time = job.start_time;
  if (job.time_limit < NO_VAL) info.time_limit = job.time_limit * 60.0;
  if (info.state == JobState::kRunning) {
    if (info.time_limit) result->deadline = job.end_time;
  } else if (!pending && job.end_time > 0) {
    info.end_time = job.end_time;
  }
  result->completing = (job.job_state & JOB_COMPLETING) != 0;
  result->suspended = (job.job_state & JOB_STATE_BASE) == JOB_SUSPENDED;
  result->suspend_time = static_cast<double>(job.suspend_time);
}

SlurmJob DescribeRecord(const slurm_job_info_t& job) {
  SlurmJob result;
  JobInfo& info = result.info;
  info.key = {TextOf(slurm_conf.cluster_name), std::to_string(job.job_id), job.submit_time,
              job.restart_cnt};
  info.name = TextOf(job.name);
  info.uid = job.user_id;
  if (const Result<Account> owner = FindAccount(job.user_id)) info.user = owner->name;
  info.partition = TextOf(job.partition);
  info.mail_user = TextOf(job.mail_user);
  info.state = StateOf(job);
  info.exit_code = ExitCodeOf(job, info.state);
  DescribeRequeue(job, &info);
  info.command = TextOf(job.command);
  info.work_dir = TextOf(job.work_dir);
  info.node_list = TextOf(job.nodes);
  if (job.array_job_id != 0) info.array_id = std::to_string(job.array_job_id);
  if (job.array_job_id != 0 && job.array_task_id < NO_VAL) info.array_task = job.array_task_id;
  if (job.het_job_id != 0) info.het_id = std::to_string(job.het_job_id);
  DescribeTimes(job, &result);
  result.account = TextOf(job.account);
  result.qos = TextOf(job.qos);
  result.dependency = TextOf(job.dependency);
  result.pending_tasks = ParseTaskList(TextOf(job.array_task_str));
  const std::string allocated = TextOf(job.tres_alloc_str);
  ReadResources(allocated.empty() ? TextOf(job.tres_req_str) : allocated,
                {TextOf(job.gres_total), TextOf(job.tres_per_job), TextOf(job.tres_per_node),
                 TextOf(job.tres_per_task)},
                &info);
  if (job.batch_flag != 0) {
    info.stdout_path = ExpandOutputPath(TextOf(job.std_out), info, TextOf(job.batch_host));
    info.stderr_path = job.std_err == nullptr
                           ? info.stdout_path
                           : ExpandOutputPath(job.std_err, info, TextOf(job.batch_host));
  }
  return result;
}

}  // namespace

bool HasSlurm() {
  static const bool found = [] {
    const Result<pid_t> probe = ForkChild([] {
      DetachStandardStreams();
      InitSlurm();
      return 0;
    });
    return probe && WaitForChild(*probe, 30) == 0;
  }();
  return found;
}

SlurmSettings ReadSlurmSettings() {
  InitSlurm();
  SlurmSettings settings{TextOf(slurm_conf.cluster_name), TextOf(slurm_conf.plugstack),
                         slurm_conf.slurm_user_id};
  settings.plugin_directories = TextOf(slurm_conf.plugindir);
  settings.mail_program = TextOf(slurm_conf.mail_prog);
  settings.epilogs = EpilogsOf(slurm_conf).of_nodes;
  settings.controller_epilogs = EpilogsOf(slurm_conf).of_controller;
  settings.run_in_job = (slurm_conf.prolog_flags & kRunInJobFlag) != 0;
  settings.hides_jobs = (slurm_conf.private_data & PRIVATE_DATA_JOBS) != 0;
  settings.hides_nodes = (slurm_conf.private_data & PRIVATE_DATA_NODES) != 0;
  settings.powers_nodes_down = slurm_conf.suspend_program != nullptr;
  settings.has_scrontab = Has(ToLower(TextOf(slurm_conf.scron_params)), "enable");
  settings.node_spool = TextOf(slurm_conf.slurmd_spooldir);
  settings.scripts_lack_slurm_conf = !kControllerPassesSlurmConf;
  if (settings.plugstack.empty()) settings.plugstack = "plugstack.conf";
  if (!settings.plugstack.starts_with('/')) settings.plugstack = ConfFilePath(settings.plugstack);
  return settings;
}

std::vector<std::string> ExpandNodeList(const std::string& list) {
  InitSlurm();
  std::vector<std::string> nodes;
  auto* hosts = slurm_hostlist_create(list.c_str());
  if (hosts == nullptr) return nodes;
  for (char* name = nullptr;
       nodes.size() < 100'000 && (name = slurm_hostlist_shift(hosts)) != nullptr; free(name)) {
    nodes.emplace_back(name);
  }
  slurm_hostlist_destroy(hosts);
  return nodes;
}

std::string CompressNodeList(const std::vector<std::string>& nodes) {
  InitSlurm();
  std::string plain = Join(nodes, ",");
  auto* hosts = slurm_hostlist_create(plain.c_str());
  if (hosts == nullptr) return plain;
  std::string ranged(plain.size() + 16, '\0');
  const ssize_t size = slurm_hostlist_ranged_string(hosts, ranged.size(), ranged.data());
  slurm_hostlist_destroy(hosts);
  return size < 0 ? plain : ranged.substr(0, size);
}

Result<std::vector<SlurmJob>> LoadArray(const std::string& array_id) {
  InitSlurm();
  const std::optional<int64_t> id = ParseInteger(array_id);
  if (!id || *id <= 0 || *id >= NO_VAL) return UnknownJob(array_id);
  job_info_msg_t* reply = nullptr;
  if (LoadJobRecords(*id, &reply) != SLURM_SUCCESS) {
    if (errno == ESLURM_INVALID_JOB_ID) return UnknownJob(array_id);
    return Error{fmt::format("cannot ask Slurm about job {}: {}", *id, slurm_strerror(errno))};
  }
  std::vector<SlurmJob> jobs;
  for (uint32_t i = 0; i < reply->record_count; ++i) {
    jobs.push_back(DescribeRecord(reply->job_array[i]));
  }
  slurm_free_job_info_msg(reply);
  return jobs;
}

Result<std::vector<SlurmJob>> LoadOwnJobs() {
  InitSlurm();
  job_info_msg_t* reply = nullptr;
  if (slurm_load_job_user(&reply, geteuid(), SHOW_ALL) != SLURM_SUCCESS) {
    return Error{fmt::format("cannot ask Slurm about your jobs: {}", slurm_strerror(errno))};
  }
  std::vector<SlurmJob> jobs;
  for (uint32_t i = 0; i < reply->record_count; ++i) {
    const slurm_job_info_t& job = reply->job_array[i];
    if ((job.job_state & JOB_STATE_BASE) < JOB_COMPLETE || (job.job_state & JOB_COMPLETING) != 0)
      jobs.push_back(DescribeRecord(job));
  }
  slurm_free_job_info_msg(reply);
  return jobs;
}

std::optional<std::vector<std::string>> PartitionNames() {
  InitSlurm();
  partition_info_msg_t* reply = nullptr;
  if (slurm_load_partitions(0, &reply, SHOW_ALL) != SLURM_SUCCESS) return std::nullopt;
  std::vector<std::string> names;
  for (uint32_t i = 0; i < reply->record_count; ++i) {
    names.push_back(TextOf(reply->partition_array[i].name));
  }
  slurm_free_partition_info_msg(reply);
  if (names.empty() || ((slurm_conf.private_data & PRIVATE_DATA_PARTITIONS) != 0 && geteuid() != 0))
    return std::nullopt;
  return names;
}

bool AreOthersJobsHidden() {
  InitSlurm();
  return (slurm_conf.private_data & PRIVATE_DATA_JOBS) != 0 && geteuid() != 0 &&
         geteuid() != slurm_conf.slurm_user_id;
}

std::optional<std::vector<std::string>> DownNodes(const std::vector<std::string>& nodes) {
  constexpr size_t kMostSingleCalls = 8;
  InitSlurm();
  const bool singly = nodes.size() <= kMostSingleCalls;
  const std::set<std::string> wanted(nodes.begin(), nodes.end());
  std::vector<std::string> down;
  for (size_t call = 0; call < (singly ? nodes.size() : 1); ++call) {
    node_info_msg_t* reply = nullptr;
    if ((singly ? slurm_load_node_single(&reply, std::string(nodes[call]).data(), SHOW_ALL)
                : slurm_load_node(0, &reply, SHOW_ALL)) != SLURM_SUCCESS ||
        reply == nullptr) {
      return std::nullopt;
    }
    for (uint32_t i = 0; i < reply->record_count; ++i) {
      const node_info_t& node = reply->node_array[i];
      if (wanted.contains(TextOf(node.name)) &&
          ((node.node_state & NODE_STATE_BASE) == NODE_STATE_DOWN ||
           (node.node_state & NODE_STATE_NO_RESPOND) != 0)) {
        down.emplace_back(node.name);
      }
    }
    slurm_free_node_info_msg(reply);
  }
  return down;
}

}  // namespace gpualert
