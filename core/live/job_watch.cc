#include "core/live/job_watch.h"

#include <algorithm>
#include <set>

#include "core/diagnosis/log_reader.h"
#include "core/hang/hung_job.h"
#include "core/live/followed_log.h"
#include "core/live/gpu_detector.h"
#include "core/logs/job_files.h"

namespace gpualert {
namespace {

constexpr double kFreshStatus = 2;  // seconds; an alert rests on none older

// A write to any file of the job's own is a sign of life too.
double LastOutputTime(const JobRecord& record, const JobFiles& files) {
  double last = LastLogTime(record);
  for (const OwnFile& own : files.files) {
    if (const Result<LogFile> file = LogFile::Open({.paths = {own.path}})) {
      last = std::max(last, file->modified());
    }
  }
  return last;
}

std::vector<QuietLog> ReadQuietLogs(const JobRecord& record, const JobFiles& files) {
  std::set<std::pair<std::string, std::optional<int>>> running;
  for (const StepRecord& step : record.steps) {
    if (step.end_time || IsInteractive(step)) continue;
    running.insert({step.step, std::nullopt});
    for (const TaskRecord& task : step.tasks) {
      if (!task.exit_code) running.insert({step.step, task.rank});
    }
  }
  std::vector<QuietLog> logs;
  std::vector<LogSource> sources = files.Sources(FileUse::kLog);
  sources.insert(sources.begin(), record.logs.begin(), record.logs.end());
  const RuleSet rules;
  for (const LogSource& source : sources) {
    const Result<LogFile> file =
        running.contains({source.step, source.rank}) ? LogFile::Open(source) : Error();
    if (!file) continue;
    LogReader reader(rules, source);
    reader.FollowProgress(true);
    reader.Feed(file->Tail(16 << 10));
    logs.push_back({source, file->modified(), ReadLastLines(source, 10),
                    reader.Finish().progress.step.has_value()});
  }
  return logs;
}

// The error that a running step has printed last, if it has. A script's log also holds the errors
// of its earlier steps, so it counts only where no step runs.
std::optional<Diagnosis> FindCrash(const WatchSetup& setup, const JobRecord& record,
                                   JobFiles files) {
  constexpr double kReadingTime = 2;
  std::set<std::string> running;
  for (const StepRecord& step : record.steps) {
    if (!step.end_time && !IsInteractive(step)) running.insert(step.step);
  }
  if (running.size() > 1) running.erase("batch");
  // Without the steps' records it is read as `explain` would, though no task has ended.
  JobRecord part{.job = record.job, .logs = record.logs};
  const auto is_over = [&](const auto& item) { return !running.contains(item.step); };
  std::erase_if(part.logs, is_over);
  std::erase_if(files.files, is_over);
  const RuleSet rules(RuleDirectories(setup.site, setup.user));
  Diagnosis diagnosis = ReadJob(rules, part, files, kReadingTime).diagnosis;
  const FailureClass failure = diagnosis.failure;
  const bool crashed = !diagnosis.evidence.empty() && failure != FailureClass::kNone &&
                       failure != FailureClass::kUnknown && failure != FailureClass::kNanLoss;
  return crashed ? std::optional(std::move(diagnosis)) : std::nullopt;
}

JobStatus StatusAtLaunch(const JobInfo& job) {
  JobStatus status{job};
  status.job.state = JobState::kRunning;
  if (job.start_time && job.time_limit) status.deadline = *job.start_time + *job.time_limit;
  return status;
}

}  // namespace

void JobWatch::Tick(const Announcer& announcer, const std::vector<Pace*>& paces, LocalNews news,
                    double now) {
  constexpr double kLongestTick = 60;  // past it, the machine slept or this process was stopped
  if (now - last_tick_ > kLongestTick) paused_until_ = now;
  last_tick_ = now;
  // A short job never asks, and a long one ever more seldom, yet in time for a shortened limit.
  constexpr double kFirstCall = 15;
  const double age = now - started_;
  if (age >= kFirstCall || !setup_.ask_status ||
      std::ranges::any_of(paces, [](const Pace* pace) { return pace->Predict().has_value(); })) {
    Refresh(std::clamp(std::min(age, setup_.user.alerts.limit_warning) / 2, kFirstCall, 600.0),
            now);
  }
  news.last_output = std::max(news.last_output, paused_until_);
  silence_.Tick(news, status_, now);
  // A later step may have asked for a shorter one.
  next_stall_check_ = std::min(next_stall_check_, now + setup_.user.alerts.stall_after);
  if (announcer.Wants(Event::kStall) && now >= next_stall_check_) CheckStall(announcer, now);
  if (announcer.Wants(Event::kGpu) && setup_.gpus_reserved && now >= next_idle_check_) {
    CheckIdleGpus(announcer, now);
  }
  if (announcer.Wants(Event::kLimit)) CheckLimit(announcer, paces, now);
}

void JobWatch::Refresh(double max_age, double now) {
  if (asked_at_ && now - *asked_at_ < max_age) return;
  asked_at_ = now;
  std::optional<JobStatus> answer =
      setup_.ask_status ? setup_.ask_status() : StatusAtLaunch(setup_.job);
  if (!answer) return;
  status_ = std::move(answer);
  paused_until_ = std::max(paused_until_, status_->suspended ? now : status_->resumed_at);
}

bool JobWatch::Runs(double now) {
  Refresh(kFreshStatus, now);
  if (MeasureActivity(setup_.find_processes()).stopped) paused_until_ = now;
  return paused_until_ < now && (!status_ || status_->Runs());
}

std::optional<Hang> JobWatch::LookAtRanks(const JobRecord& record, double now) const {
  const SnapshotRequest* request = silence_.current();
  if (request == nullptr) return std::nullopt;
  Hang hang = MergeAnswers(record, *request, Answers::kLatestOfSilence);
  // The ranks may come to a halt a little after the last line.
  const double longest_pause = LongestPause(now - setup_.job.start_time.value_or(started_),
                                            setup_.user.alerts.stall_after / 2);
  if (IsHung(hang, request->fraction_done.value_or(1) < 1, longest_pause, now)) {
    hang.lost_seconds = now - hang.since.value_or(now);
  }
  return hang;
}

// It takes two looks: one near the end of the silence, and one at its end to see what the processes
// did in between, and what the nodes have answered.
void JobWatch::CheckStall(const Announcer& announcer, double now) {
  const double stall_after = setup_.user.alerts.stall_after;
  const double probe_time = std::min(stall_after / 4, 60.0);
  const std::optional<double> probed_at = std::exchange(probed_at_, std::nullopt);
  next_stall_check_ = now + stall_after / 2;
  const Result<JobRecord> record = LoadJobRecord(setup_.Directories());
  if (!record || !SeesAllOutput(*record) || LostALogger(*record)) return;
  const JobFiles files = FindJobFiles(*record, Search::kTraining);
  const double last_output = LastOutputTime(*record, files);
  const auto due = [&] { return std::max(last_output, paused_until_) + stall_after; };
  if (now < due() - probe_time) {
    next_stall_check_ = due() - probe_time;
    return;
  }
  if (!announcer.IsNews("stall", last_output)) return;
  const Activity activity = MeasureActivity(setup_.find_processes());
  if (!probed_at || now < due()) {
    probed_at_ = now;
    probed_ = activity;
    silence_.Ask(last_output, now);
    next_stall_check_ = std::max(due(), now + probe_time / 2);
    return;
  }
  const SnapshotRequest* request = silence_.current();
  if (request != nullptr && now < *probed_at + std::max(probe_time, 10.0) &&
      !MergeAnswers(*record, *request, Answers::kToThisRequest).silent_nodes.empty()) {
    probed_at_ = probed_at;
    next_stall_check_ = now + probe_time / 8;
    return;
  }
  if (!Runs(now) || now < due()) return;
  // A file that may be a neighbour's speaks only for a job that shows its progress nowhere else.
  const std::vector<QuietLog> logs = ReadQuietLogs(*record, files);
  if (now < files.doubtful_write + stall_after &&
      std::ranges::none_of(logs, &QuietLog::shows_progress)) {
    return;
  }
  const StallFacts facts{*record,
                         logs,
                         {setup_.node, now - *probed_at, probed_, activity},
                         LookAtRanks(*record, now),
                         FindCrash(setup_, *record, files)};
  announcer.Announce(DescribeStall(facts, last_output, now), now);
}

void JobWatch::CheckIdleGpus(const Announcer& announcer, double now) {
  const AlertConfig& alerts = setup_.user.alerts;
  next_idle_check_ = now + alerts.gpu_idle_after / 4;
  if (now < started_ + alerts.gpu_idle_after / 4) return;
  const Result<JobRecord> record = LoadJobRecord(setup_.Directories());
  if (!record || !HasRunningWork(record->steps)) return;
  const auto detect = [&] {
    return DetectIdleGpus(record->job, record->gpus, alerts.gpu_idle_after, paused_until_, now);
  };
  std::optional<Sighting> sighting = detect();
  if (!sighting || !announcer.IsNews(sighting->series, sighting->since)) return;
  // A hang idles the GPUs too, and its own alert says so.
  const double last_output = LastOutputTime(*record, FindJobFiles(*record, Search::kTraining));
  const double silence = (now - last_output) / alerts.stall_after;
  if (announcer.Wants(Event::kStall) && silence > 0.75 &&
      (silence < 1.5 || !announcer.IsNews("stall", last_output))) {
    return;
  }
  if (Runs(now) && (sighting = detect())) announcer.Announce(*sighting, now);
}

void JobWatch::CheckLimit(const Announcer& announcer, const std::vector<Pace*>& paces, double now) {
  const double warning = setup_.user.alerts.limit_warning;
  const auto forecasts = [&] {
    std::vector<Forecast> all;
    for (Pace* pace : paces) {
      pace->ForgetBefore(paused_until_);
      if (const std::optional<Forecast> forecast = pace->Predict()) all.push_back(*forecast);
    }
    return all;
  };
  const auto detect = [&] {
    return status_ ? DetectLimit(*status_, forecasts(), warning, now) : std::nullopt;
  };
  std::optional<Sighting> sighting = detect();
  if (!sighting || sighting->series == settled_limit_) return;
  Refresh(kFreshStatus, now);  // the limit may have been raised
  if (!(sighting = detect())) return;
  const Result<JobRecord> record = LoadJobRecord(setup_.Directories());
  if (std::optional<Hang> hang = record ? LookAtRanks(*record, now) : std::nullopt;
      hang && hang->lost_seconds) {
    DescribeHungNearLimit(record->job, std::move(*hang), now, &*sighting);
  }
  announcer.Announce(*sighting, now);
  settled_limit_ = sighting->series;
}

}  // namespace gpualert
