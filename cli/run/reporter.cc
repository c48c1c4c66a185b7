// The background half of `gpualert run`: it raises live events while the command runs, and reports
// on its end. See handover.h.
//
// In a job, Slurm kills it as soon as the script has ended, which a time limit or a cancel can
// bring about at any moment. So it first leaves a reporting job, and takes that back once the user
// has been told.
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cli/commands.h"
#include "cli/orders/reporting_job.h"
#include "cli/own_report.h"
#include "cli/run/ending.h"
#include "cli/run/handover.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/collect/wishes.h"
#include "core/live/watch_command.h"
#include "core/render/report_document.h"

namespace gpualert {
namespace {

// Unbuffered, so that standard input is readable exactly when the next line has come.
Result<Handover> ReadHandover() {
  std::string line;
  for (char c = 0; read(STDIN_FILENO, &c, 1) == 1 && c != '\n';) line += c;
  return DecodeHandover(line);
}

// The tasks that srun starts are slurmd's children, not its own.
std::vector<pid_t> FindRunsProcesses(const Handover& run) {
  std::vector<pid_t> processes = FindDescendants({run.command});
  processes.push_back(run.command);
  const auto name_of = [](pid_t pid) {
    return ReadProcessStatus(pid).value_or(ProcessStatus()).name;
  };
  const bool has_srun =
      std::ranges::any_of(processes, [&](pid_t pid) { return name_of(pid) == "srun"; });
  if (!run.place.job.under_slurm || (!has_srun && run.place.ranks == 1)) return processes;
  const char* own_step = run.place.ranks > 1 ? getenv("SLURM_STEP_ID") : nullptr;
  for (const pid_t pid : ListProcesses()) {
    if (name_of(pid).starts_with("gpualert") || std::ranges::count(processes, pid) > 0) continue;
    Variables theirs = ReadProcessVariables(pid);
    if (theirs[kRunVariable] == run.place.job.key.job_id &&
        theirs["SLURMD_NODENAME"] == run.place.node &&
        (own_step == nullptr ? !theirs["SLURM_STEP_ID"].empty()
                             : theirs["SLURM_STEP_ID"] == own_step)) {
      processes.push_back(pid);
    }
  }
  return processes;
}

int WatchRun(const OwnReporter& reporter, const Handover& run) {
  const JobInfo& job = run.place.job;
  WatchSetup setup{reporter.account(), reporter.site(), reporter.user(), job, run.place.node};
  setup.user.alerts.stall_after = StallAfter(run.request, setup.user);
  setup.find_processes = [&] { return FindRunsProcesses(run); };
  if (job.under_slurm) {
    setup.ask_status = [&]() -> std::optional<JobStatus> {
      const Result<SlurmJob> record = LoadJob(job.key.job_id);
      if (!record) return std::nullopt;
      JobStatus status{WithJobsLimits(job, *record), record->deadline, record->suspended,
                       record->suspend_time};
      status.job.state = record->info.state;
      return status;
    };
  }
  // In a process of its own, so that a slow relay holds up neither the watching nor the end.
  setup.send = [&](const Submission& alert) {
    if (run.dry_run) return;
    static_cast<void>(
        ForkChild([&] { return reporter.SendAlert(alert, EpisodeOf(alert.report)) ? 0 : 1; }));
  };
  WatchCommand(setup, kRunStep, STDIN_FILENO);
  return 0;
}

void InsureAgainstKill(const OwnReporter& reporter, const Handover& run) {
  const JobInfo& job = run.place.job;
  if (HasOrderForWholeJob(reporter.places(), job)) return;
  Order order{
      .config_path = run.config_path, .request = run.request, .job = job, .is_for_run = true};
  if (!SaveOrder(reporter.places(), order)) return;
  // Refused, it still leaves the order for the user's next command.
  if (const Result<SlurmJob> record = LoadJob(job.key.job_id))
    static_cast<void>(LeaveReportingJob(reporter.places(), reporter.user(), *record, &order));
}

// Of the tasks of one srun, the last to succeed reports, or the first to fail. That one gives the
// others a moment to end, since its error may be only the echo of theirs.
bool WinsReport(const std::string& directory, const Placement& place) {
  constexpr double kForOthers = 3;
  const std::string ended = directory + "/live/ended";
  if (!MakeDirectories(ended) || !WriteFileAtomically(fmt::format("{}/{}", ended, place.rank), ""))
    return place.rank == 0;
  const bool has_failed = place.job.state != JobState::kCompleted;
  for (const double deadline = SteadyTime() + kForOthers;
       std::ssize(ListDirectory(ended)) < place.ranks; SleepFor(0.1)) {
    if (!has_failed) return false;
    if (SteadyTime() > deadline) break;
  }
  if (CreateFileExclusively(directory + "/live/reporter", place.node)) return true;
  // Under --kill-on-bad-exit, this task's end would kill the one that reports.
  for (const double deadline = SteadyTime() + kReportWait;
       has_failed && SteadyTime() < deadline && !PathExists(directory + "/live/reported");)
    SleepFor(0.1);
  return false;
}

// `gpualert run -- srun --gpualert ...` has turned the plugin on.
bool HasPluginsRecord(const LogPlaces& places, const AttemptKey& own) {
  return std::ranges::any_of(ListAttemptNames(places), [&](const std::string& name) {
    const std::optional<AttemptKey> key =
        Has(name, "-" + own.job_id + "-") ? AttemptKey::FromName(name) : std::nullopt;
    const std::string directory = places.usual + "/" + name;
    return key && key->cluster == own.cluster && key->restart == own.restart &&
           !PathExists(directory + "/report.json") &&
           !MatchingFiles(directory + "/steps/[0-9]*").empty();
  });
}

Report ConcludeInJob(const Handover& run, OwnReporter* reporter) {
  const LogPlaces places = reporter->places();
  const JobInfo& job = run.place.job;
  const Result<SlurmJob> record = LoadJob(job.key.job_id);
  const bool is_covered = HasOrderForWholeJob(places, job) || HasPluginsRecord(places, job.key);
  Report report =
      reporter->Conclude(EndOfRun(places, job, run.request, record ? &*record : nullptr),
                         run.dry_run  ? kDryRun
                         : is_covered ? "the report of the whole job is sent instead"
                                      : "");
  if (!run.dry_run) reporter->SendQueued();
  // The reporting job may run where there is a way out, and otherwise has Slurm's own mail.
  const Result<Order> order = LoadOrder(OrderPath(places, {.job = job, .is_for_run = true}));
  if (order && !reporter->is_user_untold()) CloseOrder(places, *order);
  return report;
}

}  // namespace

int ReportRunMain(const Arguments& /*arguments*/) {
  CloseOtherDescriptors({});
  Result<Handover> run = ReadHandover();
  if (!run) return 1;
  const bool is_in_job = run->place.job.under_slurm;
  OwnReporter reporter(run->config_path);
  const Result<pid_t> watcher =
      run->place.watches ? ForkChild([&] { return WatchRun(reporter, *run); }) : Error();
  if (is_in_job && run->place.rank == 0 && !run->dry_run) InsureAgainstKill(reporter, *run);
  if (watcher) waitpid(*watcher, nullptr, 0);
  if (Result<Handover> ended = ReadHandover()) run = std::move(ended);

  const Placement& place = run->place;
  const std::string directory = reporter.places().Of(place.job.key)[0];
  if (place.ranks > 1 && !WinsReport(directory, place)) return 0;
  Report report;
  if (is_in_job) {
    report = ConcludeInJob(*run, &reporter);
    if (place.ranks > 1) static_cast<void>(WriteFileAtomically(directory + "/live/reported", ""));
  } else {
    report = reporter.Conclude(EndOfRun(reporter.places(), place.job, run->request, nullptr),
                               run->dry_run ? kDryRun : "");
    if (!run->dry_run) reporter.SendQueued();
  }
  reporter.Prune();
  if (run->dry_run)
    fmt::print(stderr, "\nSubject: {}\n\n{}", Subject(report), RenderText(ReportDocument(report)));
  return 0;
}

}  // namespace gpualert
