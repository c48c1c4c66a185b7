// gpualert run: the same promises without the plugin. This process only logs and waits; all else is
// left to a reporter in the background.
#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "cli/commands.h"
#include "cli/request_options.h"
#include "cli/run/handover.h"
#include "cli/run/supervisor.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/capture/line_picker.h"
#include "core/config/config.h"
#include "spank/protocol/install_path.h"

namespace gpualert {
namespace {

struct Reporter {
  pid_t pid = -1;
  UniqueFd input;
};

Result<Reporter> StartReporter(const Handover& run) {
  const Arguments arguments = {HelperPath("gpualert-tools"), kReporterCommand};
  int ends[2];
  if (access(arguments[0].c_str(), X_OK) != 0 || pipe2(ends, O_CLOEXEC) != 0) {
    return Error{SystemError("cannot run " + arguments[0]).message + "; " + kMissingPartRemedy};
  }
  const UniqueFd their_end(ends[0]);
  UniqueFd input(ends[1]);
  const std::vector<char*> pointers = ArgumentPointers(arguments);
  const pid_t pid = fork();
  if (pid == 0) {
    setsid();  // so that neither Ctrl-C nor a closed terminal stops it
    dup2(their_end.get(), STDIN_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    if (!run.dry_run) dup2(STDOUT_FILENO, STDERR_FILENO);
    // Signals that were meant for the command may have come before setsid().
    sigset_t signals;
    sigfillset(&signals);
    for (const timespec now{}; sigtimedwait(&signals, nullptr, &now) > 0;) {
    }
    // Slurm sends these to every process of a job.
    for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2}) {
      if (run.place.job.under_slurm) signal(number, SIG_IGN);
    }
    sigprocmask(SIG_UNBLOCK, &signals, nullptr);
    execv(pointers[0], pointers.data());
    _exit(1);
  }
  if (pid < 0) return SystemError("cannot start a process");
  return Reporter{pid, std::move(input)};
}

void RecordEnd(const CommandEnd& end, JobInfo* job, Recorder* recorder) {
  job->end_time = WallTime();
  job->exit_code = ShellExitCode(end.wait_status);
  job->state = end.timed_out         ? JobState::kTimeout
               : job->exit_code == 0 ? JobState::kCompleted
               : end.interrupted     ? JobState::kCancelled
                                     : JobState::kFailed;
  recorder->Update(0, [&](StepRecord* step) {
    step->tasks[0].SetEnd(end.wait_status, *job->end_time);
    step->largest_rss = end.usage.ru_maxrss * 1024;
    step->cpu_seconds = CpuSeconds(end.usage);
  });
  recorder->End(0, *job->end_time);
}

// The command's own streams must stay its own, so only a person at a terminal is told.
void Warn(const std::string& problem) {
  if (isatty(STDERR_FILENO) != 0) Fail({problem});
}

// A closed standard stream would be given to the log, which would then follow itself. The command
// still finds it closed.
void ReserveClosedStreams() {
  for (int fd = 0; fd < 3; ++fd) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

// Where another reports on the job, this process has nothing to do.
int Become(Arguments command, std::optional<double> timeout) {
  if (timeout)
    command.insert(command.begin(), {"timeout", "--foreground", "--preserve-status",
                                     "--kill-after=10", fmt::format("{}", *timeout)});
  return ExecuteCommand(command);
}

int Run(const Arguments& command, const std::string& name, std::optional<double> timeout,
        Handover run) {
  const SiteConfig site = LoadSiteConfig(run.config_path);
  if (!run.dry_run && LeaveToAnother(site, run.request)) return Become(command, timeout);
  ReserveClosedStreams();
  Supervisor supervisor;
  for (const std::string& problem : site.problems) Warn(problem);
  run.config_path = site.path;
  const LogPlaces places = site.Places(CurrentAccount());
  run.place = PlaceCommand(command, name, places);
  JobInfo& job = run.place.job;
  job.time_limit = timeout;
  if (job.under_slurm) setenv(kRunVariable, job.key.job_id.c_str(), 1);

  Recorder recorder({.places = places,
                     .limits = site.logs,
                     .pick = DecisiveLinePicker(),
                     .job = job,
                     .shape = {.nodes = run.place.ranks, .array_size = job.array_size.value_or(1)},
                     .node = run.place.node});
  recorder.Begin(StepOf(run.place, run.request));
  OutputRelay relay(&recorder, job.under_slurm);
  const Result<pid_t> child = supervisor.Start(command, relay);
  if (!child) return Fail(child.error());
  relay.CloseIntakes();

  run.command = *child;
  const Result<Reporter> reporter = StartReporter(run);
  if (!reporter) Fail({"there will be no report: " + reporter.error().message});
  if (reporter) WriteAll(reporter->input.get(), EncodeHandover(run));

  const CommandEnd end = supervisor.Wait(timeout, &relay);
  supervisor.Release();
  relay.Finish();
  RecordEnd(end, &job, &recorder);
  if (const Status closed = recorder.Close(); !closed)
    Warn("the log is cut short: " + closed.error().message);
  if (reporter) WriteAll(reporter->input.get(), EncodeHandover(run));
  if (reporter && run.dry_run) waitpid(reporter->pid, nullptr, 0);
  // The end of a job's script ends the reporter too.
  if (reporter && job.under_slurm) WaitForChild(reporter->pid, kReportWait);
  ExitAs(end.wait_status);
}

}  // namespace

int RunMain(const Arguments& arguments) {
  RequestOptions options;
  std::string timeout_text;
  std::string name;
  Arguments command;
  CommandLine line{
      "run",
      "Run a command, in a Slurm job or without one, and mail one report when it ends. Its\n"
      "output, its terminal, signals and its exit status pass through.",
      "  gpualert run -- python train.py\n"
      "  gpualert run --to me@example.org --attach 'plots/*.svg' --timeout 12h -- ./train.sh",
      options.Declare()};
  line.options.push_back(
      {"--timeout", "T", "End the command after 90s, 30m, 12h...", &timeout_text});
  line.options.push_back(
      {"--name", "NAME", "What to call it, in place of its job's or its script's name", &name});
  line.options.push_back({"COMMAND", "", "The command and its arguments, after --", &command});
  const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
  if (const auto status = ParseCommandLine(line, {arguments.begin(), dashes})) return *status;
  if (dashes != arguments.end()) {
    command.insert(command.end(), command.empty() ? dashes + 1 : dashes, arguments.end());
  }

  const Result<Request> request = options.ToRequest();
  if (!request) return FailUsage(request.error());
  if (command.empty())
    return FailUsage({"no command to run; try 'gpualert run -- python train.py'"});
  std::optional<double> timeout = ParseDuration(timeout_text);
  if (!timeout) timeout = ParseDuration(timeout_text + "s");
  if (!timeout_text.empty() && timeout.value_or(0) == 0) {
    return FailUsage(
        {"--timeout: '" + timeout_text + "' is not a duration; write 90s, 30m or 12h"});
  }
  return Run(command, name, timeout,
             {.config_path = options.config_path, .request = *request, .dry_run = options.dry_run});
}

}  // namespace gpualert
