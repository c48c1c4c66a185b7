#include "core/live/activity.h"

#include "core/base/process_files.h"

namespace gpualert {

Activity MeasureActivity(const std::vector<pid_t>& processes) {
  Activity activity;
  bool any_running = false;
  for (const pid_t pid : processes) {
    const std::optional<ProcessStatus> status = ReadProcessStatus(pid);
    if (!status) continue;
    activity.cpu_seconds += status->cpu_seconds;
    const std::string io = ReadProcessFile(pid, "io");
    activity.bytes_read += LabelledNumber(io, "rchar:");
    activity.bytes_written += LabelledNumber(io, "wchar:");
    activity.bytes_stored += LabelledNumber(io, "write_bytes:");
    if (status->state == 'Z') continue;
    ++activity.processes;
    any_running = any_running || status->state != 'T';
  }
  activity.stopped = activity.processes > 0 && !any_running;
  return activity;
}

}  // namespace gpualert
