#include "core/inventory/sighted.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/job/step_record.h"

namespace gpualert {
namespace {

// Python finds its environment from the name by which it was started, and so does this.
Interpreter InterpreterOf(pid_t pid, const std::string& started_as, const std::string& path) {
  Interpreter python{.file = ReadProcessLink(pid, "exe")};
  if (ReadProcessLink(pid, "ns/mnt") != ReadProcessLink(getpid(), "ns/mnt"))
    python.root = fmt::format("/proc/{}/root", pid);
  const std::filesystem::path directory = ReadProcessLink(pid, "cwd");
  if (Has(started_as, "/")) python.path = (directory / started_as).lexically_normal();
  for (const std::string_view folder : Split(path, ':')) {
    const std::string file = (directory / folder / started_as).lexically_normal();
    if (python.path.empty() && PathExists(python.root + file)) python.path = file;
  }
  if (python.path.empty()) python.path = python.file;
  return python;
}

}  // namespace

std::optional<SurveyRequest> SightProcesses(const std::vector<pid_t>& processes,
                                            const std::string& work_dir, Inventory* inventory) {
  std::optional<SurveyRequest> request;
  std::vector<Invocation>& commands = inventory->commands;
  for (const pid_t pid : processes) {
    if (commands.size() == kMaxCommands || !NamesPython(ReadProcessLink(pid, "exe"))) continue;
    const std::vector<std::string> words = ReadProcessArguments(pid);
    // A process may have given itself another title. Data loaders' workers start with -c.
    std::optional<Invocation> found =
        NamesPython(words[0]) ? FindInvocation(words, ReadProcessLink(pid, "cwd")) : std::nullopt;
    if (!found || (!found->is_script && !commands.empty()) ||
        std::ranges::count(commands, found->program, &Invocation::program) > 0)
      continue;
    commands.push_back(std::move(*found));
    // What a program starts for itself, such as a tracker's service, comes after it.
    if (request) continue;
    const Variables variables = KnownVariables(ReadProcessVariables(pid));
    inventory->variables.emplace("process", variables);
    const auto path = variables.find("PATH");
    request = {work_dir,
               {},
               InterpreterOf(pid, words[0], path == variables.end() ? "" : path->second),
               variables};
  }
  if (!request && !inventory->survey && commands.empty()) request = {work_dir};
  for (size_t i = 0; request && i < commands.size(); ++i)
    request->programs.push_back(commands[i].program);
  return request;
}

}  // namespace gpualert
