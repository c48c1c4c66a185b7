#include "cli/doctor/file_checks.h"

#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/config/trusted_path.h"
#include "core/job/room.h"
#include "core/rules/rule_check.h"
#include "core/send/deliver.h"
#include "spank/protocol/install_path.h"
#include "spank/protocol/marker.h"
#include "spank/protocol/site_switch.h"

namespace gpualert {
namespace {

constexpr double kStuckAfter = 900;  // by then a message has had four tries

std::string NearestExistingPath(std::string path) {
  while (!PathExists(path) && DirName(path) != path) path = DirName(path);
  return path;
}

// `rights` are S_IROTH and S_IXOTH.
Status CheckOpenToAll(const std::string& path, mode_t rights) {
  if (DirName(path) != path) {
    if (Status parent = CheckOpenToAll(DirName(path), S_IXOTH); !parent) return parent;
  }
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return SystemError("cannot read " + path);
  if ((status.st_mode & rights) == rights) return {};
  return Error{fmt::format("users cannot use {0}; run 'chmod a+{1}{2} {0}'", path,
                           (rights & S_IROTH) != 0 ? "r" : "", (rights & S_IXOTH) != 0 ? "x" : "")};
}

Checks ProblemsAsFaults(const std::string& subject, const std::vector<std::string>& problems) {
  Checks checks;
  for (const std::string& problem : problems) {
    checks.push_back(FaultCheck(subject, Error{problem}, "correct the file"));
  }
  return checks;
}

bool IsOnLocalDisk(const std::string& path) {
  struct statfs disk {};
  if (statfs(NearestExistingPath(path).c_str(), &disk) != 0) return false;
  const auto type = static_cast<uint32_t>(disk.f_type);
  return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
         type == TMPFS_MAGIC || type == OVERLAYFS_SUPER_MAGIC;
}

Check CheckOutboxRights(const std::string& path, bool shared, const Account& service) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 && errno == ENOENT) {
    if (shared) return FaultCheck("outbox", OpenOutbox({path, false, true}).error(), "");
    return NoteCheck("outbox", path + " does not exist yet",
                     "root makes a local one for the first report; make a shared one with "
                     "'install -d -m 711 -o " +
                         service.name + " " + path + "'");
  }
  if (const Status open = CheckOpenToAll(path, S_IXOTH); !open) {
    return FaultCheck("outbox", open.error(), "make it a directory that every user can reach");
  }
  if (!S_ISDIR(status.st_mode)) {
    return FaultCheck("outbox", path + " is not a directory", "remove it, or change 'outbox'");
  }
  if (status.st_uid != service.uid) {
    return FaultCheck("outbox", fmt::format("{} belongs to uid {}", path, status.st_uid),
                      fmt::format("run 'chown -R {} {}'", service.name, path));
  }
  if ((status.st_mode & 022) != 0) {
    return FaultCheck("outbox", "others can write " + path, "run 'chmod 711 " + path + "'");
  }
  return OkCheck("outbox", path + " belongs to " + service.name);
}

// As Slurm does: with none of the caller's variables, LD_LIBRARY_PATH least of all. With nothing
// to do, a helper ends at once, with 0 or 2.
Status StartBare(const std::string& path) {
  const Result<CommandResult> run = RunCommand({"/usr/bin/env", "-i", path, "--help"}, "", 30);
  if (!run) return run.error();
  if (run->exit_code == 0 || run->exit_code == 2) return {};
  const std::string said = ReplaceAll(ReplaceAll(Trim(run->errors), path + ": ", ""), ";", ",");
  return Error{
      fmt::format("they do not start without your environment: {}; {}",
                  Shorten(said.empty() ? fmt::format("status {}", run->exit_code) : said, 300),
                  Has(said, "libslurm")
                      ? "build gpualert with -Dslurm_prefix=DIR, for the Slurm that is installed"
                      : "install gpualert and its libraries again")};
}

}  // namespace

Status CheckInstalledFile(const std::string& path, mode_t rights) {
  if (Status trusted = CheckTrustedPath(path); !trusted) return trusted;
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && (status.st_mode & 06000) != 0) {
    return Error{fmt::format("{0} is setuid or setgid; run 'chmod ug-s {0}'", path)};
  }
  return CheckOpenToAll(path, rights);
}

Checks CheckSiteFile(const SiteConfig& site) {
  if (!site.problems.empty()) return ProblemsAsFaults("site file", site.problems);
  if (!PathExists(site.path)) {
    return {OkCheck("site file", "there is no " + site.path + ", so the defaults apply")};
  }
  // srun and `gpualert list` read it as the user, and the timer as the service account.
  const Status open = CheckOpenToAll(site.path, S_IROTH);
  Checks checks = {open ? OkCheck("site file", site.path + " is valid")
                        : FaultCheck("site file", open.error(), "let every user read it")};
  if (site.enable == Enable::kOff) {
    checks.push_back(NoteCheck("site file", "'enable: off': no job is reported",
                               "set 'enable: opt-in' to start again"));
  }
  if (site.policy.shadow) {
    checks.push_back(NoteCheck("site file", "shadow mode: reports are written and not sent",
                               "remove policy.shadow to send them"));
  }
  return checks;
}

Checks CheckUserFile(const UserConfig& user) {
  if (!user.problems.empty()) return ProblemsAsFaults("your file", user.problems);
  if (!PathExists(user.path)) return {};
  return {OkCheck("your file", user.path + " is valid")};
}

Checks CheckRuleFiles(const SiteConfig& site, const UserConfig& user) {
  const RuleSet rules(RuleDirectories(site, user));
  Checks faults =
      ProblemsAsFaults("rules", rules.problems().empty() ? FailedSamples(rules) : rules.problems());
  if (!faults.empty()) return faults;
  return {OkCheck("rules", Count(std::ssize(rules.rules()), "rule") + " pass their examples")};
}

Checks CheckHelpers() {
  Checks checks;
  for (const std::string name :
       {"launcher", "epilog", "tools", "site-tools", "survey", "logger", "monitor", "settings",
        "examiner", "reporter", "poster", "sender"}) {
    const std::string path = HelperPath("gpualert-" + name);
    Status usable = CheckInstalledFile(path, S_IXOTH);
    const bool is_worker =
        name != "launcher" && name != "epilog" && !name.ends_with("tools") && name != "survey";
    if (usable && is_worker && CheckOpenToAll(path, S_IROTH)) {
      usable = Error{fmt::format(
          "users can read {0}, and so trace it as it starts; run 'chmod 711 {0}'", path)};
    }
    if (usable) usable = StartBare(path);
    if (usable) continue;
    const Check fault = FaultCheck("helpers", usable.error(), "install gpualert again");
    if (checks.empty() || checks.back().text != fault.text) checks.push_back(fault);
  }
  if (checks.empty())
    checks.push_back(OkCheck("helpers", "all start, from " + DirName(HelperPath("x"))));
  return checks;
}

Check CheckPtraceScope(int scope) {
  if (scope == 0)
    return OkCheck("stacks", "Yama does not hide the Python stacks of a hung job here");
  return NoteCheck("stacks",
                   fmt::format("kernel.yama.ptrace_scope is {} here, so a hung job's report has "
                               "each rank's state but no Python line",
                               scope),
                   "if the site's policy allows it, set it to 0 on the compute nodes");
}

Check CheckNodeDirectory(const SiteConfig& site) {
  const Status trusted = CheckTrustedPath(NearestExistingPath(site.node_dir));
  if (!trusted) return FaultCheck("node_dir", trusted.error(), "choose another node_dir");
  return OkCheck("node_dir", "only root can change " + site.node_dir);
}

Check CheckServiceAccount(const std::string& wanted, const Result<Account>& found) {
  const std::string remedy = "run 'useradd --system " + wanted + "' on every node";
  if (!found) return FaultCheck("account", "there is no account named " + wanted, remedy);
  if (found->uid == 0) {
    return FaultCheck("account", "service_user is root, so root would read what jobs report",
                      "remove service_user, or name an account without privileges");
  }
  if (found->name == wanted) return OkCheck("account", wanted + " sends the mail");
  return NoteCheck("account",
                   fmt::format("there is no account named {}, so {} sends", wanted, found->name),
                   remedy + ", and give it the outbox");
}

Check CheckLogDirectory(const SiteConfig& site, const Account& account) {
  const std::string path = ExpandUserPath(site.log_dir, account);
  const std::string existing = NearestExistingPath(path);
  if (access((existing + "/.").c_str(), W_OK | X_OK) == 0) {
    return OkCheck("log_dir", "you can write " + path);
  }
  return FaultCheck("log_dir", SystemError("cannot write in " + existing).message,
                    "make " + path + " a directory of yours; until then logs stay on the nodes");
}

Checks CheckSiteOutbox(const SiteConfig& site, const Account& service) {
  Checks checks = {CheckOutboxRights(site.outbox, SiteOutbox(site).shared, service)};
  // No fault, since this host may be the one that exports it.
  if (!IsSenderHost(site, SiteOutbox(site)) && IsOnLocalDisk(site.outbox)) {
    checks.push_back(NoteCheck(
        "outbox", "it is on a local disk, but only " + site.mail.sender_host + " sends",
        "unless that host mounts it, move it to a shared file system or remove mail.sender_host"));
  }
  return checks;
}

Checks CheckUnfinishedReports(const SiteConfig& site) {
  const std::string nodes = DirName(ReadSiteSwitch(site.path).MarkerDirectory("any"));
  std::vector<std::string> jobs;
  for (const std::string& node : ListDirectory(nodes)) {
    for (const std::string& name : ListDirectory(nodes + "/" + node)) {
      const size_t mark = name.find(kRetiredMark);
      if (mark == std::string::npos) continue;
      // A launcher that is at work holds the lock, but takes a moment to come.
      const UniqueFd marker(
          open(fmt::format("{}/{}/{}", nodes, node, name).c_str(), O_RDONLY | O_CLOEXEC));
      const auto is_left = [&] {
        return flock(marker.get(), LOCK_SH | LOCK_NB) == 0 && flock(marker.get(), LOCK_UN) == 0;
      };
      if (!is_left()) continue;
      if (jobs.empty()) SleepFor(1);
      if (struct stat status{};
          is_left() && fstat(marker.get(), &status) == 0 && status.st_nlink > 0)
        jobs.push_back(name.substr(0, mark));
    }
  }
  if (jobs.empty()) return {};
  return {
      FaultCheck("reports",
                 fmt::format("{} left unfinished on this host: job {}",
                             Count(std::ssize(jobs), "report"), Shorten(Join(jobs, ", "), 100)),
                 "'journalctl -t gpualert' says why; once that is mended, run 'gpualert flush'")};
}

Checks CheckOutboxRoom(const Outbox& outbox) {
  if (!IsQueueFull(outbox)) return {};
  return {FaultCheck("outbox",
                     fmt::format("{} is full, with {} free on its disk: new mail loses its "
                                 "attachments, or cannot be queued",
                                 outbox.path, FormatSize(FreeRoom(outbox.path).bytes)),
                     "make room there, or mend what keeps the waiting mail from being sent")};
}

Checks CheckBacklog(const QueueSummary& queue, double now, bool is_own) {
  Checks checks;
  if (queue.waiting > 0) {
    const double age = now - queue.oldest.value_or(now);
    checks.push_back(
        {age > kStuckAfter ? Check::Level::kFault : Check::Level::kNote, "backlog",
         fmt::format("{} waiting, the oldest for {}{}", Count(queue.waiting, "message"),
                     FormatDuration(age), queue.last_error.empty() ? "" : ": " + queue.last_error),
         is_own ? "run 'gpualert flush', which says why"
                : "run 'gpualert flush' on the host that sends, and have a timer do so"});
  }
  if (queue.held > 0) {
    checks.push_back(FaultCheck("backlog",
                                Count(queue.held, "report") + " held for a valid site file",
                                "correct the file, then run 'gpualert flush'"));
  }
  if (!queue.failures.empty()) {
    checks.push_back(
        NoteCheck("backlog",
                  fmt::format("{} given up in the last week, such as: {}",
                              Count(std::ssize(queue.failures), "message"), queue.failures.back()),
                  "the outbox's failed/ has each reason; the owners still have 'gpualert show'"));
  }
  if (checks.empty()) checks.push_back(OkCheck("backlog", "nothing waits"));
  return checks;
}

}  // namespace gpualert
