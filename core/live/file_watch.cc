#include "core/live/file_watch.h"

#include <algorithm>

#include "core/logs/open_files.h"

namespace gpualert {

void FileWatch::Claim(const std::string& job_directory, const StepRecord& step, double now) {
  // A loop of short steps must not keep the looks frequent.
  if (step.start_time > step_start_ && now - step_start_ > 30) {
    step_start_ = step.start_time;
    next_claim_ = 0;
  }
  if (now < next_claim_) return;
  // A launcher's workers take as long to load as the launcher did, so a quarter of the age finds
  // them.
  next_claim_ = now + std::min({(now - step_start_) / 4, setup_.user.alerts.stall_after / 4, 30.0});
  const std::string name = "node." + setup_.node + ".json";
  const bool is_first = !claims_;
  if (is_first) {
    Result<FileClaims> earlier =
        LoadFileClaims(job_directory, name);  // of an earlier step's monitor
    claims_ = earlier ? std::move(*earlier)
                      : FileClaims{.work_dir = step.work_dir, .started = step.start_time};
  }
  const size_t known = claims_->files.size();
  const bool has_steps = step.step != kRunStep;
  const ProcessPlace place{setup_.node, has_steps ? "batch" : kRunStep, has_steps};
  if (ClaimOpenFiles(setup_.find_processes(), place, &*claims_) || is_first) {
    static_cast<void>(SaveFileClaims(job_directory, name, *claims_));
  }
  if (claims_->files.size() > known) next_search_ = 0;
}

std::optional<JobFiles> FileWatch::Find(double now) {
  if (now < next_search_) return std::nullopt;
  next_search_ = now + std::clamp((now - step_start_) / 2, 2.0, 300.0);
  const Result<JobRecord> record = LoadJobRecord(setup_.Directories());
  return record ? std::optional(FindJobFiles(*record, Search::kTraining)) : std::nullopt;
}

}  // namespace gpualert
