// Each step here can be repeated without harm, and the report is marked as posted only after the
// last that must not be lost. So a caller that is killed anywhere can simply be run again.
#include "core/delivery/post.h"

#include <fmt/core.h>
#include <syslog.h>

#include <algorithm>
#include <utility>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/delivery/dispatch.h"
#include "core/delivery/ending.h"
#include "core/delivery/folding.h"
#include "core/delivery/policy.h"
#include "core/job/step_record.h"
#include "core/outbox/claim.h"
#include "core/outbox/deferred.h"
#include "core/outbox/rate_limit.h"
#include "core/report/privacy.h"
#include "core/report/submission.h"

namespace gpualert {
namespace {

// A bad node can fail a job a second; the rest is in `gpualert stats`.
constexpr int kOperationsMailsPerNodeAndHour = 3;

Submission WithoutAttachments(Submission submission, const std::string& reason) {
  while (!submission.parts.empty()) RemovePart(&submission, 0, reason);
  return submission;
}

std::string PostedName(const Report& report, int episode) {
  const std::string event =
      report.event == "end" ? "end" : fmt::format("{}{}", EventName(EventOf(report)), episode);
  return fmt::format("{}-{}-{}", report.job.uid, report.job.key.Name(), event);
}

class Posting {
 public:
  Posting(const SiteConfig& site, const Outbox& outbox, Submission submission, int episode)
      : site_(site),
        outbox_(outbox),
        submission_(std::move(submission)),
        episode_(episode),
        name_(PostedName(report_, episode)) {}

  Result<std::vector<std::string>> Run() {
    if (LookAtClaim(outbox_, "post+" + name_) == ClaimState::kFinished) return parcels_;
    const Status done = site_.problems.empty() ? Accept() : Hold();
    if (!outbox_.personal) {
      const std::string line = SyslogLine(report_, done ? outcome_ : "error");
      syslog(LOG_INFO, "%s", line.c_str());
    }
    if (!done) return done.error();
    return parcels_;
  }

 private:
  // The site's own redaction patterns may have been missed, so no attachment is kept.
  Status Hold() {
    SetStatus(DeliveryState::kWaiting,
              "the site's settings must be mended first: " + site_.problems[0]);
    const Submission held = WithoutAttachments(submission_, "the site's settings had a problem");
    return HoldReport(outbox_, name_, EncodeSubmission(held), episode_);
  }

  Status Accept() {
    if (!outbox_.personal) {
      if (Status told = TellSite(); !told) return told;
    }
    LimitContent(&submission_, EffectiveContent(site_, submission_.wishes));
    std::optional<std::string> unwanted = WhyNotWanted(site_, report_, submission_.wishes);
    if (!unwanted && submission_.wishes.webhooks.empty() && !CanSendMail(site_, outbox_)) {
      unwanted = kNoWayToMail;
    }
    if (unwanted) SetStatus(DeliveryState::kNotSent, *unwanted);
    // `watch` of one task knows no size, and would wait for the others in vain.
    if (IsArrayTask(report_.job) && (!outbox_.personal || report_.job.array_size))
      return AcceptArrayTask(!unwanted);
    if (!unwanted) {
      if (Status kept = SendOrFold(); !kept) return kept;
    }
    MarkPosted();
    return {};
  }

  Status TellSite() {
    if (report_.event == "end") {
      Ending ending = EndingOf(report_, WallTime());
      ending.name = name_;
      (void)RecordEnding(outbox_, ending);  // Statistics must not cost anyone a mail.
    }
    return IsForOperations() ? CopyToOperations() : Status();
  }

  bool IsForOperations() const {
    if (site_.policy.operations_address.empty() || site_.policy.shadow ||
        report_.diagnosis.blame != Blame::kCluster || !CanSendMail(site_, outbox_) ||
        report_.diagnosis.failure == FailureClass::kPreempted ||
        (EventOf(report_) != Event::kFail && EventOf(report_) != Event::kGpu)) {
      return false;
    }
    return AdmitMessage(outbox_, "operations-node-" + FaultyNode(report_), name_,
                        kOperationsMailsPerNodeAndHour, WallTime()) &&
           Admit("operations");
  }

  Status CopyToOperations() {
    Submission copy{.report = report_};
    copy.report.files.clear();
    copy.report.checkpoint.reset();
    LimitContent(&copy, ContentLevel::kMetadata);
    copy.report.notes = {fmt::format(
        "A copy for operations: the cluster seems to be at fault for this job of {}. It has "
        "nothing from the job's logs. `gpualert stats` shows each node's record.",
        report_.job.user)};
    const Result<std::string> parcel = QueueForOperations(
        site_, outbox_, {.name = name_ + "-operations", .job = report_.job, .payload = [&](bool) {
                           return EncodeSubmission(copy);
                         }});
    if (!parcel) return parcel.error();
    parcels_.push_back(*parcel);
    return {};
  }

  Status SendOrFold() {
    const Batch excess = ExcessBatch(submission_);
    if (!IsInBatch(outbox_, excess, name_) && Admit("mails")) return Send();
    SetStatus(DeliveryState::kFolded,
              fmt::format("over the limit of {} an hour, so it will be in a digest",
                          Count(site_.policy.mails_per_hour, "mail")));
    return FoldIntoBatch(outbox_, excess, name_, submission_, true);
  }

  // The first failure and the first of each live event go out at once; all go into the tally.
  Status AcceptArrayTask(bool wanted) {
    const bool live = report_.event != "end";
    const bool final = !live && report_.job.state != JobState::kRequeued;
    // Under `gpualert run` each task's time is that of its own start, and tells of no reused id.
    JobInfo task = report_.job;
    const bool is_of_run = outbox_.personal && (live || std::ranges::count(report_.steps, kRunStep,
                                                                           &StepSummary::step) > 0);
    if (is_of_run) task.key.submitted = 0;
    const Result<Batch> batch = JoinArrayBatch(outbox_, task);
    if (!batch) return batch.error();
    const std::string role(EventName(EventOf(report_)));
    const bool at_once = wanted && (live || IsFinalFailure(report_)) &&
                         IsFirstInBatch(outbox_, *batch, role, name_) && Admit("mails");
    if (at_once) {
      if (Status sent = Send(); !sent) return sent;
    } else if (wanted) {
      SetStatus(DeliveryState::kFolded, "it will be in the digest of array " + batch->array_id);
    }
    const std::string item =
        final ? fmt::format("{}{}", kTaskItemPrefix, *report_.job.array_task) : name_;
    Status folded = FoldIntoBatch(outbox_, *batch, item, submission_, wanted && !at_once);
    if (!folded) return folded;
    MarkPosted();  // From here on, `flush` would finish the work.
    if (final && CountTaskResult(outbox_, *batch)) {
      CloseBatch(outbox_, *batch);
      for (std::string& parcel : QueueDigests(site_, outbox_, Effort::kHelper)) {
        parcels_.push_back(std::move(parcel));
      }
    }
    return {};
  }

  Status Send() {
    const auto payload = [&](bool with_attachments) {
      if (with_attachments) return EncodeSubmission(submission_);
      return EncodeSubmission(WithoutAttachments(submission_, "there was no room for it"));
    };
    const Result<std::vector<std::string>> queued = QueueDispatch(
        site_, outbox_,
        {name_, report_.job, submission_.wishes, {submission_.receipt}, true, false, payload});
    if (!queued) return queued.error();
    parcels_.insert(parcels_.begin(), queued->begin(), queued->end());
    outcome_ = queued->empty() ? "failed" : "queued";
    return {};
  }

  bool Admit(std::string_view kind) const {
    return AdmitMessage(outbox_, fmt::format("{}-{}", kind, report_.job.uid), name_,
                        site_.policy.mails_per_hour, WallTime());
  }

  void SetStatus(DeliveryState state, const std::string& detail) {
    WriteChannelStatus(outbox_, report_.job.uid, submission_.receipt, 0,
                       {.state = state, .detail = detail});
    outcome_ = DeliveryStateName(state);
  }

  // Without the mark, a second call would only repeat these steps.
  void MarkPosted() { (void)FinishClaim(outbox_, "post+" + name_); }

  const SiteConfig& site_;
  const Outbox& outbox_;
  Submission submission_;
  const Report& report_ = submission_.report;
  int episode_;
  std::string name_;
  std::string_view outcome_;
  std::vector<std::string> parcels_;
};

}  // namespace

Result<std::vector<std::string>> Post(const SiteConfig& site, const Outbox& outbox,
                                      Submission submission, int episode) {
  if (const Status open = OpenOutbox(outbox); !open) return open.error();
  return Posting(site, outbox, std::move(submission), episode).Run();
}

Status DropDelayed(const std::string& outbox_path, const Submission& submission, double delay) {
  return DropIncoming({outbox_path}, EncodeSubmission(submission), WallTime() + delay);
}

}  // namespace gpualert
