// The gpualert command: chooses a sub-command, and hands those that need the mail libraries to
// gpualert-tools.
#include <fmt/core.h>
#include <unistd.h>

#include <exception>

#include "build_config.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "spank/protocol/install_path.h"

namespace gpualert {
namespace {

struct SubCommand {
  const char* name;
  const char* summary;
  int (*main)(const Arguments&);  // null: in gpualert-tools
};

constexpr SubCommand kSubCommands[] = {
    {"explain", "Say why a job failed, from any log or a job id", ExplainMain},

    {"sbatch", "Submit a batch job, and report on it", nullptr},
    {"run", "Run a command, in a job or without Slurm, and report on it", RunMain},
    {"list", "List your jobs, their causes and what became of their mail", ListMain},
    {"show", "Print a job's report", ShowMain},
    {"diff", "Show what has changed since a job last worked", DiffMain},
    {"logs", "Print or follow a job's logs", LogsMain},
    {"stacks", "Show where the ranks of a running job are", StacksMain},
    {"watch", "Report on a job that was submitted without gpualert", nullptr},
    {"init", "Set up your address and your own mail account", nullptr},

    {"rules", "List, check or test the diagnosis rules", RulesMain},

    {"doctor", "Check the installation, and send a test mail", nullptr},
    {"flush", "Send what waits in the outbox", nullptr},
    {"stats", "Show failures and lost hours by cause and by node", nullptr},
};

void PrintUsage(FILE* stream) {
  fmt::print(stream,
             "One mail that says why a job ended, where, and what to do.\n\n"
             "Usage: gpualert COMMAND [OPTIONS]\n\nCommands:\n");
  for (const SubCommand& command : kSubCommands) {
    fmt::print(stream, "  {:<9}{}\n", command.name, command.summary);
  }
  fmt::print(stream,
             "\nExamples:\n"
             "  gpualert sbatch train.sbatch\n"
             "  gpualert explain slurm-4812.out\n"
             "  gpualert run --to me@example.org -- python train.py\n\n"
             "'gpualert COMMAND --help' describes a command; --version prints the release.\n");
}

int RunInTools(Arguments arguments) {
  const bool is_for_site =
      GPUALERT_HAS_PLUGIN != 0 && (arguments[0] == "doctor" || arguments[0] == "flush");
  arguments.insert(arguments.begin(),
                   HelperPath(is_for_site ? "gpualert-site-tools" : "gpualert-tools"));
  execv(arguments[0].c_str(), ArgumentPointers(arguments).data());
  return Fail({SystemError("cannot run " + arguments[0]).message + "; " + kMissingPartRemedy});
}

int Main(Arguments arguments) {
  if (arguments.empty()) {
    PrintUsage(stderr);
    return 2;
  }
  if (arguments[0] == "help" && arguments.size() == 2) arguments = {arguments[1], "--help"};
  const std::string& name = arguments[0];
  if (name == "--help" || name == "-h" || name == "help") {
    PrintUsage(stdout);
    return 0;
  }
  if (name == "--version" || name == "-V") {
    fmt::print("gpualert {}\n", GPUALERT_VERSION);
    return 0;
  }
  std::vector<std::string> names;
  for (const SubCommand& command : kSubCommands) {
    names.emplace_back(command.name);
    if (name != command.name) continue;
    if (command.main == nullptr) return RunInTools(arguments);
    return command.main({arguments.begin() + 1, arguments.end()});
  }
  const std::string nearest = NearestWord(name, names);
  Fail(
      {fmt::format("unknown command '{}'; {}", name,
                   nearest.empty() ? "see 'gpualert --help'" : "did you mean '" + nearest + "'?")});
  return 2;
}

}  // namespace
}  // namespace gpualert

int main(int argc, char** argv) {
  try {
    return gpualert::Main({argv + 1, argv + argc});
  } catch (const std::exception& exception) {
    return gpualert::Fail({exception.what()});
  }
}
