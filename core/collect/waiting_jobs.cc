#include "core/collect/waiting_jobs.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"

namespace gpualert {
namespace {

// From Slurm's "afterok:4812(failed),afterany:4800_*(unfulfilled)". With ? in place of the commas,
// any one condition will do.
template <typename IsLost>
bool CanNeverStart(const std::string& dependency, IsLost is_lost) {
  const bool is_any = Has(dependency, "?");
  const std::vector<std::string_view> conditions = Split(dependency, is_any ? '?' : ',');
  const auto lost = std::ranges::count_if(conditions, [&](std::string_view condition) {
    const size_t colon = condition.find(':');
    if (colon == std::string_view::npos) return false;
    const std::string_view target = condition.substr(colon + 1);
    return is_lost(condition.substr(0, colon), target.substr(0, target.find_first_of("(+")));
  });
  return is_any ? lost == std::ssize(conditions) : lost > 0;
}

}  // namespace

std::vector<WaitingJob> FindWaitingJobs(const JobInfo& failed, const std::vector<SlurmJob>& queue) {
  constexpr size_t kMost = 100;
  std::vector<WaitingJob> waiting;
  std::set<std::string, std::less<>> stuck;
  const auto needs_success = [&](std::string_view type, std::string_view id) {
    return type == "afterok" && (id == failed.key.job_id || id == failed.DisplayId() ||
                                 (failed.array_task && id == failed.array_id + "_*"));
  };
  const auto needs_stuck_job = [&](std::string_view, std::string_view id) {
    return stuck.contains(id.substr(0, id.find('_')));
  };
  for (size_t known = SIZE_MAX; known != stuck.size();) {
    known = stuck.size();
    for (const SlurmJob& job : queue) {
      const std::string& id = job.info.array_id.empty() ? job.info.key.job_id : job.info.array_id;
      if (job.dependency.empty() || job.info.start_time || stuck.contains(id) ||
          stuck.size() == kMost)
        continue;
      const bool is_direct = CanNeverStart(job.dependency, needs_success);
      // A reporting job runs by itself once its job is cancelled.
      if (!is_direct && (job.info.name.starts_with(kReportingJobPrefix) ||
                         !CanNeverStart(job.dependency, needs_stuck_job)))
        continue;
      stuck.insert(id);
      waiting.push_back({id, job.info.name, is_direct});
    }
  }
  std::ranges::sort(waiting, {}, [](const WaitingJob& job) { return ParseInteger(job.id); });
  return waiting;
}

}  // namespace gpualert
