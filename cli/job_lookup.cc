#include "cli/job_lookup.h"

#include <fmt/core.h>

#include "cli/catch_up.h"
#include "cli/command.h"
#include "cli/job_index.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/config/config.h"
#include "core/job/receipt.h"
#include "core/outbox/status.h"

namespace gpualert {

SiteConfig OpenSite(const std::string& config_path) {
  SiteConfig site = LoadSiteConfig(config_path);
  for (const std::string& problem : site.problems) Fail({problem});
  CatchUp(site);
  return site;
}

Result<AttemptEntry> FindJob(const LogPlaces& places, const std::string& job) {
  Result<AttemptEntry> by_id = FindAttempt(places, job);
  if (by_id || by_id.error().system_error != ENOENT || job.empty() || ParseInteger(job))
    return by_id;
  const JobIndex index(places);
  for (size_t i = 0; i < index.size(); ++i) {
    const std::optional<IndexedJob> named = index.At(i);
    if (!named || index.JobNameOf(*named) != job) continue;
    if (std::optional<AttemptEntry> attempt = index.Open(*named)) return std::move(*attempt);
  }
  return by_id;
}

std::optional<double> LastWriteTime(const JobInfo& job) {
  if (!job.end_time) return std::nullopt;
  return *job.end_time +
         (job.state == JobState::kCompleted || job.state == JobState::kFailed ? 3 : 60);
}

Result<JobRecord> LoadAttempt(const AttemptEntry& attempt) {
  Result<JobRecord> record = LoadJobRecord(attempt.directories, RecordOwner::kAnyone);
  if (record && record->logs.empty()) record->logs = OutputFileLogs(record->job);
  return record;
}

std::string FindReportDirectory(const std::vector<std::string>& directories) {
  for (const std::string& directory : directories) {
    if (PathExists(directory + "/report.json")) return directory;
  }
  return "";
}

Result<Report> LoadReport(const std::vector<std::string>& directories) {
  const std::string directory = FindReportDirectory(directories);
  if (directory.empty()) return Error{"there is no report yet", ENOENT};
  const Result<std::string> text = ReadFile(directory + "/report.json", kMaxReportFileSize);
  if (!text) return text.error();
  Result<Report> report = ReportFromJson(*text);
  if (report) return report;
  return Error{fmt::format("cannot read {}/report.json: {}", directory, report.error().message)};
}

std::string MailStatus::Describe() const {
  return PrintableLine(ReplaceAll(state, "_", " ") + (detail.empty() ? "" : ": " + detail));
}

MailStatus LookUpMail(uint32_t uid, const std::vector<std::string>& directories) {
  const std::optional<Receipt> receipt = LoadReceipt(directories);
  if (!receipt) return {};
  if (const auto status = ReadDeliveryStatus({receipt->outbox}, uid, receipt->token)) {
    MailStatus mail{std::string(DeliveryStateName(status->mail.state)), status->mail.detail};
    for (const ChannelStatus& webhook : status->webhooks) {
      mail.detail += fmt::format(
          "; {} {}", webhook.channel,
          MailStatus{std::string(DeliveryStateName(webhook.state)), webhook.detail}.Describe());
    }
    return mail;
  }
  if (!receipt->problem.empty()) return {"not_sent", receipt->problem};
  return {"unknown", fmt::format("its status is in {} on {}", receipt->outbox, receipt->host)};
}

}  // namespace gpualert
