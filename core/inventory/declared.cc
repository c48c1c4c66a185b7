#include "core/inventory/declared.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/logs/script_files.h"

namespace gpualert {
namespace {

bool IsAnyWord(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, BaseName(word)) > 0;
}

// conda lists every environment that a user has made. Two of one name leave it open.
std::string FindCondaEnvironment(const std::string& name, const std::string& home) {
  const Result<std::string> list = ReadFile(home + "/.conda/environments.txt", 1 << 20);
  std::set<std::string> found;
  for (const std::string_view line : Split(list ? std::string_view(*list) : "", '\n')) {
    if (line.ends_with("/envs/" + name) && PathExists(std::string(line))) found.emplace(line);
  }
  return found.size() == 1 ? *found.begin() : "*";
}

// Follows the commands of one script, in order.
class CommandReader {
 public:
  explicit CommandReader(std::string home) : home_(std::move(home)) {}

  void Read(const std::string& script, const std::string& directory, const Variables& variables,
            int depth = 0) {
    for (const ScriptCommand& command : ReadScriptOutput(script, directory, variables).commands) {
      const std::vector<std::string>& words = command.words;
      const auto inner = std::ranges::adjacent_find(
          words, [](const std::string& shell, const std::string& option) {
            return IsAnyWord(shell, {"sh", "bash", "zsh"}) && option.starts_with('-') &&
                   option.ends_with('c');
          });
      if (words.end() - inner > 2 && depth < 2) {
        if (inner[1] != "-c" || inner - words.begin() > 1)
          ahead_ = "*";  // a login shell, or a container's
        Read(inner[2], command.directory, variables, depth + 1);
      } else if (!FollowActivation(command)) {
        Take(command);
      }
    }
  }

  // Scripts say more than the compiled programs around them.
  std::vector<Invocation> Commands() const {
    std::vector<Invocation> commands = commands_;
    if (std::ranges::any_of(commands, &Invocation::is_script))
      std::erase_if(commands, [](const Invocation& one) { return !one.is_script; });
    commands.resize(std::min(commands.size(), kMaxCommands));
    return commands;
  }

  const std::string& python() const { return python_; }

 private:
  static std::string Absolute(const ScriptCommand& command, const std::string& path) {
    return (std::filesystem::path(command.directory) / path).lexically_normal();
  }

  // Returns whether the command is one that changes PATH behind the script's back.
  bool FollowActivation(const ScriptCommand& command) {
    const std::vector<std::string>& words = command.words;
    const bool sources = IsAnyWord(words[0], {"source", "."});
    const bool is_conda = IsAnyWord(words[0], {"conda", "mamba", "micromamba"}) &&
                          words.size() > 1 && words[1] != "run";
    if ((sources || is_conda) && words.size() == 3 && BaseName(words[1]) == "activate") {
      ahead_ = (Has(words[2], "/") ? Absolute(command, words[2])
                                   : FindCondaEnvironment(words[2], home_)) +
               "/bin";
    } else if (sources && words.size() == 2 && words[1].ends_with("bin/activate")) {
      ahead_ = DirName(Absolute(command, words[1]));
    } else if (sources || is_conda ||
               IsAnyWord(words[0], {"module", "ml", "eval", "spack", "deactivate", "workon"})) {
      ahead_ = "*";
    } else {
      return false;
    }
    return true;
  }

  std::string FindOnPath(const ScriptCommand& command, const std::string& name) const {
    if (Has(name, "/")) return Absolute(command, name);
    const std::string path = ahead_.empty() ? command.path : ahead_ + ":" + command.path;
    for (const std::string_view folder : Split(path, ':')) {
      if (Has(folder, "*")) break;
      std::string file = Absolute(command, std::string(folder) + "/" + name);
      if (access(file.c_str(), X_OK) == 0) return file;
    }
    return "";
  }

  std::string FindPython(const ScriptCommand& command) const {
    for (const std::string& word : command.words) {
      if (word.starts_with("--container") ||
          IsAnyWord(word, {"apptainer", "singularity", "enroot", "conda", "mamba", "micromamba",
                           "uv", "poetry", "pixi", "env"})) {
        break;
      }
      const bool is_launcher = IsAnyWord(word, {"torchrun", "accelerate", "deepspeed"});
      if (!is_launcher && !NamesPython(word)) continue;
      const std::string file = FindOnPath(command, word);
      if (file.empty() || Has(file, "*")) break;
      return is_launcher ? DirName(file) + "/python3" : file;
    }
    return "";
  }

  void Take(const ScriptCommand& command) {
    std::optional<Invocation> found = FindInvocation(command.words, command.directory);
    if (!found) return;
    const bool is_python = found->program.ends_with(".py") || found->program.starts_with('-');
    if (is_python && !has_script_) python_ = FindPython(command);
    has_script_ = has_script_ || (is_python && found->is_script);
    if (std::ranges::count(commands_, found->program, &Invocation::program) == 0)
      commands_.push_back(std::move(*found));
  }

  std::string home_;
  std::string ahead_;  // the folder that has been put first on PATH; "*" if it is unknown
  std::string python_;
  bool has_script_ = false;
  std::vector<Invocation> commands_;
};

// What the batch script's commands can refer to. Slurm's record has its arguments after its path.
Variables ScriptVariables(const JobInfo& job, const StepRecord& step, const std::string& home) {
  Variables variables = VariablesOfJob(job);
  variables.insert(step.variables.begin(), step.variables.end());
  variables["HOME"] = home;
  const std::vector<std::string_view> words = Split(job.command, ' ');
  for (size_t i = 1; i < words.size(); ++i) variables[std::to_string(i)] = words[i];
  if (words.size() > 1) variables["@"] = Join({words.begin() + 1, words.end()}, kWordBreak);
  return variables;
}

std::string WorkOf(const JobInfo& job, const std::vector<Invocation>& commands) {
  std::set<std::string> programs;
  for (const Invocation& command : commands) programs.insert(WithoutJobId(command.program, job));
  const std::string named = Join({programs.begin(), programs.end()}, "\n");
  // These could be any project's: a path that the script works out, a copy for one job, or
  // submitit.
  const bool is_vague =
      named.empty() || Has(named, "*") || Has(named, "%j") || Has(named, "-m submitit");
  const std::string script =
      Has(named, "-m submitit") ? "" : job.command.substr(0, job.command.find(' '));
  return ShortHash(job.work_dir + "\n" + named + (is_vague ? "\n" + script + "\n" + job.name : ""));
}

}  // namespace

Declared ReadDeclared(const JobRecord& record, const std::string& home) {
  const JobInfo& job = record.job;
  Declared declared;
  Inventory& inventory = declared.inventory;
  CommandReader of_script(home);
  std::vector<Invocation> of_steps;
  bool is_of_step = false;  // A step has the PATH that the script has made.
  for (const StepRecord& step : record.steps) {
    if (step.step == "batch") {
      inventory.script = step.script;
      if (!step.variables.empty()) inventory.variables["script"] = KnownVariables(step.variables);
      // An earlier release kept no script. Today's file is at least the same work.
      const Result<std::string> file =
          step.script.empty()
              ? ReadFile(job.command.substr(0, job.command.find(' ')), kMaxScriptSize)
              : step.script;
      if (file) of_script.Read(*file, job.work_dir, ScriptVariables(job, step, home));
      if (declared.python.empty()) declared.python = of_script.python();
    } else if (!step.joined && of_steps.size() < kMaxCommands &&
               (step.tasks.empty() || step.tasks[0].rank == 0)) {
      CommandReader reader(home);
      reader.Read(step.command, step.work_dir.empty() ? job.work_dir : step.work_dir,
                  step.variables);
      std::ranges::move(reader.Commands(), std::back_inserter(of_steps));
      if (!step.variables.empty()) inventory.variables.emplace("step", step.variables);
      if (!reader.python().empty() && !std::exchange(is_of_step, true))
        declared.python = reader.python();
    }
  }
  if (!inventory.ContainerImage().empty()) declared.python.clear();
  inventory.commands = of_script.Commands();
  inventory.work = WorkOf(job, inventory.commands.empty() ? of_steps : inventory.commands);
  AddSeenCommands(of_steps, &inventory);
  return declared;
}

}  // namespace gpualert
