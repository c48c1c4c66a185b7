#include "core/live/watcher.h"

#include <algorithm>

#include "core/base/file.h"
#include "core/live/gpu_detector.h"

namespace gpualert {

Watcher::Watcher(const WatchSetup& setup)
    : setup_(setup),
      rules_(RuleDirectories(setup.site, setup.user)),
      file_watch_(setup),
      lease_(setup.node, std::max(16 * setup.Interval(), 8.0)),
      snapshot_taker_(setup) {}

void Watcher::Tick(const std::vector<std::string>& steps, double now) {
  FollowSteps(steps);
  if (steps_.empty()) return;
  Request request;
  bool has_first_rank = false;
  for (const auto& [name, step] : steps_) {
    request = name == "batch" ? MergeRequests(step.record.request, request)
                              : MergeRequests(request, step.record.request);
    has_first_rank = has_first_rank || step.record.tasks.empty() || step.record.tasks[0].rank == 0;
  }
  if (!request.flagged) return;
  const std::string& directory = steps_.begin()->second.directory;
  const Announcer announcer(setup_, directory, request);
  if (!lease_.Hold(directory, has_first_rank, now)) {
    job_watch_.reset();
    own_files_.clear();
  } else if (!job_watch_) {
    job_watch_.emplace(setup_, directory, now);
  }
  const auto latest = std::ranges::max_element(
      steps_, {}, [](auto& step) { return step.second.record.start_time; });
  file_watch_.Claim(directory, latest->second.record, now);
  if (const auto files = job_watch_ ? file_watch_.Find(now) : std::nullopt)
    FollowOwnFiles(*files, now);
  LocalNews news;
  const std::vector<Pace*> paces = ReadLogs(&news, now);
  if (announcer.Wants(Event::kNan)) CheckLoss(announcer, now);
  if (announcer.Wants(Event::kGpu)) CheckGpuFaults(announcer, directory, now);
  if (job_watch_) job_watch_->Tick(announcer, paces, news, now);
  snapshot_taker_.Tick(directory, LogPaths(), now);
  if (job_watch_) inventory_watch_.Look(directory, latest->second.record, now);
}

void Watcher::FollowSteps(const std::vector<std::string>& steps) {
  std::erase_if(steps_, [&](const auto& step) {
    return std::find(steps.begin(), steps.end(), step.first) == steps.end();
  });
  for (const std::string& name : steps) {
    const std::string directory = setup_.DirectoryOf(name);
    if (directory.empty()) continue;
    if (const auto known = steps_.find(name); known != steps_.end()) {
      // A log that goes on in the spare place starts anew.
      if (known->second.directory == directory) continue;
      steps_.erase(known);
    }
    Result<StepRecord> record = LoadStepRecord(directory, name, setup_.node);
    if (!record) continue;
    FollowedStep step{directory, std::move(*record)};
    for (const LogRecord& log : step.record.logs) {
      step.logs.emplace_back(LogSource{BaseName(log.file), {}, name, setup_.node, log.rank}, true,
                             step.record.start_time);
    }
    steps_.emplace(name, std::move(step));
  }
}

// The few that were written last: a job of many commands leaves many behind.
void Watcher::FollowOwnFiles(const JobFiles& files, double now) {
  constexpr size_t kMaxFollowed = 16;
  std::multimap<double, FollowedLog, std::greater<>> latest;
  for (const FileUse use : {FileUse::kLog, FileUse::kEvents, FileUse::kMetrics}) {
    for (LogSource& source : files.Sources(use)) {
      const double modified = StatusSince(source.paths[0], now).value_or(FileStatus()).modified;
      latest.emplace(modified, FollowedLog(std::move(source), use == FileUse::kLog,
                                           setup_.job.start_time.value_or(0)));
    }
  }
  std::map<std::string, FollowedLog> followed;
  for (auto& [modified, log] : latest) {
    const std::string path = log.source.paths[0];
    const auto known = own_files_.find(path);
    if (followed.size() < kMaxFollowed) {
      followed.emplace(path, std::move(known == own_files_.end() ? log : known->second));
    }
  }
  own_files_ = std::move(followed);
}

std::vector<Pace*> Watcher::ReadLogs(LocalNews* news, double now) {
  std::vector<Pace*> paces;
  const auto read = [&](FollowedLog& log, bool follow_progress) {
    log.ReadNews(rules_, follow_progress, now);
    if (follow_progress) paces.push_back(&log.pace);
    news->last_output = std::max(news->last_output, log.written_at());
    news->fraction_done = std::max(news->fraction_done, log.pace.fraction_done());
  };
  for (auto& [name, step] : steps_) {
    for (FollowedLog& log : step.logs) {
      log.source.paths = {step.directory + "/logs/" + log.source.name};
      // Frameworks print their progress from the first rank or the last.
      read(log, job_watch_ && (&log == &step.logs.front() || &log == &step.logs.back()));
    }
  }
  for (auto& [path, log] : own_files_) read(log, true);
  return paces;
}

std::vector<std::string> Watcher::LogPaths() const {
  std::vector<std::string> paths;
  for (const auto& [name, step] : steps_) {
    for (const FollowedLog& log : step.logs) paths.push_back(log.source.paths[0]);
  }
  return paths;
}

// The episode lasts while any log here is bad, since ranks can go bad one after another.
void Watcher::CheckLoss(const Announcer& announcer, double now) {
  const FollowedLog* lasting = nullptr;
  std::optional<double> since;
  const auto check = [&](const FollowedLog& log) {
    if (!log.nan.bad()) return;
    since = std::min(since.value_or(now), log.nan.since());
    if (lasting == nullptr && log.nan.Lasts(setup_.user.alerts.nan_after, now)) lasting = &log;
  };
  for (const auto& [name, step] : steps_) std::ranges::for_each(step.logs, check);
  for (const auto& [path, log] : own_files_) check(log);
  if (lasting == nullptr || loss_settled_ == since) return;
  loss_settled_ = since;
  if (!announcer.IsNews("nan", *since)) return;
  Sighting sighting = lasting->DescribeNan(setup_.job, now);
  sighting.since = *since;
  announcer.Announce(sighting, now);
}

void Watcher::CheckGpuFaults(const Announcer& announcer, const std::string& directory, double now) {
  if (!gpu_records_.Changed(GpuRecordsPath(directory, setup_.node))) return;
  const std::vector<GpuRecord> gpus = LoadGpuRecords(directory, setup_.node);
  if (const std::optional<Sighting> sighting = DetectGpuFault(setup_.job, gpus)) {
    announcer.Announce(*sighting, now);
  }
}

}  // namespace gpualert
