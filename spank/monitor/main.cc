// gpualert-monitor, as the job's user: raises the live events of the job's steps on this node, and
// samples their GPUs and the node's network ports. It ends with the last of them; or later, if a
// step has failed and the job goes on. Each alert goes to a poster, which the launcher starts when
// it sees one on the socket.
#include <algorithm>
#include <list>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/process_files.h"
#include "core/gpu/infiniband.h"
#include "core/live/step_watch.h"
#include "core/live/watcher.h"
#include "core/report/submission.h"
#include "spank/monitor/ask_status.h"
#include "spank/protocol/frames.h"
#include "spank/worker/assignment.h"
#include "spank/worker/step_intake.h"

namespace gpualert {
namespace {

// gres.conf is beside slurm.conf, which a node without one of its own is sent by the controller.
GpuChoice::Numbering FindGpuNumbering() {
  const char* const named = getenv("SLURM_CONF");
  for (const std::string& folder :
       {named == nullptr ? "/etc/slurm" : DirName(named), std::string("/run/slurm/conf")}) {
    const Result<std::string> text = ReadFile(folder + "/gres.conf", 1 << 20);
    if (text) return SlurmGpuNumbering(*text);
  }
  return SlurmGpuNumbering("");
}

GpuChoice GpusOf(const StepLaunch& launch) {
  // A step can inherit the job's variable from a batch script on another node, and the other way
  // round from the step that submitted the job.
  const bool numbered = launch.step != "batch" && launch.step != "interactive";
  static const GpuChoice::Numbering numbering = FindGpuNumbering();
  return SlurmGpuChoice(launch.Variable(numbered ? "SLURM_STEP_GPUS" : "SLURM_JOB_GPUS"),
                        launch.Variable("CUDA_VISIBLE_DEVICES"), numbering);
}

struct WatchedStep {
  std::string name;
  StepLaunch launch;
  UniqueFd logged;  // hangs up when the logger is done with it, and is then closed
  StepWatch watch;
};

// The work that is done once for all the steps that are running.
class NodeDuty {
 public:
  NodeDuty(const WatchSetup& setup, std::string directory)
      : setup_(setup), directory_(std::move(directory)), watcher_(setup) {
    if (setup.job.node_count > 1) ports_.emplace("/sys", directory_, setup.node);
  }
  NodeDuty(const NodeDuty&) = delete;
  NodeDuty& operator=(const NodeDuty&) = delete;

  // A link that has just gone down may be what ended the step.
  ~NodeDuty() {
    if (ports_) ports_->Sample(WallTime());
  }

  void Tick(const std::list<WatchedStep>& steps, double now) {
    // A GPU stays the job's after its step, so the sampler is restarted only for a new one.
    const size_t known = gpus_.names.size();
    std::vector<std::string> names;
    for (const WatchedStep& step : steps) {
      if (!step.logged) continue;
      names.push_back(step.name);
      GpuChoice choice = GpusOf(step.launch);
      if (!choice.empty()) gpus_.numbering = choice.numbering;
      gpus_.names.merge(choice.names);
    }
    if (gpus_.names.size() > known) sampler_.emplace(setup_.Sampling(gpus_, directory_));
    if (ports_ && now >= next_port_sample_) {
      ports_->Sample(now);
      next_port_sample_ = now + 3 * setup_.Interval();
    }
    watcher_.Tick(names, now);
  }

 private:
  const WatchSetup& setup_;
  std::string directory_;
  GpuChoice gpus_;
  std::optional<GpuSampler> sampler_;
  std::optional<InfinibandWatch> ports_;
  double next_port_sample_ = 0;
  Watcher watcher_;
};

std::vector<pid_t> FindProcesses(const std::list<WatchedStep>& steps) {
  std::vector<pid_t> daemons;
  for (const WatchedStep& step : steps) {
    if (step.logged) daemons.push_back(static_cast<pid_t>(step.launch.stepd_pid));
  }
  return FindDescendants(daemons);
}

void Look(const WatchSetup& setup, std::list<WatchedStep>* steps, std::optional<NodeDuty>* duty) {
  const WatchedStep* running = nullptr;
  for (WatchedStep& step : *steps) {
    if (pollfd logged{step.logged.get(), 0, 0}; poll(&logged, 1, 0) > 0) {
      step.logged.Reset();
      NoteLoggerExit(setup, step.name);
    }
    if (step.logged) running = &step;
  }
  if (running == nullptr) duty->reset();
  if (const std::string directory =
          running == nullptr || *duty ? "" : setup.DirectoryOf(running->name);
      !directory.empty()) {
    duty->emplace(setup, directory);
  }
  if (*duty) (*duty)->Tick(*steps, WallTime());
  for (WatchedStep& step : *steps) step.watch.Tick(WallTime());
  steps->remove_if([](const WatchedStep& step) { return !step.logged && !step.watch.waiting(); });
}

int Monitor(const Assignment& assignment) {
  StepIntake intake(2);
  std::vector<HandedStep> arrived = intake.Take();
  if (arrived.empty()) return 0;
  const UniqueFd alerts = std::move(arrived[0].fds[0]);
  const SiteConfig site = assignment.LoadSite();
  const Account account = assignment.Owner();
  std::list<WatchedStep> steps;
  WatchSetup setup{account, site, LoadUserConfig(account, site),
                   assignment.DescribeLaunch(assignment.fields), assignment.fields.Get("node")};
  setup.ask_status = [&] { return AskStatus(assignment.fields.Number("job")); };
  setup.find_processes = [&] { return FindProcesses(steps); };
  setup.send = [&](const Submission& alert) {
    SendFrame(alerts.get(), FrameKind::kReport, EncodeSubmission(alert));
  };

  std::optional<NodeDuty> duty;
  for (double latest_start = 0;; arrived = intake.Take()) {
    for (HandedStep& step : arrived) {
      const std::string name = Assignment::StepName(step.assignment);
      steps.push_back({name, DecodeLaunch(step.assignment), std::move(step.fds[1]), {setup, name}});
      if (const auto seconds = steps.back().launch.ticket.request.stall_after)
        setup.user.alerts.stall_after = static_cast<double>(*seconds);
      latest_start = SteadyTime() - 1;  // The launcher waits that long.
    }
    Look(setup, &steps, &duty);
    if (steps.empty() && !intake.is_expecting()) return 0;
    std::vector<pollfd> watched = {{alerts.get(), POLLIN, 0}};  // at its end when the job is
    for (const WatchedStep& step : steps) watched.push_back({step.logged.get(), 0, 0});
    intake.Watch(&watched);
    poll(watched.data(), watched.size(),
         static_cast<int>(setup.Pause(SteadyTime() - latest_start) * 1000));
    if (watched[0].revents != 0) return 0;
  }
}

}  // namespace
}  // namespace gpualert

int main() { gpualert::RunWorker(gpualert::Monitor); }
