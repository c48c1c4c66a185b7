// gpualert-tools: the sub-commands that need the mail libraries or Slurm's. gpualert executes it
// with the sub-command's name as the first argument. It asks Slurm through its commands. Where the
// plugin is built, gpualert-site-tools is the same with libslurm, for what an admin or a timer
// runs.
#include <exception>

#include "cli/catch_up.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/orders/reporting_job.h"
#include "cli/run/handover.h"

namespace gpualert {
namespace {

struct Tool {
  const char* name;
  int (*main)(const Arguments&);
};

constexpr Tool kTools[] = {
    {"doctor", DoctorMain},
    {"flush", FlushMain},
    {"init", InitMain},
    {kReporterCommand, ReportRunMain},
    {"stats", StatsMain},
    {"watch", WatchMain},
    {"sbatch", SbatchMain},
    {kReportJobCommand, ReportJobMain},
    {kCatchUpCommand, CatchUpMain},
};

int ToolsMain(const Arguments& arguments) {
  for (const Tool& tool : kTools) {
    if (!arguments.empty() && arguments[0] == tool.name) {
      return tool.main({arguments.begin() + 1, arguments.end()});
    }
  }
  return FailUsage({"gpualert-tools is a helper of the gpualert command; see 'gpualert --help'"});
}

}  // namespace
}  // namespace gpualert

int main(int argc, char** argv) {
  try {
    return gpualert::ToolsMain({argv + 1, argv + argc});
  } catch (const std::exception& exception) {
    return gpualert::Fail({exception.what()});
  }
}
