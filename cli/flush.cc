// gpualert flush: sends what waits. Root and the service account flush the site's outbox, and
// everyone their own.
#include <fmt/core.h>
#include <syslog.h>
#include <unistd.h>

#include "build_config.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/doctor/file_checks.h"
#include "cli/orders/order.h"
#include "cli/own_report.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/delivery/policy.h"
#include "core/outbox/queue.h"
#include "core/send/deliver.h"
#include "core/slurm/controller.h"
#include "spank/protocol/install_path.h"

namespace gpualert {
namespace {

int FailWith(const Checks& faults) {
  for (const Check& fault : faults) Fail({fault.text + "; " + fault.remedy});
  return faults.empty() ? 0 : 1;
}

int FlushOutbox(const SiteConfig& site, const Outbox& outbox, const DeliveryOptions& options) {
  const Result<DeliveryCounts> counts = Deliver(site, outbox, options);
  if (!counts) return Fail(counts.error());
  for (const std::string& error : counts->errors) Fail({error});
  // The timer runs every minute, and should not fill the journal.
  if (options.effort == Effort::kDue && counts->sent + counts->failed == 0) return 0;
  std::string remark;
  if (!IsSenderHost(site, outbox)) remark = "; only " + site.mail.sender_host + " sends";
  if (site.policy.shadow) remark = "; nothing is sent in shadow mode";
  fmt::print("{}: {} sent, {} waiting, {} failed{}\n", Printable(outbox.path), counts->sent,
             ListParcels(outbox).size(), counts->failed, remark);
  return 0;
}

int FlushOwnOutboxes(const SiteConfig& site, const Account& account, const DeliveryOptions& options,
                     bool say_if_empty) {
  const UserConfig user = LoadUserConfig(account, site);
  int status = 0;
  bool empty = true;
  for (const Outbox& outbox : ExistingPersonalOutboxes(site, account)) {
    if (IsOutboxIdle(outbox)) continue;
    empty = false;
    for (const std::string& problem : user.problems) Fail({problem});
    status |= FlushOutbox(WithOwnAccount(site, user), outbox, options);
  }
  if (empty && say_if_empty) {
    fmt::print("Nothing waits in your own outbox.{}\n",
               PathExists(site.outbox) ? " Only root can flush the site's." : "");
  }
  return status;
}

// Has the launcher make a missing outbox, and finish the reports that were left unfinished here.
void RecoverReports(const SiteConfig& site) {
  const std::string helper = HelperPath("gpualert-launcher");
  const Result<CommandResult> run =
      RunCommand({helper, "--recover", "--config", site.path}, "", 600);
  if (!run) {
    Fail(run.error());
  } else if (run->exit_code != 0) {
    Fail({fmt::format("{} --recover ended with status {}: {}", helper, run->exit_code,
                      Trim(run->errors))});
  }
}

int FlushSiteOutbox(const SiteConfig& site, const Account& service, DeliveryOptions options) {
  openlog("gpualert", LOG_PID, LOG_DAEMON);
  int status = 0;
  if (geteuid() == 0) {
    RecoverReports(site);
    status = FailWith(CheckUnfinishedReports(site));
    if (const Status dropped = BecomeAccount(service); !dropped) return Fail(dropped.error());
  }
  options.slurm_user = [] {
    return HasSlurm() ? std::optional<uid_t>(ReadSlurmSettings().slurm_uid) : std::nullopt;
  };
  options.quiet_before_closing = 3;
  status |= FlushOutbox(site, SiteOutbox(site), options);
  return status | FailWith(CheckOutboxRoom(SiteOutbox(site)));
}

}  // namespace

int FlushMain(const Arguments& arguments) {
  bool due = false;
  std::string config;
  const CommandLine command{
      "flush",
      "Sends what waits in the outbox: the site's for root, and otherwise your own.",
      "  sudo gpualert flush       # the relay is back: try everything now\n"
      "  gpualert flush --due      # from a timer or cron",
      {{"--due", "", "Only what is due for another try", &due}, ConfigOption(&config)}};
  if (const std::optional<int> status = ParseCommandLine(command, arguments)) return *status;

  const SiteConfig site = LoadSiteConfig(config);
  if (!site.problems.empty()) return Fail({Join(site.problems, "\n")});
  const DeliveryOptions options{.effort = due ? Effort::kDue : Effort::kAll,
                                .array_is_active = ArrayIsActive};
  const Account account = CurrentAccount();
  const Result<Account> service = FindServiceAccount(site.service_user);
  const bool for_site =
      GPUALERT_HAS_PLUGIN != 0 && (account.uid == 0 || (service && service->uid == account.uid));
  int status = 0;
  if (!ListOrders(site.Places(account)).empty()) {
    OwnReporter reporter(config);
    for (const std::string& problem : FulfilLeftOrders(&reporter)) status = Fail({problem});
  }
  status |= FlushOwnOutboxes(site, account, options, !for_site && !due);
  if (!for_site) return status;
  return status | (service ? FlushSiteOutbox(site, *service, options) : Fail(service.error()));
}

}  // namespace gpualert
