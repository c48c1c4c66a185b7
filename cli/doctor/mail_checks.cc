#include "cli/doctor/mail_checks.h"

#include <fmt/core.h>

#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/delivery/recipients.h"
#include "core/send/courier.h"
#include "core/send/password.h"

namespace gpualert {

Check CheckProtocols(const std::string& mail_url, bool uses_webhooks,
                     const std::function<bool(std::string_view)>& has_protocol) {
  std::vector<std::string> needed;
  if (mail_url.starts_with("smtp")) needed.push_back(mail_url.substr(0, mail_url.find(':')));
  if (uses_webhooks) needed.emplace_back("https");
  for (const std::string& protocol : needed) {
    if (has_protocol(protocol)) continue;
    return FaultCheck("libcurl", "it is built without " + protocol,
                      "install the full libcurl in place of libcurl-minimal");
  }
  return OkCheck("libcurl", needed.empty() ? "not needed" : "it has " + Join(needed, " and "));
}

Check CheckRelay(const MailConfig& mail) {
  const std::string url = EffectiveMailUrl(mail);
  if (url.empty()) {
    return FaultCheck("relay", "there is no mail.url and no sendmail, so reports stay on disk",
                      geteuid() == 0
                          ? "set mail.url in the site's file, or run 'gpualert init' for your own"
                          : "run 'gpualert init'");
  }
  if (const Result<std::string> password = ReadMailPassword(mail); !password) {
    return FaultCheck("password", password.error(),
                      fmt::format("{}, and no other user, must be able to get the password",
                                  CurrentAccount().name));
  }
  if (const Status reached = Mailer(mail).Probe(); !reached) {
    return FaultCheck("relay", reached.error(), "check mail.url, and that this host may use it");
  }
  if (!url.starts_with("smtp")) return OkCheck("relay", url + " can be run");
  return OkCheck("relay", url + (mail.username.empty() ? " answers" : " accepts the login"));
}

Checks CheckDefaultAddress(const MailConfig& mail) {
  if (!mail.url.starts_with("smtp") || !mail.domain.empty() || !mail.address_command.empty()) {
    return {};
  }
  return {NoteCheck("addresses", "a job that names no address gets no mail",
                    "set mail.domain or mail.address_command")};
}

Checks CheckFlushTimer() {
  if (!PathExists("/run/systemd/system")) {
    return {NoteCheck("timer", "there is no systemd here, so nothing may be trying again",
                      "run 'gpualert flush --due' every minute, as root")};
  }
  const Result<CommandResult> run =
      RunCommand({"systemctl", "is-active", "gpualert-flush.timer"}, "", 10);
  if (run && run->exit_code == 0) return {OkCheck("timer", "gpualert-flush.timer is active")};
  return {NoteCheck("timer", "without gpualert-flush.timer, a retry waits for the next job's end",
                    "run 'systemctl enable --now gpualert-flush.timer'")};
}

Check CheckBySending(const SiteConfig& site, const std::string& user,
                     const std::vector<std::string>& to) {
  const Recipients recipients = ChooseRecipients(site, {.user = user}, to);
  if (!recipients.refusals.empty() || recipients.to.empty()) {
    return FaultCheck("test mail",
                      recipients.refusals.empty()
                          ? "there is no address for " + user
                          : "not sent to " + Join(recipients.refusals, ", "),
                      "name an address with --to");
  }
  const Document document{
      "[gpualert] Test mail from " + HostName(),
      {Paragraph{"`gpualert doctor --send-test` sent this. Reports will come the same way."}}};
  if (const Status sent = SendTestMail(site.mail, recipients.to, document); !sent) {
    return FaultCheck("test mail", sent.error(),
                      "check that the relay takes mail from " + SenderAddress(site.mail) + " to " +
                          Join(recipients.to, ", "));
  }
  return OkCheck("test mail", "sent to " + Join(recipients.to, ", "));
}

}  // namespace gpualert
