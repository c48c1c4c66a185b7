// Which of a job's processes on a node are its ranks, as against their launchers and workers.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/process_files.h"

namespace gpualert {

struct JobProcess {
  pid_t pid = 0;
  ProcessStatus status;
  bool is_python = false;
  bool has_peer_threads = false;  // Gloo's or NCCL's, which neither a launcher nor a fork has
  bool is_hidden = false;         // its environment could not be read
  std::map<std::string, int> variables;  // those that launchers number their ranks with
};

// Adds to what `stat` says. It can block, if the process is stuck with its memory map locked.
JobProcess DescribeProcess(pid_t pid, ProcessStatus status);

// A process's place among those that were started together.
struct RankName {
  std::string world;  // the same for all of them on all nodes: "step 3", "mpi", "torch 29500"
  std::optional<int> rank;
  int world_size = 0;  // 0 if it is not known

  auto operator<=>(const RankName&) const = default;  // NOLINT(modernize-use-nullptr)
};

inline constexpr const char* kScriptWorld = "script";  // of what no launcher started
inline constexpr const char* kStepWorld = "step ";     // and the step's number

struct RankProcess {
  pid_t pid = 0;
  RankName name;
  std::vector<pid_t> workers;  // its descendants
};

std::vector<RankProcess> FindRanks(const std::vector<JobProcess>& processes);

}  // namespace gpualert
