#include "core/job/step_record.h"

#include <sys/wait.h>

#include <algorithm>
#include <set>

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/job/job_info.h"
#include "core/job/xid.h"
#include "spank/protocol/known_variables.h"

namespace gpualert {

void TaskRecord::SetEnd(int wait_status, double time) {
  exit_code = ShellExitCode(wait_status);
  if (WIFSIGNALED(wait_status)) signal = WTERMSIG(wait_status);
  end_time = time;
}

bool StepRecord::RunsShell() const {
  if (step == "interactive") return true;
  if (step == "batch") return false;
  static const std::set<std::string> shells = {
      "bash", "csh", "dash", "fish", "ipython", "ksh", "python", "python3", "sh", "tcsh", "zsh"};
  const std::vector<std::string_view> words = Split(command, ' ');
  return shells.contains(BaseName(words[0])) &&
         std::all_of(words.begin() + 1, words.end(), [](std::string_view word) {
           return word == "-i" || word == "-l" || word == "--login";
         });
}

Variables KnownVariables(Variables all) {
  std::erase_if(all, [](const auto& variable) {
    return !IsKnownVariable(variable.first) || variable.second.size() > kMaxKnownVariable;
  });
  return all;
}

void CountLinkXids(std::vector<GpuRecord>* gpus) {
  for (GpuRecord& gpu : *gpus) {
    for (GpuFault& fault : gpu.faults) {
      if (fault.xid && KindOfXid(*fault.xid) == XidKind::kLink) fault.hardware = true;
    }
  }
}

GPUALERT_DEFINE_JSON(TaskRecord, rank, exit_code, signal, end_time, oom_killed)
GPUALERT_DEFINE_JSON(LogRecord, file, rank)
GPUALERT_DEFINE_JSON(StepRecord, step, node, node_list, node_count, command, work_dir, request,
                     interactive, start_time, end_time, tasks, logs, followed_files, peak_memory,
                     largest_rss, cpu_seconds, oom_kills, joined, removed_steps, notes, part,
                     script, variables)
GPUALERT_DEFINE_JSON(GpuFault, xid, hardware, text, time)
GPUALERT_DEFINE_JSON(GpuRecord, node, index, uuid, model, mean_use, peak_memory, total_memory,
                     energy_joules, faults, slowed_seconds, slowed_by, sampled_seconds, sampled_at,
                     busy_at)
GPUALERT_DEFINE_JSON(PortRecord, node, port, errors, down_at, is_down)
GPUALERT_DEFINE_JSON(AlertRecord, event, time, summary)

}  // namespace gpualert
