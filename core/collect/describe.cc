#include "core/collect/describe.h"

#include <algorithm>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/collect/own_work.h"
#include "core/collect/summarize.h"
#include "core/collect/wishes.h"
#include "core/diagnosis/job_reader.h"
#include "core/hang/hung_job.h"
#include "core/report/privacy.h"

namespace gpualert {
namespace {

using Strings = std::vector<std::string>;

// The batch script's own output files. They stand in for its log where that is missing or was cut
// short, and are otherwise only copies of it, which this returns.
Strings UseOutputFiles(EndedAttempt* ending) {
  JobRecord& record = ending->record;
  const bool logged = std::any_of(record.steps.begin(), record.steps.end(), [](const auto& step) {
    return step.step == "batch" && step.end_time;
  });
  Strings copies;
  std::vector<LogSource> readable;
  for (const LogSource& output : OutputFileLogs(record.job)) {
    if (logged) {
      copies.push_back(output.paths[0]);
    } else if (const Result<UniqueFd> file = OpenRegularFile(output.paths[0])) {
      readable.push_back(output);
    } else if (record.logs.empty()) {
      ending->notes.push_back(file.error().message);
    }
  }
  if (readable.empty()) return copies;
  std::erase_if(record.logs, [](const LogSource& log) { return log.step == "batch"; });
  record.logs.insert(record.logs.begin(), readable.begin(), readable.end());
  return {};
}

// A job that did not ask for a report must not cost the file system a scan.
JobReading ReadEndedJob(const RuleSet& rules, const JobRecord& record, bool flagged) {
  // Without a working directory, which may be one that does not answer, no file of its own is read.
  if (ResultDirectory(record).empty()) return ReadJob(rules, record, {});
  const Search search =
      record.job.state == JobState::kCompleted ? Search::kTraining : Search::kEverything;
  JobFiles files = FindJobFiles(record, flagged ? search : Search::kClaimsOnly);
  SettleJobFiles(record, &files);
  return ReadJob(rules, record, files);
}

Report DescribeEnding(const EndedAttempt& ending, const JobReading& reading) {
  const JobRecord& record = ending.record;
  Report report;
  report.time = WallTime();
  report.job = record.job;
  report.diagnosis = reading.diagnosis;
  report.steps = SummarizeSteps(record.steps);
  report.progress = reading.progress;
  report.usage = SummarizeUsage(record.steps);
  report.gpus = record.gpus;
  report.ports = record.ports;
  report.alerts = record.alerts;
  report.notes = ending.notes;
  AddNew(reading.notes, &report.notes);
  if (!record.directories.empty()) report.job_directory = record.directories[0];
  for (const StepRecord& step : record.steps) {
    if (report.notes.size() < 20) AddNew(step.notes, &report.notes);
  }
  return report;
}

}  // namespace

Description Describe(const SiteConfig& site, const UserConfig& user, EndedAttempt* ending) {
  for (const StepRecord& step : ending->record.steps) {
    if (step.request.flagged) ending->request = MergeRequests(ending->request, step.request);
  }
  // Beside the plugin, `gpualert run` leaves only its options.
  std::erase_if(ending->record.steps,
                [](const StepRecord& step) { return step.step == kRunStep && step.tasks.empty(); });
  const Strings copies = UseOutputFiles(ending);
  ForgiveShell(&ending->record, &ending->notes);
  AddNew(DescribeRemovedSteps(ending->record.steps), &ending->notes);
  if (ending->record.job.state == JobState::kFailed) CountLinkXids(&ending->record.gpus);
  const RuleSet rules(RuleDirectories(site, user));
  Strings patterns = site.redact;
  AddNew(user.redact, &patterns);
  Redactor redactor(patterns);

  JobReading reading = ReadEndedJob(rules, OwnWork(ending->record, ending->request.flagged),
                                    ending->request.flagged);
  std::optional<Hang> hang =
      ExplainEndByHang(rules, ending->record, StallAfter(ending->request, user), &reading);
  Submission submission{DescribeEnding(*ending, reading), {}, MakeWishes(ending->request, user)};
  Report& report = submission.report;
  report.hang = std::move(hang);
  const Strings& damaged = ending->record.problems;
  for (const Strings* problems :
       {&user.problems, &rules.problems(), &redactor.problems(), &damaged}) {
    AddNew({problems->begin(), problems->begin() + std::min<ptrdiff_t>(problems->size(), 5)},
           &report.notes);
  }

  return {std::move(submission), std::move(redactor), copies, std::move(reading.logs)};
}

bool IsForgotten(const SiteConfig& site, const Submission& submission) {
  return site.logs.keep == Keep::kFailures && !submission.wishes.flagged &&
         EventOf(submission.report) == Event::kSuccess;
}

void PruneLogs(const SiteConfig& site, const Account& account, const AttemptKey& current,
               const RunningCheck& may_be_running) {
  const LogPlaces places = site.Places(account);
  for (const std::string& place : places.InUse()) {
    const bool spare = place == places.spare;
    PruneJobDirectories(place,
                        {site.logs.max_age, spare ? site.logs.max_spare / 2 : site.logs.max_total,
                         current.Name(), may_be_running, spare});
  }
}

Submission CollectMetadata(const SiteConfig& site, const JobInfo& job, const Request& request,
                           const std::string& why) {
  EndedAttempt ending{.notes = {why}};
  ending.record.job = job;
  Submission submission{DescribeEnding(ending, ReadJob(RuleSet(), ending.record, {})),
                        {},
                        MakeWishes(request, UserConfig())};
  RedactReport(Redactor(site.redact), &submission.report);
  return submission;
}

}  // namespace gpualert
