// What was observed on the nodes while a job ran.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/json_fwd.h"
#include "core/base/process_files.h"
#include "spank/protocol/request.h"

namespace gpualert {

struct TaskRecord {
  int rank = 0;                    // Slurm's task id in the step
  std::optional<int> exit_code;    // shell-style; missing while it runs, or if its end was not seen
  std::optional<int> signal;       // set if a signal ended it
  std::optional<double> end_time;  // by its node's clock; exact only for a node's first to end
  bool oom_killed = false;         // its own cgroup counted an OOM kill

  void SetEnd(int wait_status, double time);
};

// One log file of a step on a node.
struct LogRecord {
  std::string file;         // its name in the job directory's logs/
  std::optional<int> rank;  // missing for a batch script, or a file that several ranks share
};

inline constexpr const char* kRunStep = "run";  // the one step of `gpualert run`
inline constexpr size_t kMaxRecordedScript = 16'000;

// One step on one node. Its logger writes it before the tasks start, and again as they end.
struct StepRecord {
  std::string step;  // "batch", "interactive" or the step's number; or kRunStep
  std::string node;
  std::optional<int> part;  // where a node has several records of a step: see cli/run/placement.h
  std::string node_list;    // all nodes of the step, compressed
  int node_count = 1;
  std::string command;
  std::string work_dir;
  Request request;
  std::string script;        // the start of a batch script
  Variables variables;       // see KnownVariables()
  bool interactive = false;  // it has a terminal, which is not captured
  bool joined = false;       // it did not inherit the job's ticket; see Stamp::guessed
  double start_time = 0;
  std::optional<double> end_time;  // missing while it runs, or if its logger died
  std::vector<TaskRecord> tasks;
  std::vector<LogRecord> logs;
  std::vector<std::string> followed_files;  // the tasks' output files, of which `logs` are copies

  std::optional<uint64_t> peak_memory;  // the step's cgroup here, file cache included
  std::optional<uint64_t> largest_rss;  // of any one process
  std::optional<double> cpu_seconds;
  std::optional<int> oom_kills;
  int removed_steps = 0;           // earlier ones on this node, whose files had to go
  std::vector<std::string> notes;  // for the report: what could not be captured, and why

  // Whether its command is a shell or an interpreter with nothing to run but what it is typed.
  bool RunsShell() const;
};

// Those that IsKnownVariable() names.
Variables KnownVariables(Variables all);

struct GpuFault {
  std::optional<int> xid;  // missing for what a counter or a failed call shows
  bool hardware = false;   // it moves the blame to the cluster; see XidKind
  std::string text;        // "Xid 79: the GPU fell off the bus"
  double time = 0;
};

// One GPU of the job, as its driver saw it.
struct GpuRecord {
  std::string node;
  int index = 0;
  std::string uuid;
  std::string model;
  std::optional<double> mean_use;  // percent
  std::optional<uint64_t> peak_memory;
  std::optional<uint64_t> total_memory;
  std::optional<double> energy_joules;
  std::vector<GpuFault> faults;
  double slowed_seconds = 0;  // for which its clock was held down, other than by its power cap
  std::string slowed_by;      // the latest reason: "heat"

  double sampled_seconds = 0;     // the time that mean_use covers
  double sampled_at = 0;          // the latest sample
  std::optional<double> busy_at;  // the latest sample that showed work, or else the first
};

// Has the NVLink errors that may have been corrected count as the hardware's, for a job that
// failed.
void CountLinkXids(std::vector<GpuRecord>* gpus);

// An InfiniBand or RoCE port of a node, which had errors while the job ran.
struct PortRecord {
  std::string node;
  std::string port;                        // "mlx5_0/1"
  std::map<std::string, uint64_t> errors;  // by how much each of the kernel's counters rose
  std::optional<double> down_at;           // when its link was last seen to have gone down
  bool is_down = false;                    // still
};

// A live event that was raised, kept so that the final report can recall it.
struct AlertRecord {
  std::string event;  // EventName()
  double time = 0;
  std::string summary;
};

GPUALERT_DECLARE_JSON(TaskRecord);
GPUALERT_DECLARE_JSON(LogRecord);
GPUALERT_DECLARE_JSON(StepRecord);
GPUALERT_DECLARE_JSON(GpuFault);
GPUALERT_DECLARE_JSON(GpuRecord);
GPUALERT_DECLARE_JSON(PortRecord);
GPUALERT_DECLARE_JSON(AlertRecord);

}  // namespace gpualert
