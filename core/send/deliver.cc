#include "core/send/deliver.h"

#include <syslog.h>

#include <algorithm>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/delivery/folding.h"
#include "core/delivery/post.h"
#include "core/outbox/claim.h"
#include "core/redact/redactor.h"
#include "core/report/privacy.h"
#include "core/report/submission.h"
#include "core/send/courier.h"

namespace gpualert {
namespace {

constexpr double kHelperSpendsOnBacklog = 30;

void AppendNames(const std::vector<std::string>& names, std::vector<std::string>* list) {
  list->insert(list->end(), names.begin(), names.end());
}

// Posts a report that came by way of a file. Whoever wrote that may have lacked the site's
// patterns.
bool PostDeferred(const SiteConfig& site, const Outbox& outbox, Submission submission, int episode,
                  std::vector<std::string>* parcels) {
  RedactReport(Redactor(site.redact), &submission.report);
  const auto posted = Post(site, outbox, std::move(submission), episode);
  if (posted) AppendNames(*posted, parcels);
  return static_cast<bool>(posted);
}

// Gives the parcels of the reports that were held, or whose delay has passed.
std::vector<std::string> PostDueReports(const SiteConfig& site, const Outbox& outbox,
                                        const SlurmUserLookup& slurm_user) {
  std::vector<std::string> parcels;
  TakeHeld(outbox, [&](std::string_view bytes, int episode) {
    Result<Submission> held = DecodeSubmission(bytes);
    if (!held) syslog(LOG_WARNING, "a held report stays held: %s", held.error().message.c_str());
    return held && PostDeferred(site, outbox, std::move(*held), episode, &parcels);
  });
  TakeIncoming(outbox, WallTime(), slurm_user, [&](std::string_view bytes) {
    Result<Submission> delayed = DecodeSubmission(bytes);
    if (!delayed) return false;
    const std::string claim = delayed->report.job.key.Name();
    // A caller that holds the claim itself is still at work on the full report.
    if (LookAtClaim(outbox, claim) != ClaimState::kHeld) {
      const Result<bool> taken = TakeClaim(outbox, claim, 120);
      if (taken && *taken && PostDeferred(site, outbox, std::move(*delayed), 0, &parcels)) {
        (void)FinishClaim(outbox, claim);
      }
      ReleaseClaim(outbox, claim);
    }
    return LookAtClaim(outbox, claim) == ClaimState::kFinished;
  });
  return parcels;
}

void PruneOncePerDay(const Outbox& outbox) {
  const std::string claim = TodaysPruneClaim();
  const Result<bool> taken = TakeClaim(outbox, claim, 3600);
  if (!taken || !*taken) return;
  PruneOutbox(outbox, WallTime());
  (void)FinishClaim(outbox, claim);
}

void WorkOffBacklog(const SiteConfig& site, const Outbox& outbox, const DeliveryOptions& options,
                    const std::vector<std::string>& tried, Courier* courier) {
  const bool helper = options.effort == Effort::kHelper;
  const double deadline = SteadyTime() + kHelperSpendsOnBacklog;
  CloseDueBatches(outbox, options);
  QueueDigests(site, outbox, options.effort);
  for (const std::string& name : ListParcels(outbox)) {
    if (courier == nullptr || (helper && (courier->relay_is_down() || SteadyTime() > deadline))) {
      break;
    }
    if (std::count(tried.begin(), tried.end(), name) == 0) courier->Try(name);
  }
}

}  // namespace

Result<DeliveryCounts> Deliver(const SiteConfig& site, const Outbox& outbox,
                               const DeliveryOptions& options) {
  if (!site.problems.empty()) {
    return Error{"nothing is sent until this is mended: " + Join(site.problems, "\n")};
  }
  if (const Status open = OpenOutbox(outbox); !open) return open.error();
  const bool sends = IsSenderHost(site, outbox) && !site.policy.shadow;
  Courier courier(site, outbox, options.effort, options.backs_off);
  std::vector<std::string> tried;
  const auto try_each = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (sends) courier.Try(name);
    }
    AppendNames(names, &tried);
  };
  try_each(options.first);
  try_each(PostDueReports(site, outbox, options.slurm_user));

  // Of a thousand helpers, one at a time is enough for the rest.
  const Result<bool> turn =
      options.effort == Effort::kHelper ? TakeClaim(outbox, "lock+backlog", 600) : true;
  if (turn && *turn) {
    WorkOffBacklog(site, outbox, options, tried, sends ? &courier : nullptr);
    ReleaseClaim(outbox, "lock+backlog");
    PruneOncePerDay(outbox);
  }
  return courier.counts();
}

}  // namespace gpualert
