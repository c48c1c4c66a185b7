#include "cli/doctor/trial_job.h"

#include <fmt/core.h>

#include "cli/job_lookup.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/slurm/controller.h"
#include "spank/protocol/install_path.h"

namespace gpualert {
namespace {

// A step's output is logged even though the batch script's goes to /dev/null.
constexpr const char* kTrialScript =
    "#!/bin/sh\nsrun sh -c 'echo ZeroDivisionError: a test by gpualert doctor >&2; exit 1'\n";

class TrialJob {
 public:
  TrialJob(const SiteConfig& site, const Account& caller, bool has_plugin, double patience)
      : site_(site), caller_(caller), has_plugin_(has_plugin), patience_(patience) {}

  Check Submit(const std::vector<std::string>& to) {
    std::vector<std::string> line = {"sbatch",
                                     "--parsable",
                                     "--job-name=gpualert-doctor",
                                     "--time=2",
                                     "--no-requeue",
                                     "--output=/dev/null",
                                     "--chdir=/",
                                     "--gpualert-on=all",
                                     to.empty() ? "--gpualert" : "--gpualert=" + Join(to, ",")};
    if (!has_plugin_) {
      const std::string logs = site_.Places(caller_).usual;
      static_cast<void>(MakeDirectories(logs));
      line.insert(line.begin(), HelperPath("gpualert-tools"));
      line.insert(line.end(), {"--output=" + logs + "/.doctor.out", "--config=" + site_.path});
    }
    const Result<CommandResult> run = RunCommand(line, kTrialScript, 60);
    if (!run) return FaultCheck("submission", run.error(), "put sbatch on PATH");
    if (run->exit_code != 0) {
      return FaultCheck("submission", Shorten(ReplaceAll(Trim(run->errors), "\n", " "), 300),
                        Has(run->errors, "--gpualert")
                            ? "install the plugin on this host"
                            : "give what your cluster asks for in SBATCH_PARTITION, SBATCH_ACCOUNT "
                              "or SBATCH_QOS");
    }
    id_ = run->output.substr(0, run->output.find_first_of(";\n"));
    if (Has(run->errors, "gpualert: "))
      return FaultCheck("submission", Error{std::string(Trim(run->errors))},
                        "see 'gpualert doctor'");
    return OkCheck("submission", fmt::format("job {} of {} is queued", id_, caller_.name));
  }

  Check Run() {
    if (!Await([&] {
          if (const Result<SlurmJob> record = LoadJob(id_)) job_ = record->info;
          return job_.end_time.has_value();
        })) {
      static_cast<void>(RunCommand({"scancel", id_}, "", 60));
      return FaultCheck(
          "job",
          fmt::format("it did not run within {}, and is cancelled", FormatDuration(patience_)),
          "name an idle partition in SBATCH_PARTITION, or raise --wait");
    }
    return OkCheck("job", "it ran on " + job_.node_list);
  }

  Check Log() {
    if (Await([&] {
          const Result<AttemptEntry> attempt = FindAttempt(site_.Places(caller_), id_);
          if (attempt) directories_ = attempt->directories;
          const Result<JobRecord> record = LoadJobRecord(directories_);
          return attempt && record && !record->steps.empty();
        })) {
      return OkCheck("log", "it is in " + directories_[0]);
    }
    if (!has_plugin_)
      return FaultCheck(
          "report job", "it has not run",
          "see 'squeue --me'; the nodes must see " + DirName(HelperPath("x")) + " and your home");
    return FaultCheck(
        "log",
        "none can be seen from here; the node has no plugin, 'enable: off' or another log_dir",
        OnNode());
  }

  Check Diagnose() {
    if (!Await([&] { return !FindReportDirectory(directories_).empty(); })) {
      return FaultCheck("report", "none was made after the job's end; slurmd may need a restart",
                        OnNode());
    }
    const Result<Report> report = LoadReport(directories_);
    if (report && report->diagnosis.failure == FailureClass::kDivZero)
      return OkCheck("report", "it names the cause");
    return FaultCheck("report", report ? "it misses the job's error" : report.error().message,
                      "read its notes with 'gpualert show " + id_ + "'");
  }

  Check Deliver() {
    MailStatus mail;
    Await([&] {
      mail = LookUpMail(caller_.uid, directories_);
      // A first try that has failed is an answer too.
      return !mail.state.empty() && mail.state != "unknown" &&
             (mail.state != "waiting" || Has(mail.detail, ": "));
    });
    if (mail.state == "sent") return OkCheck("mail", mail.Describe());
    if (!has_plugin_ && mail.state != "failed")
      return NoteCheck("mail", "from the node it was " + mail.Describe(),
                       "look for Slurm's own mail; your next gpualert command sends what waits");
    if (mail.state == "unknown")
      return NoteCheck("mail", mail.detail, "see whether it has arrived");
    return FaultCheck(
        "mail", mail.Describe(),
        mail.state == "not_sent" ? "see the site's policy, and your own file" : OnNode());
  }

 private:
  bool Await(const std::function<bool()>& done) const {
    const double deadline = SteadyTime() + patience_;
    for (; !done(); SleepFor(0.5)) {
      if (SteadyTime() > deadline) return false;
    }
    return true;
  }

  std::string OnNode() const {
    if (!has_plugin_) return "run 'gpualert doctor'";
    return fmt::format("on {}, run 'gpualert doctor' as root and see syslog", job_.node_list);
  }

  const SiteConfig& site_;
  const Account& caller_;
  const bool has_plugin_;
  const double patience_;
  std::string id_;
  JobInfo job_;
  std::vector<std::string> directories_;
};

}  // namespace

void FollowTrialJob(const SiteConfig& site, const Account& caller,
                    const std::vector<std::string>& to, bool has_plugin, double patience,
                    const std::function<void(const Check&)>& show) {
  TrialJob job(site, caller, has_plugin, patience);
  const auto passes = [&](const Check& check) {
    show(check);
    return check.level != Check::Level::kFault;
  };
  if (passes(job.Submit(to)) && passes(job.Run()) && passes(job.Log()) && passes(job.Diagnose())) {
    show(job.Deliver());
  }
}

}  // namespace gpualert
