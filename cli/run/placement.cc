#include "cli/run/placement.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <future>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/job/job_directory.h"
#include "core/outbox/claim.h"
#include "spank/protocol/ticket.h"

namespace gpualert {
namespace {

// "train.py" for "python -u train.py --epochs 3".
std::string NameCommand(const std::vector<std::string>& command) {
  const std::string program = BaseName(command[0]);
  const auto script = std::find_if(command.begin() + 1, command.end(), [](const std::string& word) {
    return word.find(' ') == std::string::npos && !word.starts_with('-') &&
           (word.ends_with(".py") || word.ends_with(".sh"));
  });
  const bool is_script = program.find('.') != std::string::npos && !program.starts_with("python");
  return is_script || script == command.end() ? program : BaseName(*script);
}

// salloc's shell on a login node has a job's id too, but Slurm does not end what runs there.
bool IsInJob(Variables* variables) {
  return !(*variables)["SLURM_JOB_ID"].empty() && !(*variables)["SLURMD_NODENAME"].empty();
}

// The command must start even if a file server is down.
template <typename T, typename Work>
T WithinMoment(Work work, T otherwise) {
  std::packaged_task<T()> task(std::move(work));
  std::future<T> result = task.get_future();
  try {
    std::thread(std::move(task)).detach();
  } catch (const std::system_error&) {
    return otherwise;
  }
  return result.wait_for(std::chrono::milliseconds(1500)) == std::future_status::ready
             ? result.get()
             : otherwise;
}

// The time in the directory's name: one that no other command of the job has, and that is the same
// for all the tasks that `group` stands for.
int64_t AgreeOnTime(const LogPlaces& places, AttemptKey key, const std::string& group, int rank) {
  const std::string claims = places.usual + "/.outbox/claims";
  static_cast<void>(MakeDirectories(claims));
  const std::string marks =
      fmt::format("{}/run+{}+", claims, AttemptKey{key.cluster, key.job_id, 0, key.restart}.Name());
  for (int turn = 0;; ++turn) {  // A task's script may run several commands.
    const std::string owner = fmt::format("{}.{}", group, turn);
    for (Result<std::string> taker = owner;
         (taker = MarkOnce(marks + std::to_string(key.submitted), owner)) && *taker != owner;)
      ++key.submitted;
    const Result<std::string> agreed = MarkOnce(marks + owner, std::to_string(key.submitted));
    if (!agreed) return key.submitted;
    AttemptKey shared = key;
    shared.submitted = ParseInteger(*agreed).value_or(key.submitted);
    if (!PathExists(fmt::format("{}/logs/run.{}.log", places.Of(shared)[0], rank)))
      return shared.submitted;
  }
}

void PlaceInJob(Variables variables, const LogPlaces& places, Placement* placement) {
  const auto number = [&](const char* name) {
    return static_cast<int>(ParseInteger(variables[name]).value_or(0));
  };
  JobInfo& job = placement->job = JobOfVariables(variables);
  placement->node = variables["SLURMD_NODENAME"];
  // The other tasks of `srun --pty` run no command that is typed.
  const bool has_terminal = number("SLURM_PTY_PORT") != 0;
  if (has_terminal) job.name.clear();  // "bash"
  std::string group = fmt::format("{}.{}", placement->node, getpid());
  if (number("SLURM_STEP_NUM_TASKS") > 1 && !has_terminal) {
    placement->ranks = number("SLURM_STEP_NUM_TASKS");
    placement->rank = number("SLURM_PROCID");
    placement->watches = number("SLURM_LOCALID") == 0;
    group = fmt::format("{}.{}", number("SLURM_STEP_ID"),
                        number("SLURM_SRUN_COMM_PORT"));  // since ids are reused
  }
  // The job's own directory has the time of its submission, which may be this very second.
  job.key.submitted = static_cast<int64_t>(WallTime()) + 1;
  job.key.submitted =
      WithinMoment([places, key = job.key, group,
                    rank = placement->rank] { return AgreeOnTime(places, key, group, rank); },
                   job.key.submitted);
}

}  // namespace

Placement PlaceCommand(const std::vector<std::string>& command, const std::string& name,
                       const LogPlaces& places) {
  Placement placement{.node = HostName()};
  JobInfo& job = placement.job;
  if (Variables variables = ReadProcessVariables(getpid()); IsInJob(&variables)) {
    PlaceInJob(std::move(variables), places, &placement);
  } else {
    job.start_time = WallTime();
    job.key = {"local", "run-" + std::to_string(getpid()), static_cast<int64_t>(*job.start_time)};
    job.under_slurm = false;
    job.state = JobState::kRunning;
    job.node_list = placement.node;
    job.node_count = 1;
  }
  // sbatch and srun name a job after its program, and --wrap's is "wrap".
  if (job.name.empty() || job.name == "wrap" || job.name == "gpualert" || job.name == "sbatch")
    job.name = NameCommand(command);
  if (!name.empty()) job.name = name;
  const Account account = CurrentAccount();
  job.user = account.name;
  job.uid = account.uid;
  job.command = Shorten(ShellJoin(command), 4000);
  std::error_code ignored;
  job.work_dir = std::filesystem::current_path(ignored);
  return placement;
}

StepRecord StepOf(const Placement& placement, const Request& request) {
  Variables variables = ReadProcessVariables(getpid());
  StepRecord step{.step = kRunStep,
                  .node = placement.node,
                  .node_list = placement.node,
                  .command = placement.job.command,
                  .work_dir = placement.job.work_dir,
                  .request = request,
                  .variables = placement.rank == 0 ? KnownVariables(variables) : Variables(),
                  .start_time = *placement.job.start_time,
                  .tasks = {{placement.rank}},
                  .logs = {{"run.log"}}};
  if (placement.ranks == 1) return step;
  if (!placement.watches) step.part = placement.rank;
  step.node_list = variables["SLURM_STEP_NODELIST"];
  step.node_count = static_cast<int>(ParseInteger(variables["SLURM_STEP_NUM_NODES"]).value_or(1));
  step.logs = {{fmt::format("run.{}.log", placement.rank), placement.rank}};
  return step;
}

bool LeaveToAnother(const SiteConfig& site, const Request& request) {
  Variables variables = ReadProcessVariables(getpid());
  if (!IsInJob(&variables)) return false;
  if (variables[kRunVariable] == variables["SLURM_JOB_ID"]) return true;
  const std::optional<Ticket> ticket = DecodeTicket(getenv(kTicketInJob));
  if (!ticket || ticket->request.opted_out || site.enable == Enable::kOff) return false;
  AttemptKey key = JobOfVariables(variables).key;
  key.submitted = ticket->stamp.submitted;
  const StepRecord step{.step = kRunStep,
                        .node = variables["SLURMD_NODENAME"],
                        .request = request,
                        .start_time = WallTime(),
                        .end_time = WallTime()};
  // Under `enable: all` every job has a ticket, and only those that are covered a directory.
  const auto tell_plugin = [step, key, places = site.Places(CurrentAccount())] {
    const std::vector<std::string> directories = OwnDirectories(places.Of(key));
    return !directories.empty() && SaveStepRecord(directories.back(), step);
  };
  return WithinMoment(tell_plugin, false) || ticket->request.flagged;
}

GPUALERT_DEFINE_JSON(Placement, job, node, rank, ranks, watches)

}  // namespace gpualert
