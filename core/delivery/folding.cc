#include "core/delivery/folding.h"

#include <fmt/core.h>
#include <syslog.h>

#include <algorithm>
#include <cerrno>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/delivery/digest.h"
#include "core/delivery/dispatch.h"
#include "core/delivery/policy.h"
#include "core/outbox/claim.h"
#include "core/outbox/rate_limit.h"
#include "core/outbox/record.h"
#include "core/report/submission.h"

namespace gpualert {
namespace {

constexpr double kExcessGathersFor = 900;
constexpr double kLastHelpersFinishIn = 120;  // after Slurm has ended an array's last task
constexpr double kSilentArrayEndsAfter = 5 * 86400;

bool IsDue(const Outbox& outbox, const Batch& batch, const DeliveryOptions& options) {
  const bool at_once = options.effort == Effort::kAll;
  if (batch.array_id.empty()) return at_once || WallTime() - batch.opened >= kExcessGathersFor;
  if (options.effort == Effort::kHelper) return false;
  if (HasAllTaskResults(outbox, batch)) return true;
  const double silence = WallTime() - LastChangeOfBatch(outbox, batch);
  if (!at_once && silence < kLastHelpersFinishIn) return false;
  const std::optional<bool> active = options.array_is_active
                                         ? options.array_is_active(batch.cluster, batch.array_id)
                                         : std::nullopt;
  return active ? !*active : silence > kSilentArrayEndsAfter;
}

void AwaitLastTasks(const Outbox& outbox, const std::vector<Batch>& batches, double quiet) {
  std::vector<double> before;
  for (int round = 0; round < 10; ++round) {
    std::vector<double> changes;
    for (const Batch& batch : batches) {
      if (!batch.array_id.empty()) changes.push_back(LastChangeOfBatch(outbox, batch));
    }
    if (changes == before) return;
    before = changes;
    SleepFor(quiet);
  }
}

// Gives no parcel if none of its reports is wanted, and an Error if it has to wait.
Result<std::vector<std::string>> QueueDigest(const SiteConfig& site, const Outbox& outbox,
                                             const std::string& closed, const Batch& batch,
                                             Effort effort) {
  const auto admit = [&] {
    return effort == Effort::kAll || AdmitMessage(outbox, fmt::format("digests-{}", batch.uid),
                                                  closed, site.policy.mails_per_hour, WallTime());
  };
  const Error over_limit{"over the rate limit", EAGAIN};
  // Only a wanted digest counts against the limit; the mark saves reading it on every pass.
  const std::string waiting_mark = outbox / ("claims/over-limit+" + closed);
  if (PathExists(waiting_mark) && !admit()) return over_limit;

  Digest digest{.array_id = batch.array_id,
                .array_size = batch.array_size,
                .mails_per_hour = site.policy.mails_per_hour};
  Dispatch dispatch{.name = closed, .threaded = !batch.array_id.empty(), .digest = true};
  bool wanted = false;
  const Status read = ReadClosedItems(outbox, closed, [&](std::string_view bytes) {
    const Result<Submission> item = DecodeSubmission(bytes);
    if (!item) return;
    digest.Add(item->report);
    if (!item->receipt.empty()) dispatch.receipts.push_back(item->receipt);
    if (wanted || WhyNotWanted(site, item->report, item->wishes)) return;
    wanted = true;
    dispatch.job = item->report.job;
    dispatch.wishes = item->wishes;
    digest.may_attach = EffectiveContent(site, item->wishes) >= ContentLevel::kLogs;
  });
  if (!read) return read.error();
  if (!wanted) {
    WriteParcelStatus(outbox, {.uid = batch.uid, .receipts = dispatch.receipts},
                      DeliveryState::kNotSent, "the site's policy no longer allows it");
    return std::vector<std::string>();
  }
  if (!admit()) {
    (void)MarkOnce(waiting_mark, "yes");
    return over_limit;
  }
  dispatch.payload = [&](bool /*with_attachments*/) { return EncodeRecord(digest); };
  return QueueDispatch(site, outbox, dispatch);
}

}  // namespace

Result<Batch> JoinArrayBatch(const Outbox& outbox, const JobInfo& job) {
  // The stamp is not in the name, because a task whose submission the plugin missed has none.
  const Batch batch{
      .name = fmt::format("{}-{}-array", job.uid, AttemptKey{job.key.cluster, job.array_id}.Name()),
      .uid = job.uid,
      .opened = WallTime(),
      .cluster = job.key.cluster,
      .array_id = job.array_id,
      .submitted = job.key.submitted,
      .array_size = job.array_size};
  Result<Batch> open = OpenBatch(outbox, batch);
  if (open && open->submitted != 0 && open->submitted < batch.submitted) {  // The id was reused.
    CloseBatch(outbox, *open);
    return OpenBatch(outbox, batch);
  }
  if (open && !open->array_size) open->array_size = job.array_size;
  return open;
}

Result<Batch> OpenBatchOfEndedArray(const Outbox& outbox, const JobInfo& job) {
  Result<Batch> batch = JoinArrayBatch(outbox, job);
  if (batch) IsFirstInBatch(outbox, *batch, std::string(EventName(Event::kFail)), "none");
  return batch;
}

Batch ExcessBatch(const Submission& submission) {
  const JobInfo& job = submission.report.job;
  std::string audience = Join(submission.wishes.to, ",") + " " + job.mail_user;
  for (const Webhook& webhook : submission.wishes.webhooks) audience += " " + webhook.url;
  return {.name = fmt::format("{}-excess-{}", job.uid, ShortHash(audience)),
          .uid = job.uid,
          .opened = WallTime()};
}

Status FoldIntoBatch(const Outbox& outbox, const Batch& batch, const std::string& item,
                     const Submission& submission, bool decides_status) {
  const Report& report = submission.report;
  Submission slim{.wishes = submission.wishes, .receipt = decides_status ? submission.receipt : ""};
  slim.report.event = report.event;
  slim.report.job = report.job;
  slim.report.diagnosis = report.diagnosis;
  slim.report.diagnosis.context.clear();
  slim.report.time = report.time;
  slim.report.progress = report.progress;
  slim.report.progress.curves.resize(std::min<size_t>(report.progress.curves.size(), 1));
  for (Curve& curve : slim.report.progress.curves) {  // An array may have thousands.
    const size_t every = curve.points.size() / 64 + 1;
    size_t index = 0;
    std::erase_if(curve.points, [&](const CurvePoint&) { return index++ % every != 0; });
  }
  slim.report.ran_with.parameters = report.ran_with.parameters;
  slim.report.history = report.history;
  slim.report.waiting_jobs = report.waiting_jobs;
  return AddToBatch(outbox, batch, item, EncodeSubmission(slim));
}

void CloseDueBatches(const Outbox& outbox, const DeliveryOptions& options) {
  std::vector<Batch> due = ListOpenBatches(outbox);
  std::erase_if(due, [&](const Batch& batch) { return !IsDue(outbox, batch, options); });
  if (options.effort == Effort::kAll) AwaitLastTasks(outbox, due, options.quiet_before_closing);
  for (const Batch& batch : due) CloseBatch(outbox, batch);
}

std::vector<std::string> QueueDigests(const SiteConfig& site, const Outbox& outbox, Effort effort) {
  std::vector<std::string> names;
  for (const std::string& closed : ListClosedBatches(outbox)) {
    const std::string claim = "digest+" + closed;
    if (const Result<bool> taken = TakeClaim(outbox, claim, 600); taken && *taken) {
      const Result<Batch> batch = ReadClosedBatch(outbox, closed);
      const Result<std::vector<std::string>> queued =
          batch ? QueueDigest(site, outbox, closed, *batch, effort) : batch.error();
      if (queued) {
        names.insert(names.end(), queued->begin(), queued->end());
        (void)FinishClaim(outbox, claim);
      } else if (queued.error().system_error != EAGAIN) {
        syslog(LOG_WARNING, "the digest %s waits: %s", closed.c_str(),
               queued.error().message.c_str());
      }
      ReleaseClaim(outbox, claim);
    }
    if (LookAtClaim(outbox, claim) == ClaimState::kFinished) RemoveClosedBatch(outbox, closed);
  }
  return names;
}

}  // namespace gpualert
