// gpualert stacks: where the ranks of a running job are, now. The job's monitors do the reading, so
// this needs only the job directory, and no step on the job's nodes.
#include <fmt/core.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/commands.h"
#include "cli/job_lookup.h"
#include "core/base/clock.h"
#include "core/base/json.h"
#include "core/base/units.h"
#include "core/hang/hang_words.h"
#include "core/hang/store.h"
#include "core/render/report_document.h"

namespace gpualert {
namespace {

bool HasWatchedStep(const JobRecord& record) {
  return std::ranges::any_of(
      record.steps, [](const StepRecord& step) { return !step.end_time && step.request.flagged; });
}

Result<AttemptEntry> FindRunningAttempt(const LogPlaces& places) {
  for (const std::string& name : ListAttemptNames(places)) {
    const std::optional<AttemptEntry> attempt = LoadAttemptEntry(places, name);
    if (!attempt || !FindReportDirectory(attempt->directories).empty()) continue;
    const Result<JobRecord> record = LoadJobRecord(attempt->directories);
    if (record && HasWatchedStep(*record)) return *attempt;
  }
  return Error{"none of your jobs is running with --gpualert; see 'gpualert list'"};
}

Result<Hang> AskForStacks(const AttemptEntry& attempt, double patience) {
  const std::string id = attempt.job.DisplayId();
  if (!FindReportDirectory(attempt.directories).empty()) {
    return Error{fmt::format("job {0} has ended; if it hung, 'gpualert show {0}' says where", id)};
  }
  const Result<JobRecord> record = LoadJobRecord(attempt.directories);
  if (!record) return record.error();
  if (!HasWatchedStep(*record)) {
    return Error{fmt::format(
        "no step of job {} is running with --gpualert, so nothing there can read its stacks", id)};
  }
  const SnapshotRequest request{.asked_at = WallTime()};
  for (const std::string& directory : record->directories) {
    if (const Status saved = SaveSnapshotRequest(directory, request); !saved) return saved.error();
  }
  for (const double start = SteadyTime();;) {
    SleepFor(std::clamp((SteadyTime() - start) / 8, 0.25, 5.0));
    Hang hang = MergeAnswers(*record, request, Answers::kToThisRequest);
    if (!hang.silent_nodes.empty() && SteadyTime() < start + patience) continue;
    if (!hang.groups.empty()) return hang;
    if (hang.silent_nodes.empty()) return Error{fmt::format("job {} has no process to read", id)};
    return Error{
        fmt::format("no node of job {} answered in {}; is it running, and do its nodes see {}?", id,
                    FormatDuration(patience), record->directories[0])};
  }
}

}  // namespace

int StacksMain(const Arguments& arguments) {
  std::string config_path;
  std::string id;
  bool json = false;
  std::optional<int> wait;
  const CommandLine line{
      "stacks",
      "Show where each rank of a running job is, and which ranks the others wait for. The job is\n"
      "not stopped or signalled. It must have been started with --gpualert or 'gpualert run'.",
      "  gpualert stacks\n  gpualert stacks --json 4812",
      {ConfigOption(&config_path),
       {"--json", "", "As one JSON object", &json},
       {"--wait", "SECONDS", "How long to wait for a node's answer; 60 by default", &wait},
       {"JOB", "", "Its id or its name; by default your latest that is running", &id}}};
  if (const auto status = ParseCommandLine(line, arguments)) return *status;
  if (wait.value_or(1) < 1) return FailUsage({"--wait must be at least 1"});
  const LogPlaces places = OpenSite(config_path).Places(CurrentAccount());
  const Result<AttemptEntry> attempt =
      id.empty() ? FindRunningAttempt(places) : FindJob(places, id);
  if (!attempt) return Fail(attempt.error());
  const Result<Hang> hang = AskForStacks(*attempt, wait ? *wait : kLongestAnswerTime);
  if (!hang) return Fail(hang.error());
  if (json) {
    fmt::print("{}\n", DumpJson(*hang, 2));
    return 0;
  }
  Document document{"", HangBlocks(*hang, attempt->job.work_dir, Detail::kFull)};
  const std::string verdict = NamesSuspects(*hang)   ? HangSummary(*hang, hang->time)
                              : hang->ranks_read > 1 ? "No rank is seen to hold the others up."
                                                     : "";
  document.blocks.insert(document.blocks.begin(),
                         Paragraph{fmt::format("Job {}{} {}", attempt->job.DisplayId(),
                                               verdict.empty() ? "" : ":", verdict)});
  fmt::print("{}", RenderText(document));
  return 0;
}

}  // namespace gpualert
