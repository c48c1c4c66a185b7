#include "core/hang/hung_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/hang/broken_link.h"
#include "core/hang/hang_words.h"
#include "core/hang/judge.h"
#include "core/hang/store.h"

namespace gpualert {
namespace {

// Whoever ends a job makes it print, and the end that is recorded can be this much later.
constexpr double kEndingTime = 30;
// After a time-out PyTorch waits a minute for its dumps, and then the launchers shut down.
constexpr double kShutdownTime = 120;

bool WasStoppedFromOutside(FailureClass failure) {
  return failure == FailureClass::kTimeLimit || failure == FailureClass::kCancelled;
}

bool GaveUpWaiting(const Diagnosis& diagnosis) {
  const bool is_of_peers =
      diagnosis.failure == FailureClass::kNccl || diagnosis.failure == FailureClass::kRendezvous;
  return is_of_peers && std::ranges::any_of(diagnosis.evidence, [](const Evidence& evidence) {
           const std::string line = ToLower(evidence.text);
           return Has(line, "timeout") || Has(line, "timed out");
         });
}

// Whether the ranks that were waited for had not moved by a `later` snapshot, and the rest had
// gone.
bool OutlivedItsPeers(const Hang& hang, const Hang& later) {
  const RankGroup& suspect = hang.groups[0];
  return suspect.role == RankRole::kSuspect && later.kind == HangKind::kAlike &&
         later.groups[0].pid == suspect.pid && later.groups[0].own == suspect.own &&
         later.groups[0].state == suspect.state;
}

void PlaceHang(const Hang& hang, Diagnosis* diagnosis) {
  diagnosis->rank = hang.rank;
  diagnosis->node = hang.node;
  diagnosis->advice = HangAdvice(hang);
}

// A file or a silent node may be the cluster's fault, and where all wait alike anything may be.
void BlameHang(const Hang& hang, Diagnosis* diagnosis) {
  const RankState state = hang.groups.empty() ? RankState::kUnknown : hang.groups[0].state;
  const bool is_in_code =
      hang.kind == HangKind::kMismatch || state == RankState::kAsleep || state == RankState::kBusy;
  diagnosis->blame = is_in_code && !hang.likely ? Blame::kJob : Blame::kUnknown;
  diagnosis->resubmit = is_in_code ? Resubmit::kUnknown : Resubmit::kMayHelp;
}

std::string LostTime(const JobInfo& job, double seconds) {
  const double gpu_hours = job.gpus.value_or(0) * seconds / 3600;
  const double node_hours = job.node_count.value_or(1) * seconds / 3600;
  if (gpu_hours >= 2)
    return fmt::format("{} ({:.0f} GPU-hours)", FormatDuration(seconds), gpu_hours);
  if (node_hours < 2 || job.node_count.value_or(1) == 1) return FormatDuration(seconds);
  return fmt::format("{} ({:.0f} node-hours)", FormatDuration(seconds), node_hours);
}

class EndedJob {
 public:
  EndedJob(const RuleSet& rules, const JobRecord& record, double stall_after, JobReading* reading)
      : rules_(rules),
        record_(record),
        progress_(reading->progress),
        diagnosis_(reading->diagnosis),
        start_(record.job.start_time.value_or(0)),
        end_(record.job.end_time.value_or(0)),
        // Slurm rounds the end down, and a pause that has just raised an alert must count here too.
        longest_pause_(LongestPause(end_ - start_, stall_after) - 1) {
    for (const std::string& directory : record.directories) {
      if (silences_.empty()) silences_ = LoadSnapshotRequests(directory, false);
    }
    // A job that is slow to shut down can fall silent again.
    while (silences_.size() > 1 && LastedToTheEnd(silences_[1])) silences_.erase(silences_.begin());
  }

  std::optional<Hang> Explain() {
    if (silences_.empty()) return std::nullopt;
    const SnapshotRequest& silence = silences_[0];
    Hang latest = MergeAnswers(record_, silence, Answers::kLatestOfSilence);
    if (std::optional<Hang> hang = FindTimeOut(latest)) {
      Tell(&*hang);
      return hang;
    }
    const bool lasted = LastedToTheEnd(silence);
    // A job can hang and go on printing, and so it is looked at before its limit in any case.
    const bool is_recent = diagnosis_.failure == FailureClass::kTimeLimit &&
                           NamesSuspects(latest) && latest.time > end_ - kShutdownTime;
    if (!lasted && !is_recent) return std::nullopt;
    if (lasted && ShowedNoMoreThan(silence)) latest.last_progress = silence.silent_since;
    const bool is_hung = IsHung(latest, WasTraining(), longest_pause_, lasted ? end_ : latest.time);
    if (is_hung || JudgeByPace(&latest)) {
      if (WasStoppedFromOutside(diagnosis_.failure)) PreferEarlierCrash(silence);
      Tell(&latest);
      return latest;
    }
    const bool was_long = lasted && end_ - silence.silent_since >= longest_pause_;
    return was_long && !latest.groups.empty() ? std::optional(latest) : std::nullopt;
  }

 private:
  bool LastedToTheEnd(const SnapshotRequest& silence) const {
    return silence.broken_at.value_or(end_) > end_ - kEndingTime;
  }

  // The silence that ranks broke by giving up on a peer. They leave that one behind, and there may
  // be more silences while it is killed, or while it holds the job up alone.
  std::optional<Hang> FindTimeOut(const Hang& latest) const {
    double until = end_;
    for (const SnapshotRequest& silence : silences_) {
      if (until - silence.broken_at.value_or(until) > kShutdownTime) break;
      until = silence.silent_since;
      const bool is_latest = &silence == silences_.data();
      Hang hang = is_latest ? latest : MergeAnswers(record_, silence, Answers::kLatestOfSilence);
      if (!NamesSuspects(hang) || hang.groups[0].state == RankState::kExited) continue;
      if (GaveUpWaiting(diagnosis_) || (!is_latest && OutlivedItsPeers(hang, latest))) return hang;
    }
    return std::nullopt;
  }

  // A rank can crash and never exit, and what its launcher prints as it is ended then hides that.
  // So the logs are read again as they were in the silence. With a status of 0, only a crash
  // counts.
  void PreferEarlierCrash(const SnapshotRequest& silence) const {
    constexpr double kReadingTime = 5;
    JobRecord then{.job = record_.job, .logs = LogsUntil(record_, silence)};
    then.job.state = JobState::kRunning;
    then.job.exit_code = 0;
    // A script's log also holds the errors of its earlier steps.
    const auto is_scripts = [](const LogSource& log) { return log.step == "batch"; };
    if (!std::ranges::all_of(then.logs, is_scripts)) std::erase_if(then.logs, is_scripts);
    Diagnosis crash = ReadJob(rules_, then, {}, kReadingTime).diagnosis;
    // In a script's log, a crash without a rank may be an earlier command's.
    if (!crash.evidence.empty() && crash.failure != FailureClass::kNone &&
        crash.failure != FailureClass::kNanLoss && !GaveUpWaiting(crash) &&
        (crash.step != "batch" || crash.rank)) {
      diagnosis_ = std::move(crash);
    }
  }

  bool WasTraining() const {
    return progress_.fraction_done ? *progress_.fraction_done < 1
                                   : progress_.step || progress_.epoch;
  }

  // Output that was held back comes out as a program is ended, and then the silence was not idle.
  bool ShowedNoMoreThan(const SnapshotRequest& silence) const {
    return silence.fraction_done && progress_.fraction_done &&
           std::abs(*silence.fraction_done - *progress_.fraction_done) < 1e-6;
  }

  // No snapshot tells an endless loop from work. But a job is hung if it has been silent for
  // several times what the rest of its run should have taken. Near its end it may just be saving.
  bool JudgeByPace(Hang* hang) const {
    if (!hang->last_progress || progress_.fraction_done > 0.9) return false;
    const double worked = *hang->last_progress - start_;
    const double silence = end_ - *hang->last_progress;
    const std::optional<double> needed = EstimateRunTime(progress_, worked);
    if (!needed || silence < longest_pause_ || silence < 2 * (*needed - worked)) return false;
    if (hang->kind == HangKind::kNone) {
      hang->kind = hang->groups.size() == 1 ? HangKind::kAlike : HangKind::kApart;
    }
    hang->likely = true;
    hang->since = hang->last_progress;
    return true;
  }

  void Tell(Hang* hang) const {
    const FailureClass failure = diagnosis_.failure;
    const bool was_stopped = WasStoppedFromOutside(failure);
    hang->lost_seconds = end_ - hang->since.value_or(end_);
    const char* hung = hang->likely ? "probably hung" : "hung";
    const std::string lost = LostTime(record_.job, *hang->lost_seconds);
    const std::string headline = HangHeadline(*hang, Tense::kPast);
    if (!was_stopped && !(GaveUpWaiting(diagnosis_) && NamesSuspects(*hang))) {
      diagnosis_.others.push_back(fmt::format("A hang cost it {}: {}", lost, headline));
      return;
    }
    PlaceHang(*hang, &diagnosis_);
    BlameHang(*hang, &diagnosis_);
    // What the logs say of the other ranks, and their frame, is from one that only waited.
    std::erase_if(diagnosis_.others, [](const std::string& line) {
      return line.find(" other ") < 10 || line.find(" ranks: ") < 10;
    });
    diagnosis_.frame.reset();
    diagnosis_.headline =
        was_stopped ? fmt::format("hung for {}: {}", FormatDuration(*hang->lost_seconds), headline)
                    : headline;
    diagnosis_.summary = fmt::format("The job {} for {}, until {}. {}", hung, lost,
                                     failure == FailureClass::kTimeLimit   ? "its time limit"
                                     : failure == FailureClass::kCancelled ? "it was cancelled"
                                                                           : "a time-out ended it",
                                     HangSummary(*hang, std::nullopt));
    if (failure == FailureClass::kTimeLimit && !hang->likely) {
      diagnosis_.advice.emplace_back("More time would not have ended the hang.");
    }
  }

  const RuleSet& rules_;
  const JobRecord& record_;
  const Progress& progress_;
  Diagnosis& diagnosis_;
  double start_;
  double end_;
  double longest_pause_;
  std::vector<SnapshotRequest> silences_;  // the latest first
};

}  // namespace

double LongestPause(double run_time, double stall_after) {
  constexpr double kShortestHang = 20;
  return std::min(stall_after, std::max(kShortestHang, run_time / 4));
}

bool IsHung(const Hang& hang, bool was_training, double longest_pause, double now) {
  if (hang.kind == HangKind::kNone || !hang.since || now - *hang.since < longest_pause)
    return false;
  if (NamesSuspects(hang)) return true;
  return std::ranges::all_of(hang.groups, [&](const RankGroup& group) {
    // Without a line that they never leave, ranks that all spin may as well be computing.
    if (group.state == RankState::kSpinning) return hang.communicates && group.own.has_value();
    if (group.state == RankState::kStopped) return hang.groups.size() > 1;  // Else it is suspended.
    return was_training || hang.communicates || group.state == RankState::kFile ||
           group.state == RankState::kData;
  });
}

void DescribeHungJob(const Hang& hang, double now, Diagnosis* diagnosis) {
  PlaceHang(hang, diagnosis);
  diagnosis->headline = HangHeadline(hang, Tense::kPresent);
  diagnosis->summary = HangSummary(hang, now);
}

std::optional<Hang> ExplainEndByHang(const RuleSet& rules, const JobRecord& record,
                                     double stall_after, JobReading* reading) {
  const JobInfo& job = record.job;
  if (!job.start_time || !job.end_time || reading->diagnosis.failure == FailureClass::kNone) {
    return std::nullopt;
  }
  std::optional<Hang> hang = EndedJob(rules, record, stall_after, reading).Explain();
  BlameBrokenLink(record, hang, *job.end_time, &reading->diagnosis);
  return hang;
}

}  // namespace gpualert
