// The background half of `gpualert run`: it raises live events while the command runs, and reports
// on its end. See handover.h.
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/own_report.h"
#include "cli/run/handover.h"
#include "core/base/clock.h"
#include "core/base/process.h"
#include "core/base/process_files.h"
#include "core/live/episodes.h"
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

int WatchRun(const OwnReporter& reporter, const Handover& run) {
  WatchSetup setup{reporter.account(), reporter.site(), reporter.user(), run.job,
                   run.job.node_list};
  setup.find_processes = [&] {
    std::vector<pid_t> processes = FindDescendants({run.command});
    processes.push_back(run.command);
    return processes;
  };
  // In a process of its own, so that a slow relay holds up neither the watching nor the end.
  setup.send = [&](const Submission& alert) {
    if (run.dry_run) return;
    static_cast<void>(
        ForkChild([&] { return reporter.Send(alert, EpisodeOf(alert.report)) ? 0 : 1; }));
  };
  WatchCommand(setup, kRunStep, STDIN_FILENO);
  return 0;
}

}  // namespace

int ReportRunMain(const Arguments& /*arguments*/) {
  CloseOtherDescriptors({});
  Result<Handover> run = ReadHandover();
  if (!run) return 1;
  const OwnReporter reporter(run->config_path);
  if (const Result<pid_t> watcher = ForkChild([&] { return WatchRun(reporter, *run); })) {
    waitpid(*watcher, nullptr, 0);
  }

  EndedAttempt ending{.request = run->request};
  if (Result<Handover> ended = ReadHandover()) {
    run->job = ended->job;
  } else {
    run->job.state = JobState::kUnknown;
    run->job.end_time = WallTime();
    ending.notes.emplace_back("gpualert run was killed, so the command's end was not seen");
  }
  Result<JobRecord> record =
      LoadJobRecord(reporter.site().Places(reporter.account()).Of(run->job.key));
  if (record) {
    ending.record = std::move(*record);
  } else {
    ending.notes.push_back(record.error().message);
  }
  ending.record.job = run->job;
  const Report report = reporter.Conclude(std::move(ending), run->dry_run).report;
  if (run->dry_run) {
    fmt::print(stderr, "\nSubject: {}\n\n{}", Subject(report), RenderText(ReportDocument(report)));
  }
  return 0;
}

}  // namespace gpualert
