#include "spank/worker/assignment.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <syslog.h>

#include <csignal>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/base/unique_fd.h"
#include "spank/protocol/install_path.h"

namespace gpualert {

Account Assignment::Owner() const {
  return {static_cast<uid_t>(identity.uid), static_cast<gid_t>(identity.gid), identity.user,
          identity.home};
}

Fields Assignment::Nested(const std::string& name) const {
  Fields nested;
  for (const std::string& field : fields.All(name)) nested.text.append(field).push_back('\0');
  return nested;
}

void Assignment::Identify(JobInfo* job) const {
  const bool raised =
      !identity.launched && job->state == JobState::kRequeued && identity.restart > 0;
  job->key = {identity.cluster, identity.leader_id, identity.submitted,
              static_cast<int>(identity.restart - (raised ? 1 : 0))};
  job->uid = identity.uid;
  if (!identity.user.empty()) job->user = identity.user;  // A marker of format 1 gives root none.
  job->under_slurm = true;
}

JobInfo Assignment::DescribeLaunch(const Fields& launch) const {
  const StepLaunch step = DecodeLaunch(launch);
  JobInfo job = JobOfVariables({step.environment.begin(), step.environment.end()});
  job.het_id = launch.Get("leader");
  job.command = Shorten(ShellJoin(step.command), 4000);
  Identify(&job);
  return job;
}

std::string Assignment::StepName(const Fields& launch) {
  // The components of a heterogeneous job share a directory, and each numbers its own ranks.
  const std::string leader = launch.Get("leader");
  return launch.Get("step") +
         (leader.empty() || leader == launch.Get("job") ? "" : "+" + launch.Get("job"));
}

void Assignment::Complain(const std::string& what) const {
  const std::string job = identity.slurm_id.empty() ? "" : "job " + identity.slurm_id + ": ";
  syslog(LOG_WARNING, "%s", PrintableLine(job + what).c_str());
}

void RunWorker(const std::function<int(const Assignment&)>& work) {
  prctl(PR_SET_DUMPABLE, 0);  // It is so already, unless someone has made this file readable.
  openlog("gpualert", 0, LOG_DAEMON);
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  const Assignment assignment(Fields::Read(kFieldsFd));
  // A step that began as this file replaced an older release's may still run it directly, as root.
  if (assignment.fields.All("config").empty() || (geteuid() == 0 && assignment.identity.uid < 0)) {
    fputs("This program is started by gpualert-launcher; see gpualert-epilog(8)\n", stderr);
    _exit(2);
  }
  try {
    _exit(work(assignment));
  } catch (const std::exception& exception) {
    assignment.Complain(std::string("internal error: ") + exception.what());
    _exit(1);
  }
}

Error BecomeWorker(const std::string& name, const Fields& fields) {
  const std::string program = HelperPath("gpualert-" + name);
  const UniqueFd file(memfd_create("gpualert", MFD_CLOEXEC));
  if (fields.Write(file.get()) && dup2(file.get(), kFieldsFd) >= 0)
    execl(program.c_str(), program.c_str(), nullptr);
  return SystemError("cannot run " + program);
}

}  // namespace gpualert
