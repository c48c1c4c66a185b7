// Tries to send parcels, one at a time, and records what came of each.
#pragma once

#include <map>
#include <string>

#include "core/outbox/queue.h"
#include "core/render/document.h"
#include "core/send/deliver.h"
#include "core/send/mailer.h"

namespace gpualert {

// The wait after the `failures`-th failure: one minute, doubling up to an hour.
double RetryDelay(int failures);
inline constexpr double kGiveUpAfter = 5 * 86400;

class Courier {
 public:
  Courier(const SiteConfig& site, const Outbox& outbox, Effort effort, bool backs_off = true)
      : site_(site), outbox_(outbox), effort_(effort), backs_off_(backs_off), mailer_(site.mail) {}

  // Does nothing if the parcel is not due, is gone, or is in another sender's hands.
  void Try(const std::string& name);

  const DeliveryCounts& counts() const { return counts_; }
  bool relay_is_down() const { return mailer_.unreachable(); }

 private:
  bool IsDue(const Retry& retry) const;
  void TryClaimed(const std::string& name);

  // Each gives why it has to be tried again, or "" if nothing is left to do.
  std::string SendMail(const Parcel& parcel, Retry* retry);
  std::string SendChat(const Parcel& parcel, Retry* retry);

  void Defer(const Parcel& parcel, Retry retry, const std::string& why);
  void Conclude(const Parcel& parcel, const Retry& retry);
  void NoteError(const std::string& error);

  const SiteConfig& site_;
  const Outbox& outbox_;
  Effort effort_;
  bool backs_off_;
  Mailer mailer_;
  std::map<std::string, SendResult> busy_webhooks_;  // by URL: no use in asking again just now
  DeliveryCounts counts_;
};

// Sends one document at once, past the outbox, with the event "test": for `doctor` and `init`.
Status SendTestMail(const MailConfig& mail, const std::vector<std::string>& to,
                    const Document& document);

}  // namespace gpualert
