#include "spank/plugin/describe_step.h"

#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "spank/plugin/options.h"
#include "spank/protocol/known_variables.h"
#include "spank/protocol/site_switch.h"

// slurmstepd's copy of slurm.conf. SPANK offers the cluster's name only in the job's environment,
// which its owner controls.
extern "C" __attribute__((weak)) slurm_conf_t slurm_conf;

namespace gpualert {
namespace {

constexpr size_t kMaxDescribedText = 65536;  // of the command, and of a variable
constexpr std::string_view kWantedVariables[] = {"SLURM_",
                                                 "CUDA_VISIBLE_DEVICES=", "HOME=", "USER="};

// An item that Slurm gives as a 32-bit number, or 0.
template <typename... Arguments>
uint32_t NumberItem(spank_t spank, spank_item_t item, Arguments... arguments) {
  uint32_t value = 0;
  spank_get_item(spank, item, arguments..., &value);
  return value;
}

std::map<std::string, std::string> SlurmVariables(spank_t spank) {
  std::map<std::string, std::string> variables;
  char** entry = nullptr;
  size_t size = 0;
  spank_get_item(spank, S_JOB_ENV, &entry);
  for (; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    const bool is_known =
        text.size() < kMaxKnownVariable && IsKnownVariable(text.substr(0, equals));
    const auto wanted = [&](std::string_view start) { return text.starts_with(start); };
    if ((std::ranges::any_of(kWantedVariables, wanted) || is_known) &&
        equals != std::string_view::npos && size + text.size() < 2 * kMaxDescribedText &&
        text.size() < kMaxDescribedText) {
      size += text.size();
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

std::vector<std::string> Command(spank_t spank) {
  int argc = 0;
  char** argv = nullptr;
  spank_get_item(spank, S_JOB_ARGV, &argc, &argv);
  std::vector<std::string> command;
  for (size_t size = 0; static_cast<int>(command.size()) < argc && size < kMaxDescribedText;) {
    const std::string_view argument = argv[command.size()];
    size += command.emplace_back(argument.substr(0, kMaxDescribedText)).size() + 1;
  }
  return command;
}

Ticket StepTicket(spank_t spank) {
  char text[4 * kMaxOptionLength] = "";
  spank_getenv(spank, kTicketInJob, text, sizeof text);
  // A job that came by another way than srun, sbatch or salloc can have options but no ticket.
  return DecodeTicket(text).value_or(Ticket{.request = RequestedByOptions()});
}

}  // namespace

std::optional<StepLaunch> DescribeStep(spank_t spank, const std::string& config_path) {
  const uint32_t step = NumberItem(spank, S_JOB_STEPID);
  StepLaunch launch;
  launch.ticket = StepTicket(spank);
  const SiteSwitch site = ReadSiteSwitch(config_path);
  char partition[256] = "";
  spank_getenv(spank, "SLURM_JOB_PARTITION", partition, sizeof partition);
  if (step == SLURM_EXTERN_CONT || !site.Covers(launch.ticket.request, partition))
    return std::nullopt;
  // No default for these: 0 would be root.
  if (spank_get_item(spank, S_JOB_UID, &launch.uid) != ESPANK_SUCCESS ||
      spank_get_item(spank, S_JOB_GID, &launch.gid) != ESPANK_SUCCESS) {
    return std::nullopt;
  }
  gid_t* groups = nullptr;
  int group_count = 0;
  spank_get_item(spank, S_JOB_SUPPLEMENTARY_GIDS, &groups, &group_count);
  launch.groups.assign(groups, groups + group_count);

  launch.environment = SlurmVariables(spank);
  launch.config_path = config_path;
  launch.cluster = &slurm_conf != nullptr && slurm_conf.cluster_name != nullptr
                       ? slurm_conf.cluster_name
                       : launch.Variable("SLURM_CLUSTER_NAME");
  launch.node = OwnNodeName();
  launch.job_id = NumberItem(spank, S_JOB_ID);
  launch.marker_path = site.MarkerPath(launch.node, launch.job_id);
  launch.node_index = NumberItem(spank, S_JOB_NODEID);
  launch.stepd_pid = getpid();
  const uint32_t task_count = NumberItem(spank, S_JOB_LOCAL_TASK_COUNT);
  for (uint32_t task = 0; task < task_count; ++task) {
    launch.ranks.push_back(NumberItem(spank, S_JOB_LOCAL_TO_GLOBAL_ID, task));
  }
  if (step == SLURM_BATCH_SCRIPT) {
    launch.step = "batch";  // Its command is only the script's copy in slurmd's spool.
    launch.ticket.stamp.restart = 0;
    // An array's tasks must agree on the time, so without one from submission they go without.
    if (launch.ticket.stamp.submitted == 0 && launch.Variable("SLURM_ARRAY_JOB_ID").empty()) {
      launch.ticket.stamp.submitted = time(nullptr);
    }
  } else if (step == SLURM_INTERACTIVE_STEP) {
    launch.step = "interactive";
  } else {
    launch.step = std::to_string(step);
    launch.node_count = NumberItem(spank, S_JOB_NNODES);
    launch.command = Command(spank);
  }
  return launch;
}

}  // namespace gpualert
