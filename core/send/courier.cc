#include "core/send/courier.h"

#include <fmt/core.h>
#include <syslog.h>

#include <algorithm>
#include <cmath>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/delivery/digest.h"
#include "core/delivery/dispatch.h"
#include "core/mime/message.h"
#include "core/outbox/claim.h"
#include "core/outbox/record.h"
#include "core/render/plot.h"
#include "core/report/privacy.h"
#include "core/report/submission.h"
#include "core/send/chat.h"

namespace gpualert {
namespace {

constexpr double kSendingLease = 1200;      // well over two transfers' time-outs
constexpr uint64_t kSmallestMail = 4000;    // a refusal for size below this has another reason
constexpr double kLongestWaitInPlace = 10;  // for a webhook's Retry-After

Result<std::string> ComposeMail(const MailConfig& mail, const Parcel& parcel, const Retry& retry) {
  const uint64_t max_size = std::min(retry.max_size.value_or(UINT64_MAX), mail.max_size);
  Envelope envelope{SenderAddress(mail), parcel.to, parcel.created, parcel.message_id,
                    parcel.references,   {},        mail.voice};
  if (!parcel.digest) {
    Result<Submission> submission = DecodeSubmission(parcel.payload);
    if (!submission) return submission.error();
    if (!parcel.refusals.empty()) {
      submission->report.notes.push_back("Not sent to " + Join(parcel.refusals, ", ") + ".");
    }
    if (!retry.content_refusal.empty() && !submission->parts.empty()) {
      submission->report.notes.push_back("With its attachments this mail was refused; " +
                                         retry.content_refusal);
      while (!submission->parts.empty())
        RemovePart(&*submission, 0, "the relay refused the attachments");
    }
    return BuildReportMessage(envelope, std::move(*submission), max_size);
  }
  const Result<Digest> digest = DecodeRecord<Digest>(parcel.payload);
  if (!digest) return digest.error();
  envelope.headers = OwnHeaders(digest->JobId(), "digest", digest->MainClass());
  std::vector<Part> parts;
  if (digest->may_attach && digest->sweep.IsWorthShowing())
    parts.push_back({"tasks.csv", "text/csv", {}, SweepAsCsv(digest->sweep)});
  const std::string plot = DrawLossPlot({.curves = digest->sweep.Curves()});
  std::string message = BuildMessage(envelope, DigestDocument(*digest, Detail::kMail, plot),
                                     retry.content_refusal.empty() ? parts : std::vector<Part>());
  if (message.size() <= max_size) return message;
  Document brief = DigestDocument(*digest, Detail::kShort);
  message = BuildMessage(envelope, brief);
  if (message.size() <= max_size) return message;
  brief.blocks = {brief.blocks.front(), brief.blocks.back()};
  return BuildMessage(envelope, brief);
}

Result<ChatMessage> ComposeChat(const Parcel& parcel) {
  if (parcel.digest) {
    const Result<Digest> digest = DecodeRecord<Digest>(parcel.payload);
    return digest ? Result<ChatMessage>(ChatMessageOf(*digest)) : digest.error();
  }
  const Result<Submission> submission = DecodeSubmission(parcel.payload);
  return submission ? Result<ChatMessage>(ChatMessageOf(submission->report)) : submission.error();
}

// A webhook counts as one recipient, under its service's name.
std::vector<std::string> Pending(const Parcel& parcel, const Retry& retry) {
  std::vector<std::string> pending = parcel.to;
  if (!parcel.webhook_service.empty()) pending = {parcel.webhook_service};
  for (const std::string& recipient : retry.delivered) std::erase(pending, recipient);
  for (const std::string& recipient : retry.refused) std::erase(pending, recipient);
  return pending;
}

void NoteRefusal(const std::string& recipient, const std::string& why, Retry* retry) {
  retry->refused.push_back(recipient);
  retry->refusals.push_back(fmt::format("{} ({})", recipient, why));
}

void RefusePending(const Parcel& parcel, const std::string& why, Retry* retry) {
  for (const std::string& recipient : Pending(parcel, *retry)) NoteRefusal(recipient, why, retry);
}

// "to a@x.org; not to b@y.org (the relay said: 550 ...)".
std::string DescribeRecipients(const Parcel& parcel, const Retry& retry) {
  std::vector<std::string> refusals = parcel.refusals;
  refusals.insert(refusals.end(), retry.refusals.begin(), retry.refusals.end());
  std::vector<std::string> pieces;
  if (!retry.delivered.empty()) {
    pieces.push_back("to " + Join(retry.delivered, ", ") +
                     (retry.acceptance.empty() ? "" : " (" + retry.acceptance + ")"));
  }
  if (!refusals.empty()) pieces.push_back("not to " + Join(refusals, ", "));
  if (retry.max_size && !retry.delivered.empty()) pieces.emplace_back("cut down for the relay");
  if (!retry.content_refusal.empty() && !retry.delivered.empty()) {
    pieces.push_back("without attachments, to which " + retry.content_refusal);
  }
  return Join(pieces, "; ");
}

}  // namespace

double RetryDelay(int failures) {
  return std::min(60 * std::exp2(std::clamp(failures - 1, 0, 10)), 3600.0);
}

bool Courier::IsDue(const Retry& retry) const {
  return WallTime() >= std::max(retry.not_before, effort_ == Effort::kAll ? 0 : retry.next_try);
}

void Courier::Try(const std::string& name) {
  if (!IsDue(LoadRetry(outbox_, name))) {
    ++counts_.deferred;
    return;
  }
  const std::string claim = SendingClaim(name);
  const Result<bool> taken = TakeClaim(outbox_, claim, kSendingLease);
  if (!taken) {
    ++counts_.deferred;
    NoteError(taken.error().message);
  } else if (*taken) {
    TryClaimed(name);
    ReleaseClaim(outbox_, claim);
  } else if (LookAtClaim(outbox_, claim) == ClaimState::kFinished) {
    RemoveParcel(outbox_, name);  // Its sender was killed just before this step.
  }
}

void Courier::TryClaimed(const std::string& name) {
  Retry retry = LoadRetry(outbox_, name);  // Again: another sender may just have had it.
  if (!IsDue(retry)) return;
  const Result<Parcel> parcel = LoadParcel(outbox_, name);
  if (!parcel) {
    if (parcel.error().system_error == ENOENT) return;
    const std::string error = fmt::format("cannot read {}: {}", name, parcel.error().message);
    const bool damaged = parcel.error().system_error == 0;
    ++(damaged ? counts_.failed : counts_.deferred);
    NoteError(error);
    if (!damaged) return;
    if (!outbox_.personal) syslog(LOG_WARNING, "not delivered: %s", PrintableLine(error).c_str());
    FailStatusesOfParcel(outbox_, name, "its copy in the outbox is damaged");
    RemoveParcel(outbox_, name, error);
    return;
  }
  // From a personal outbox the user's own process posts, which could reach any host anyway.
  if (!parcel->webhook_service.empty() && !outbox_.personal) {
    if (const auto refusal = WhyWebhookIsRefused(site_.policy, {.url = parcel->webhook_url})) {
      WriteParcelStatus(outbox_, *parcel, DeliveryState::kNotSent, *refusal);
      return RemoveParcel(outbox_, name);
    }
  }
  std::string why;
  if (!Pending(*parcel, retry).empty()) {
    why = parcel->webhook_service.empty() ? SendMail(*parcel, &retry) : SendChat(*parcel, &retry);
  }
  if (!why.empty() && WallTime() - parcel->created < kGiveUpAfter) {
    Defer(*parcel, retry, why);
    return;
  }
  RefusePending(*parcel, fmt::format("given up after {}: {}", FormatDuration(kGiveUpAfter), why),
                &retry);
  Conclude(*parcel, retry);
}

std::string Courier::SendMail(const Parcel& parcel, Retry* retry) {
  if (mailer_.unreachable()) return mailer_.outage();
  std::string why;
  uint64_t refused_size = UINT64_MAX;
  for (std::vector<std::string> to = Pending(parcel, *retry); !to.empty();) {
    const Result<std::string> message = ComposeMail(site_.mail, parcel, *retry);
    if (!message) {
      RefusePending(parcel, "its copy in the outbox is damaged", retry);
      return "";
    }
    const bool can_shrink = message->size() > kSmallestMail && message->size() < refused_size;
    const bool can_strip =
        retry->content_refusal.empty() && Has(*message, "\nContent-Disposition: attachment");
    std::vector<std::string> want_smaller;
    mailer_.Send(to, *message, [&](const std::vector<std::string>& some, const SendResult& result) {
      const SendOutcome outcome = result.outcome;
      for (const std::string& recipient : some) {
        if (outcome == SendOutcome::kAccepted) {
          retry->delivered.push_back(recipient);
          retry->acceptance = result.detail;
        } else if (outcome == SendOutcome::kContentRefused && can_strip) {
          want_smaller.push_back(recipient);
          retry->content_refusal = result.detail;
        } else if (outcome == SendOutcome::kTooLarge && can_shrink) {
          want_smaller.push_back(recipient);
          retry->max_size = message->size() / 2;
        } else if (outcome != SendOutcome::kTryLater && outcome != SendOutcome::kUnreachable) {
          NoteRefusal(recipient, result.detail, retry);
        } else {
          why = result.detail;
        }
      }
      // First of all: a sender that dies before this record causes a double mail.
      (void)SaveRetry(outbox_, parcel.name, *retry);
      (void)TakeClaim(outbox_, SendingClaim(parcel.name), kSendingLease);  // for the next transfer
    });
    refused_size = message->size();
    to = want_smaller;
  }
  return why;
}

std::string Courier::SendChat(const Parcel& parcel, Retry* retry) {
  const Result<ChatMessage> message = ComposeChat(parcel);
  if (!message) {
    RefusePending(parcel, "its copy in the outbox is damaged", retry);
    return "";
  }
  const HttpPost post = ChatPost({parcel.webhook_service, parcel.webhook_url}, *message);
  const auto busy = busy_webhooks_.find(post.url);
  SendResult result = busy != busy_webhooks_.end() ? busy->second : SendHttpPost(post);
  if (busy == busy_webhooks_.end() && result.outcome == SendOutcome::kTryLater &&
      result.retry_after > 0 && result.retry_after <= kLongestWaitInPlace) {
    SleepFor(result.retry_after);
    result = SendHttpPost(post);
  }
  if (result.outcome == SendOutcome::kAccepted) {
    retry->delivered.push_back(parcel.webhook_service);
  } else if (result.outcome == SendOutcome::kRefused) {
    RefusePending(parcel, result.detail, retry);
  } else {
    busy_webhooks_[post.url] = result;
    retry->not_before = WallTime() + result.retry_after;
    return result.detail;
  }
  (void)SaveRetry(outbox_, parcel.name, *retry);
  return "";
}

void Courier::Defer(const Parcel& parcel, Retry retry, const std::string& why) {
  const std::string others = DescribeRecipients(parcel, retry);
  WriteParcelStatus(outbox_, parcel, DeliveryState::kWaiting,
                    others.empty() ? why : why + "; so far " + others);
  if (backs_off_) retry.next_try = WallTime() + RetryDelay(++retry.failures);
  retry.last_error = why;
  (void)SaveRetry(outbox_, parcel.name, retry);  // Without it, the next try only comes sooner.
  ++counts_.deferred;
  NoteError(why);
}

void Courier::Conclude(const Parcel& parcel, const Retry& retry) {
  const bool sent = !retry.delivered.empty();
  const std::string detail = DescribeRecipients(parcel, retry);
  WriteParcelStatus(outbox_, parcel, sent ? DeliveryState::kSent : DeliveryState::kFailed, detail);
  ++(sent ? counts_.sent : counts_.failed);
  std::string failure;
  if (!sent) {
    failure = PrintableLine(fmt::format("job {} of uid {}: {}", parcel.job, parcel.uid, detail));
    NoteError(failure);
    if (!outbox_.personal) syslog(LOG_WARNING, "not delivered: %s", failure.c_str());
  }
  RemoveParcel(outbox_, parcel.name, failure);
}

void Courier::NoteError(const std::string& error) {
  std::vector<std::string>& errors = counts_.errors;
  if (errors.size() < 10 && std::count(errors.begin(), errors.end(), error) == 0) {
    errors.push_back(error);
  }
}

Status SendTestMail(const MailConfig& mail, const std::vector<std::string>& to,
                    const Document& document) {
  if (to.empty()) return Error{"there is no address to send it to"};
  const Envelope envelope{.from = SenderAddress(mail),
                          .to = to,
                          .date = WallTime(),
                          .message_id = RandomHex(16) + "@" + LocalMailDomain(mail),
                          .headers = OwnHeaders("none", "test", FailureClass::kNone),
                          .voice = mail.voice};
  Status sent;
  Mailer(mail).Send(to, BuildMessage(envelope, document), [&](auto&, const SendResult& result) {
    if (sent && result.outcome != SendOutcome::kAccepted) sent = Error{result.detail};
  });
  return sent;
}

}  // namespace gpualert
