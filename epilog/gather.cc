#include "epilog/gather.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <csignal>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/job/stall_mark.h"
#include "core/report/submission.h"
#include "epilog/await_logs.h"
#include "epilog/duty.h"
#include "epilog/election.h"
#include "spank/protocol/frames.h"

namespace gpualert {
namespace {

constexpr double kStalledAfter = 5;

// A file server that is down makes a process wait for ever, so a child tries it first.
bool Answers(const std::string& path, bool for_writing) {
  const Result<pid_t> probe = ForkChild([&] {
    for (const int fd : {kFieldsFd, kPeerFd}) close(fd);  // but not a StallMark's lock
    if (for_writing && MakeDirectories(path)) utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
    return ListDirectory(path).empty() ? 1 : 0;
  });
  if (!probe || WaitForChild(*probe, kStalledAfter)) return true;
  kill(*probe, SIGKILL);
  return false;
}

bool LogDirectoryAnswers(const LogPlaces& places, const std::string& directory) {
  StallMark mark = StallMark::Look(places);
  // One that merely tries the directory, and finds it well again, holds the lock for a moment.
  for (int looks = 0; mark.state() == StallMark::State::kStuck; ++looks) {
    if (looks == 4) return false;
    SleepFor(0.25);
    mark = StallMark::Look(places);
  }
  if (Answers(directory, /*for_writing=*/true)) return mark.Clear(), true;
  StallMark::Set(places);
  return false;
}

// Steers around the directories that don't answer, and says so.
std::vector<std::string> AvoidStalledPlaces(SiteConfig* site, Account* account, JobInfo* job) {
  std::vector<std::string> notes;
  const auto note = [&](const std::string& path, const char* loss) {
    notes.push_back(fmt::format("{} did not answer, so {}", path, loss));
  };
  const LogPlaces places = site->Places(*account);
  if (const std::string logs = places.Of(job->key)[0]; !LogDirectoryAnswers(places, logs)) {
    note(logs, "the logs there were not read");
    site->log_dir = places.MakeSpare() ? places.spare : "/nonexistent";
  }
  if (const std::string settings = DirName(UserConfigPath(*account)); !Answers(settings, false)) {
    note(settings, "your settings were not read");
    site->log_dir = ExpandUserPath(site->log_dir, *account);
    account->home = "/nonexistent";
  }
  if (!job->work_dir.empty() && !Answers(job->work_dir, false)) {
    note(job->work_dir, "no artifacts were looked for");
    job->work_dir = job->stdout_path = job->stderr_path = "";
  }
  return notes;
}

// The vote is a link, which is made with its content in one step, even on a full disk.
bool NamesAnotherReporter(const std::string& directory, const std::string& node) {
  if (OwnDirectories({directory}).empty()) return false;
  const std::string path = directory + "/reporter";
  if (symlink(node.c_str(), path.c_str()) == 0) return false;
  char reporter[256] = "";
  return readlink(path.c_str(), reporter, sizeof reporter - 1) > 0 && reporter != node;
}

}  // namespace

std::optional<Gathered> Gather(const Assignment& assignment, SlurmFacts facts,
                               const Fields& order) {
  Gathered gathered{assignment.LoadSite(), assignment.Owner()};
  std::vector<std::string> notes =
      AvoidStalledPlaces(&gathered.site, &gathered.account, &facts.job);
  const std::vector<std::string> places = gathered.site.Places(gathered.account).Of(facts.job.key);
  const Candidacy elected{
      .claim = order.Number("taking_over") != 0 ? ClaimState::kExpired : ClaimState::kAbsent,
      .directory_names_another = NamesAnotherReporter(places[0], assignment.fields.Get("node"))};
  if (Elect(elected) == Decision::kYield) return std::nullopt;

  EndedAttempt& ending = gathered.ending =
      AwaitLogs(places, facts.job, assignment.identity.slurm_id);
  if (!facts.problem.empty()) notes.push_back(facts.problem);
  if (assignment.identity.launched && ending.record.steps.empty()) {
    notes.push_back("the job's own logs are missing: " + places[0] +
                    " could not be made or read, or the logger died at its start");
  }
  ending.notes.insert(ending.notes.begin(), notes.begin(), notes.end());
  // A node on which no step ran has these only from the job directory.
  if (!facts.job.start_time) facts.job.start_time = ending.record.job.start_time;
  if (!facts.job.array_size) facts.job.array_size = ending.record.job.array_size;
  ending.record.job = facts.job;
  ending.request = FindDuty(assignment).request;
  return gathered;
}

void HandIn(const Gathered& gathered, const Submission& submission) {
  SendFrame(kPeerFd, FrameKind::kReport, EncodeSubmission(submission));
  const AttemptKey& key = submission.report.job.key;
  if (!IsForgotten(gathered.site, submission))
    return PruneLogs(gathered.site, gathered.account, key, MayBeRunning);
  for (const std::string& directory :
       OwnDirectories(gathered.site.Places(gathered.account).Of(key)))
    RemoveTree(directory);
}

}  // namespace gpualert
