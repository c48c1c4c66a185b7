#include "core/collect/collect.h"

#include <algorithm>

#include "core/attach/attach.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/collect/waiting_jobs.h"
#include "core/delivery/policy.h"
#include "core/history/recall.h"
#include "core/inventory/take_inventory.h"
#include "core/logs/job_files.h"
#include "core/render/plot.h"
#include "core/render/report_document.h"
#include "core/report/privacy.h"
#include "core/training/progress_reader.h"

namespace gpualert {
namespace {

using Strings = std::vector<std::string>;

// The one with the decisive line, then the batch script's, then the latest step's by rank.
std::vector<LogSource> LogsByImportance(std::vector<LogSource> logs, const Diagnosis& diagnosis) {
  const std::string decisive = diagnosis.evidence.empty() ? "" : diagnosis.evidence[0].log;
  const auto order = [&](const LogSource& log) {
    return std::tuple(log.name != decisive, log.program_rank.has_value(), log.step != "batch",
                      -ParseInteger(log.step).value_or(0));
  };
  std::stable_sort(logs.begin(), logs.end(),
                   [&](const LogSource& a, const LogSource& b) { return order(a) < order(b); });
  return logs;
}

void Remember(const Inventory& inventory, const Account& account, const Redactor& redactor,
              History* history, Report* report) {
  constexpr double kImportTime = 0.5;
  report->ran_with = SummarizeInventory(inventory);
  // Without its directory, one project's job cannot be told from another's.
  if (report->job.work_dir.empty()) return;
  history->Import(account.home, redactor, kImportTime);
  HistoryEntry entry = MakeHistoryEntry(*report, inventory);
  report->history = Recall(*history, entry);
  history->Prune();
  static_cast<void>(history->Add(std::move(entry)));  // A history must not cost a report.
}

// The controller sends all of the user's jobs, so of an array only the first few failures ask.
void NameWaitingJobs(const History& history, Report* report) {
  const JobInfo& job = report->job;
  const bool has_succeeded = job.state == JobState::kCompleted || job.state == JobState::kUnknown;
  if (!job.under_slurm || has_succeeded || job.state == JobState::kRequeued) return;
  const auto is_failed_sibling = [&](const HistoryLabel& label) {
    return label.outcome != JobOutcome::kSucceeded && label.ArrayId() == job.array_id;
  };
  if (job.array_task && std::ranges::count_if(history.labels(), is_failed_sibling) >= 3) return;
  if (const Result<std::vector<SlurmJob>> queue = LoadOwnJobs())
    report->waiting_jobs = FindWaitingJobs(job, *queue);
}

// The rest is redacted already, and can be long.
void RedactAdditions(const Redactor& redactor, Report* report) {
  Report added{.ran_with = report->ran_with,
               .history = report->history,
               .waiting_jobs = report->waiting_jobs};
  RedactReport(redactor, &added);
  std::tie(report->ran_with, report->history, report->waiting_jobs) =
      std::tie(added.ran_with, added.history, added.waiting_jobs);
}

Status WriteReportFiles(const std::string& directory, const Receipt& receipt,
                        const Report& report) {
  Status status = CreateJobDirectory(directory, report.job);
  if (status) status = SaveReceipt(directory, receipt);
  if (status) {
    status = WriteFileAtomically(directory + "/report.txt", RenderText(ReportDocument(report)));
  }
  if (status) status = WriteFileAtomically(directory + "/report.html", ReportPage(report));
  // Last, since it tells other programs that the attempt has been reported.
  return status ? WriteFileAtomically(directory + "/report.json", ReportToJson(report)) : status;
}

}  // namespace

Submission Collect(const SiteConfig& site, const UserConfig& user, const Account& account,
                   EndedAttempt ending) {
  Description description = Describe(site, user, &ending);
  Submission submission = std::move(description.submission);
  Report& report = submission.report;
  AttachRequest attach{.work_dir = ResultDirectory(ending.record),
                       .start_time = ExactStart(ending.record),
                       .end_time = ending.record.written_until,
                       .globs = ending.request.attach,
                       .logs = LogsByImportance(description.logs, report.diagnosis),
                       .ignored = site.Places(account).InUse(),
                       .copies = description.copies,
                       .content = EffectiveContent(site, submission.wishes),
                       .max_size = site.mail.max_size};
  AddNew(user.attach, &attach.globs);
  // A job that did not ask for a report must not cost the file system a scan.
  if (!submission.wishes.flagged) attach = {.logs = attach.logs, .content = attach.content};
  if (ending.is_for_digest) attach = {.content = attach.content};
  Attach(attach, description.redactor, &submission);
  RedactReport(description.redactor, &report);
  // The spare place stands in for a log directory that does not answer.
  const LogPlaces places = site.Places(account);
  if (IsForgotten(site, submission) || places.usual == places.spare) return submission;
  History history(places);
  Remember(
      TakeInventory(ending.record, account.home, description.redactor, submission.wishes.flagged),
      account, description.redactor, &history, &report);
  // A script may yet make up for a command of `gpualert run` that has failed.
  const bool is_one_command = report.job.stdout_path.empty() &&
                              std::ranges::count(report.steps, kRunStep, &StepSummary::step) > 0;
  if (!is_one_command) NameWaitingJobs(history, &report);
  RedactAdditions(description.redactor, &report);
  return submission;
}

void KeepReport(const SiteConfig& site, const Account& account, Receipt receipt,
                Submission* submission) {
  Report& report = submission->report;
  const Strings places = site.Places(account).Of(report.job.key);
  const std::optional<Receipt> earlier = LoadReceipt(OwnDirectories(places));
  submission->receipt = receipt.token = earlier ? earlier->token : RandomHex(16);
  const bool has_directory = !report.job_directory.empty();
  if (!has_directory) report.job_directory = places[0];
  Status kept = WriteReportFiles(places[0], receipt, report);
  if (kept) {
    for (const std::string& spare : OwnDirectories({places.begin() + 1, places.end()}))
      MarkReported(spare);
    return;
  }
  const std::string spare = site.Places(account).spare + "/" + report.job.key.Name();
  report.notes.push_back(kept.error().message + ", so this report is kept in " + spare + " on " +
                         HostName());
  if (!has_directory) report.job_directory = spare;
  kept = site.Places(account).MakeSpare();
  if (kept) kept = WriteReportFiles(spare, receipt, report);
  if (!kept) report.notes.back() = "this report could not be kept: " + kept.error().message;
}

}  // namespace gpualert
