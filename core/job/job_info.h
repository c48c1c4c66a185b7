// What the scheduler (or `gpualert run`) knows about one attempt of a job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/json_fwd.h"
#include "core/base/process_files.h"
#include "spank/protocol/request.h"

namespace gpualert {

// Names one attempt. Ids are reused and jobs are requeued, so it takes all four.
struct AttemptKey {
  std::string cluster;    // "local" for `gpualert run`
  std::string job_id;     // Slurm's own number, even for an array task; "run-N" without Slurm
  int64_t submitted = 0;  // stamped by the plugin at submission; 0 if it did not see that
  int restart = 0;        // SLURM_RESTART_COUNT

  // "cluster-4812-20260301T140211-r0": safe as a file name whatever the fields hold.
  std::string Name() const;
  static std::optional<AttemptKey> FromName(const std::string& name);  // nothing for any other name
  bool operator==(const AttemptKey&) const = default;
};

// Starts the name of a job that reports on another; see cli/orders/order.h.
inline constexpr const char* kReportingJobPrefix = "gpualert:";

enum class JobState {
  kUnknown,
  kRunning,
  kCompleted,
  kFailed,
  kCancelled,
  kTimeout,  // also DEADLINE, and `gpualert run --timeout`
  kOutOfMemory,
  kNodeFail,  // also BOOT_FAIL
  kPreempted,
  kRequeued,  // back in the queue: for its exit code if it has one, else only the logs can say why
};

// As Slurm spells it: "OUT_OF_MEMORY".
std::string_view JobStateName(JobState state);

// An empty string or a missing optional is unknown. The texts are the job owner's: untrusted.
struct JobInfo {
  AttemptKey key;
  bool under_slurm = true;
  std::string name;
  std::string user;
  uint32_t uid = 0;
  std::string partition;
  std::string mail_user;  // --mail-user

  JobState state = JobState::kUnknown;
  std::optional<int> exit_code;  // shell-style
  std::string hold;              // why Slurm holds it after a requeue, in Slurm's words
  bool held_by_admin = false;    // so that its owner cannot release it
  bool from_crontab = false;     // one run of an scrontab entry, which Slurm requeues at each end

  std::string command;
  std::string work_dir;
  std::string stdout_path;  // a batch job's, with % patterns expanded
  std::string stderr_path;
  std::string node_list;  // compressed: "n[1-4]"
  std::optional<int> node_count;
  std::string failed_node;

  std::optional<double> start_time;  // missing for a job that never started
  std::optional<double> end_time;
  std::optional<double> time_limit;
  std::optional<uint64_t> memory_per_node;  // bytes, as requested
  std::optional<int> cpus;                  // in all
  std::optional<int> gpus;                  // in all

  std::string array_id;  // of the whole array
  std::optional<int64_t> array_task;
  std::optional<int64_t> array_size;  // how many tasks were submitted
  std::string het_id;                 // the leader's id, for a component of a heterogeneous job

  // The id that its owner knows: "4812", or "4800_12" for an array task.
  std::string DisplayId() const;
  std::optional<double> Elapsed() const;
};

// A running job, as the variables of its tasks describe it. Its owner can forge them.
JobInfo JobOfVariables(Variables variables);

// The other way: what a job's script finds in the variables that Slurm has set for it.
Variables VariablesOfJob(const JobInfo& job);

GPUALERT_DECLARE_JSON(AttemptKey);
GPUALERT_DECLARE_JSON(JobState);
GPUALERT_DECLARE_JSON(JobInfo);
GPUALERT_DECLARE_JSON(Request);

}  // namespace gpualert
