#include "cli/own_report.h"

#include "cli/job_lookup.h"
#include "core/config/mail_defaults.h"
#include "core/delivery/policy.h"
#include "core/delivery/post.h"
#include "core/send/deliver.h"
#include "core/slurm/controller.h"

namespace gpualert {

OwnReporter::OwnReporter(const std::string& config_path, bool login_node_can_mail)
    : account_(CurrentAccount()),
      site_(LoadSiteConfig(config_path)),
      user_(LoadUserConfig(account_, site_)),
      is_in_job_(getenv("SLURMD_NODENAME") != nullptr) {
  site_ = WithOwnAccount(site_, user_);
  // These say which jobs the site reports by itself.
  site_.policy.partitions.clear();
  site_.policy.gpu_jobs_only = false;
  if (!is_in_job_ || !site_.mail.url.empty()) return;
  // A sendmail that cannot be run is an outage, through which a mail waits.
  if (login_node_can_mail && user_.webhooks.empty() && EffectiveMailUrl(site_.mail).empty())
    site_.mail.url = std::string(kSendmailScheme) + "/usr/sbin/sendmail";
  const char* login_node = getenv("SLURM_SUBMIT_HOST");
  if (site_.mail.domain.empty() && login_node != nullptr) site_.mail.domain = login_node;
}

Report OwnReporter::Conclude(EndedAttempt ending, const std::string& why_unsent) {
  Submission submission = Collect(site_, user_, account_, std::move(ending));
  const Outbox outbox = PersonalOutbox(site_, account_);
  Receipt receipt{.outbox = outbox.path, .host = HostName(), .problem = why_unsent};
  KeepReport(site_, account_, receipt, &submission);
  latest_ = submission.report.job.key;
  if (!why_unsent.empty()) return std::move(submission.report);

  is_wanted_ = is_wanted_ || !WhyNotWanted(site_, submission.report, submission.wishes);
  if (const Result<std::vector<std::string>> queued = Post(site_, outbox, submission)) {
    queued_.insert(queued_.end(), queued->begin(), queued->end());
    is_folded_ = LookUpMail(account_.uid, places().Of(*latest_)).state == "folded";
  } else {
    has_lost_a_report_ = true;
    receipt.problem = queued.error().message;
    KeepReport(site_, account_, receipt, &submission);
  }
  return std::move(submission.report);
}

void OwnReporter::SendQueued() {
  DeliveryCounts all;
  for (const Outbox& outbox : ExistingPersonalOutboxes(site_, account_)) {
    // Each has a status that says what becomes of it.
    const Result<DeliveryCounts> counts = Deliver(site_, outbox,
                                                  {.first = queued_,
                                                   .effort = Effort::kDue,
                                                   .backs_off = !is_in_job_,
                                                   .array_is_active = ArrayIsActive});
    if (!counts) continue;
    all.sent += counts->sent;
    all.failed += counts->failed + counts->deferred;
  }
  is_told_ = all.sent > 0 || (is_folded_ && all.failed == 0);
  queued_.clear();
}

void OwnReporter::Prune() const {
  if (latest_) PruneLogs(site_, account_, *latest_, MayBeRunning);
}

std::vector<std::string> OwnReporter::Addresses(const Request& request, const JobInfo& job) const {
  if (!request.addresses.empty()) return request.addresses;
  return user_.to.empty() && !job.mail_user.empty() ? std::vector{job.mail_user} : user_.to;
}

Status OwnReporter::SendAlert(const Submission& submission, int episode) const {
  const Outbox outbox = PersonalOutbox(site_, account_);
  const Result<std::vector<std::string>> queued = Post(site_, outbox, submission, episode);
  if (!queued) return queued.error();
  static_cast<void>(Deliver(site_, outbox, {.first = *queued, .backs_off = !is_in_job_}));
  return {};
}

}  // namespace gpualert
