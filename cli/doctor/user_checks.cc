#include "cli/doctor/user_checks.h"

#include "cli/orders/reporting_job.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/slurm/accounting.h"
#include "spank/protocol/install_path.h"

namespace gpualert {

Check CheckOwnHelpers() {
  for (const char* name : {"gpualert-tools", "gpualert-survey"}) {
    const Result<CommandResult> run = RunCommand({HelperPath(name), "--help"}, "", 30);
    if (run && (run->exit_code == 0 || run->exit_code == 2)) continue;
    return FaultCheck("helpers",
                      run ? Shorten(PrintableLine(Trim(run->errors)), 300) : run.error().message,
                      kMissingPartRemedy);
  }
  return OkCheck("helpers", "all start, from " + DirName(HelperPath("x")));
}

Checks CheckReportingJob(const UserConfig& user) {
  const Status taken = TryReportingJob(user);
  Checks checks = {
      taken ? OkCheck("report job", "Slurm takes a small job without GPUs")
      : user.report_job == std::vector<std::string>{"none"}
          ? NoteCheck("report job", "none is used, so a report waits for your next 'gpualert list'")
          : FaultCheck("report job", taken.error(), "set report_job in " + user.path)};
  checks.push_back(
      LoadAccountedJobs("1")
          ? OkCheck("sacct", "it tells how a job ended, however late its report is made")
          : NoteCheck("sacct",
                      "it has no records, so a report that is made minutes after a job's end has "
                      "only its output"));
  return checks;
}

Check NoteSlurmsMail(const UserConfig& user) {
  return NoteCheck("relay",
                   user.slurm_mail ? "you have no mail account here, so Slurm's own mail brings "
                                     "each verdict, and 'gpualert show' the rest"
                                   : "you have no mail account here and slurm_mail is off, so only "
                                     "'gpualert show' has the reports",
                   "for whole reports by mail, run 'gpualert init'");
}

}  // namespace gpualert
