// gpualert doctor: checks this host. Root and the service account check how the site's mail goes,
// and everyone else how their own does.
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "build_config.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/doctor/file_checks.h"
#include "cli/doctor/mail_checks.h"
#include "cli/doctor/site_checks.h"
#include "cli/doctor/slurm_checks.h"
#include "cli/doctor/trial_job.h"
#include "cli/doctor/user_checks.h"
#include "cli/orders/reporting_job.h"
#include "cli/terminal.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/process_files.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/config/mail_defaults.h"
#include "core/config/trusted_path.h"
#include "core/delivery/policy.h"
#include "core/send/deliver.h"
#include "core/send/mailer.h"
#include "spank/protocol/address.h"
#include "spank/protocol/install_path.h"

namespace gpualert {
namespace {

class Doctor {
 public:
  Doctor(bool send_test, std::vector<std::string> to) : send_test_(send_test), to_(std::move(to)) {}

  // Prints each check as it is made, since a relay can take long to answer. Returns the exit
  // status.
  int Examine(const std::string& config_path) {
    if (IsUserOnTheirOwn(config_path)) return ExamineWithoutPlugin(config_path);
    ExamineSlurm(config_path);
    Show(CheckSiteFile(site_));
    Show(CheckHelpers());
    Show({CheckPtraceScope(PtraceScope())});
    if (site_.problems.empty() || CheckTrustedPath(site_.path)) {
      ExamineSettings();
    } else {  // Every key has its default, which says nothing of the places that the site uses.
      Show({NoteCheck("outbox", "not checked, nor the relay: the site's file is not used")});
    }
    if (send_test_ && !test_tried_) {
      Show({FaultCheck("test mail", "not sent", "see the lines above")});
    }
    return Conclude();
  }

  int ExamineByJob(const std::string& config_path, double patience) {
    if (!HasSlurm()) return Fail({"--job needs Slurm, and there is no usable slurm.conf here"});
    LoadSite(config_path, FindPluginEntries(ReadSlurmSettings().plugstack));
    FollowTrialJob(site_, caller_, to_, !IsUserOnTheirOwn(config_path) || SbatchHasPlugin(),
                   patience, [&](const Check& check) { Show({check}); });
    return Conclude();
  }

 private:
  // The download has no plugin to check. And where no admin has set one up, that is no user's
  // fault.
  bool IsUserOnTheirOwn(const std::string& config_path) const {
    if (GPUALERT_HAS_PLUGIN == 0) return true;
    if (!HasSlurm()) return false;
    const SlurmSettings slurm = ReadSlurmSettings();
    const bool has_site_file = !config_path.empty() || PathExists(DefaultSiteConfigPath());
    return slurm.plugstack.empty() ||
           (caller_.uid != 0 && !has_site_file && FindPluginEntries(slurm.plugstack).empty());
  }

  int ExamineWithoutPlugin(const std::string& config_path) {
    site_ = LoadSiteConfig(config_path);
    const bool has_plugin = HasSlurm() && SbatchHasPlugin();
    Show({!HasSlurm()
              ? NoteCheck("slurm", "there is none here; 'gpualert run' and 'explain' need none")
          : has_plugin
              ? OkCheck("slurm", "it has the plugin, so 'gpualert sbatch' only adds --gpualert")
              : OkCheck("slurm",
                        "it has no plugin, and 'gpualert sbatch' and 'gpualert run' need none")});
    if (PathExists(site_.path) || !site_.problems.empty()) Show(CheckSiteFile(site_));
    Show({CheckOwnHelpers()});
    in_cluster_ = has_plugin;
    has_slurms_mail_ = HasSlurm() && !has_plugin;
    if (has_slurms_mail_) Show(CheckReportingJob(LoadUserConfig(caller_, site_)));
    ExamineAsUser();
    if (send_test_ && !test_tried_)
      Show({FaultCheck("test mail", "not sent", "see the lines above")});
    return Conclude();
  }

  int Conclude() const {
    fmt::print("\n{}.\n", faults_ == 0 ? "No faults" : Count(faults_, "fault"));
    return faults_ == 0 ? 0 : 1;
  }

  void LoadSite(const std::string& path, const std::vector<PluginEntry>& entries) {
    site_ = LoadSiteConfig(path.empty() && !entries.empty() ? entries[0].config_path : path);
  }

  void Show(const Checks& checks) {
    constexpr std::array<std::pair<const char*, Style>, 3> kLabels = {
        {{"ok   ", Style::kGreen}, {"note ", Style::kYellow}, {"FAULT", Style::kRed}}};
    for (const Check& check : checks) {
      const auto& label = kLabels.at(static_cast<size_t>(check.level));
      fmt::print("{} {:<11}{}\n", Styled(label.second, label.first), check.subject,
                 PrintableLine(check.text));
      if (!check.remedy.empty()) fmt::print("{:17}-> {}\n", "", PrintableLine(check.remedy));
      if (check.level == Check::Level::kFault) ++faults_;
    }
    fflush(stdout);
  }

  // Also loads the site's file, which plugstack.conf may name.
  void ExamineSlurm(const std::string& config_path) {
    in_cluster_ = HasSlurm();
    if (!in_cluster_) {
      site_ = LoadSiteConfig(config_path);
      Show({NoteCheck("slurm", "no usable slurm.conf here; 'gpualert run' and 'explain' need none",
                      "on a cluster, set SLURM_CONF")});
      // The old libslurm may be unable to read a newer Slurm's file.
      if (const auto programs = FindSlurmPrograms(); !programs.empty()) {
        Show({CheckPluginFile(PluginPath(), programs)});
      }
      return;
    }
    const SlurmSettings slurm = ReadSlurmSettings();
    const std::vector<PluginEntry> entries = FindPluginEntries(slurm.plugstack);
    LoadSite(config_path, entries);
    const std::string plugin = entries.empty() ? PluginPath() : ResolvePlugin(entries[0], slurm);
    Show({CheckPluginFile(plugin, FindSlurmPrograms())});
    Show(CheckPlugstack(slurm.plugstack, entries, site_.path));
    if (faults_ == 0) Show(CheckRunningSlurmd(plugin, slurm));
    Show(CheckSlurmHooks(slurm, site_));
    Show(CheckSiteSettings(slurm, site_));
    Show(CheckPartitions(site_));
  }

  void ExamineSettings() {
    const Result<Account> service = FindServiceAccount(site_.service_user);
    if (in_cluster_) Show({CheckNodeDirectory(site_)});
    Show(CheckUnfinishedReports(site_));
    const bool serves = in_cluster_ || PathExists(site_.outbox);
    if (serves) Show({CheckServiceAccount(site_.service_user, service)});
    if (serves && service) Show(CheckSiteOutbox(site_, *service));
    if (serves && service && (caller_.uid == 0 || caller_.uid == service->uid)) {
      ExamineAsService(*service);
    } else {
      ExamineAsUser();
    }
  }

  // Gives up root, so that what it can read and reach is what the sender can.
  void ExamineAsService(const Account& service) {
    if (const Status became = BecomeAccount(service); !became) {
      return Show({FaultCheck("account", became.error(), "check service_user")});
    }
    Show(CheckRuleFiles(site_, {}));
    if (access(site_.outbox.c_str(), R_OK | X_OK) == 0) {
      Show(CheckOutboxRoom(SiteOutbox(site_)));
      Show(CheckBacklog(SummarizeQueue(SiteOutbox(site_)), WallTime()));
    }
    Show(CheckDefaultAddress(site_.mail));
    if (!IsSenderHost(site_, SiteOutbox(site_))) {
      return Show({NoteCheck("relay", "this host only queues",
                             "run 'gpualert doctor' on " + site_.mail.sender_host + " too")});
    }
    Show(CheckFlushTimer());
    if (!ExamineRelay(site_.mail, !site_.policy.webhook_hosts.empty())) return;
    const char* admin = getenv("SUDO_USER");
    SendTest(site_, admin != nullptr ? admin : caller_.name);
  }

  void ExamineAsUser() {
    const UserConfig user = LoadUserConfig(caller_, site_);
    Show(CheckUserFile(user));
    Show(CheckRuleFiles(site_, user));
    Show({CheckLogDirectory(site_, caller_)});
    for (const Outbox& outbox : ExistingPersonalOutboxes(site_, caller_)) {
      Show(CheckBacklog(SummarizeQueue(outbox), WallTime(), true));
    }
    const bool out_of_reach = !site_.mail.username.empty() || !site_.mail.sender_host.empty();
    if (in_cluster_ && !user.mail && out_of_reach) {
      return Show({NoteCheck("relay", "only root can check the way that your jobs' mail goes",
                             "for 'gpualert run', set up your own account with 'gpualert init'")});
    }
    const SiteConfig own = WithOwnAccount(site_, user);
    if (to_.empty()) to_ = user.to;
    if (has_slurms_mail_ && EffectiveMailUrl(own.mail).empty()) return Show({NoteSlurmsMail(user)});
    if (ExamineRelay(own.mail, !user.webhooks.empty()) && !site_.policy.shadow) {
      SendTest(own, caller_.name);
    }
  }

  // Returns whether a mail could be sent.
  bool ExamineRelay(const MailConfig& mail, bool uses_webhooks) {
    if (!site_.problems.empty()) {
      Show({NoteCheck("relay", "not tried: nothing is sent while the site's file has faults")});
      return false;
    }
    Show({CheckProtocols(mail.url, uses_webhooks, CurlHasProtocol)});
    const Check relay = CheckRelay(mail);
    Show({relay});
    return relay.level == Check::Level::kOk;
  }

  void SendTest(const SiteConfig& site, const std::string& user) {
    test_tried_ = true;
    if (send_test_) Show({CheckBySending(site, user, to_)});
  }

  const Account caller_ = CurrentAccount();
  const bool send_test_;
  std::vector<std::string> to_;
  SiteConfig site_;
  bool in_cluster_ = false;
  bool has_slurms_mail_ = false;
  bool test_tried_ = false;
  int faults_ = 0;
};

}  // namespace

int DoctorMain(const Arguments& arguments) {
  bool send_test = false;
  bool job = false;
  std::string wait = "2m";
  std::vector<std::string> to;
  std::string config;
  const CommandLine command{
      "doctor",
      "Checks gpualert on this host, and gives the remedy for each fault.",
      "  sudo gpualert doctor\n"
      "  gpualert doctor --send-test --to me@example.org\n"
      "  SBATCH_PARTITION=debug gpualert doctor --job",
      {{"--send-test", "", "Also send a mail", &send_test},
       {"--job", "", "Instead, submit a tiny job that fails, and follow it to its mail", &job},
       {"--wait", "DURATION", "For each stage of --job (2m)", &wait},
       {"--to", "ADDRESS", "Where to send it, in place of your own address", &to},
       ConfigOption(&config)}};
  if (const std::optional<int> status = ParseCommandLine(command, arguments)) return *status;
  if (!to.empty() && !send_test && !job) return FailUsage({"--to goes with --send-test or --job"});
  const std::optional<double> patience = ParseDuration(wait);
  if (!patience) return FailUsage({"--wait takes a duration, such as 90s or 10m"});
  std::vector<std::string> addresses;
  if (std::string error; !ParseAddresses(Join(to, ","), &addresses, &error)) {
    return FailUsage({"--to: " + error});
  }
  Doctor doctor(send_test, addresses);
  return job ? doctor.ExamineByJob(config, *patience) : doctor.Examine(config);
}

}  // namespace gpualert
