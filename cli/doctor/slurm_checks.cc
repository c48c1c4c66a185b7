#include "cli/doctor/slurm_checks.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "cli/doctor/file_checks.h"
#include "cli/doctor/release.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/process_files.h"
#include "core/base/text.h"
#include "spank/protocol/install_path.h"

namespace gpualert {
namespace {

constexpr char kEpilogName[] = "gpualert-epilog";

bool IsSameFile(const std::string& a, const std::string& b) {
  std::error_code error;
  return a == b || std::filesystem::equivalent(a, b, error);
}

// A configless login node has only a copy in memory.
std::string ShownPlugstack(const std::string& path) {
  return path.starts_with("/proc/") ? "the controller's plugstack.conf" : path;
}

bool ScriptCallsHelper(std::string_view script) {
  for (const std::string_view line : Split(script, '\n')) {
    if (line.find(kEpilogName) < line.find('#')) return true;
  }
  return false;
}

// Whether one of the programs is the helper, or a script that calls it. Nothing if that depends on
// a file that cannot be read here.
std::optional<bool> RunsHelper(const std::vector<std::string>& patterns) {
  std::optional<bool> runs = false;
  for (const std::string& pattern : patterns) {
    const std::vector<std::string> files = MatchingFiles(pattern);
    if (files.empty()) runs.reset();
    for (const std::string& file : files) {
      if (BaseName(file) == kEpilogName || IsSameFile(file, HelperPath(kEpilogName))) return true;
      if (access(file.c_str(), R_OK) != 0) runs.reset();
      const Result<std::string> script = ReadFile(file, 1 << 20);
      if (script && ScriptCallsHelper(*script)) return true;
    }
  }
  return runs;
}

// One host may run the daemons of several clusters.
bool IsSlurmdOfThisCluster(pid_t pid) {
  if (ReadProcessFile(pid, "comm") != "slurmd\n") return false;
  const char* own = getenv("SLURM_CONF");
  return ReadProcessVariables(pid)["SLURM_CONF"] == (own == nullptr ? "" : own);
}

Check CheckNodeHook(const SlurmSettings& slurm) {
  if (!slurm.run_in_job) return OkCheck("slurm.conf", "it lets the plugin's epilog hook run");
  const std::optional<bool> runs = RunsHelper(slurm.epilogs);
  if (runs == true) return OkCheck("slurm.conf", "Epilog= reports the jobs, as RunInJob requires");
  if (!runs) {
    return NoteCheck("slurm.conf", "PrologFlags=RunInJob needs Epilog=, which cannot be read here",
                     "run 'gpualert doctor' as root on a compute node");
  }
  return FaultCheck("slurm.conf", "with PrologFlags=RunInJob no job's end reaches the plugin",
                    "add 'Epilog=" + HelperPath(kEpilogName) + "'");
}

Check CheckControllerHook(const std::string& key, const std::vector<std::string>& programs,
                          const std::string& jobs) {
  if (RunsHelper(programs) == true) return OkCheck("slurm.conf", key + "= reports " + jobs);
  return NoteCheck("slurm.conf", fmt::format("no {}= here reports {}", key, jobs),
                   fmt::format("if you want that, add '{}={}'", key, HelperPath(kEpilogName)));
}

Checks CheckPassThrough(const std::string& program) {
  const std::string remedy = "set mail.pass_through to the MailProg that you had before";
  if (RunsHelper({program}) == true) {
    return {FaultCheck("slurm.conf", "mail.pass_through leads back to MailProg", remedy)};
  }
  if (access(program.c_str(), X_OK) == 0) return {};
  return {NoteCheck("slurm.conf", "other jobs' mail is lost unless the controller has " + program,
                    remedy)};
}

}  // namespace

std::vector<SlurmProgram> FindSlurmPrograms() {
  std::vector<SlurmProgram> programs;
  // A user's PATH has no sbin.
  for (const auto& paths : {std::vector{"srun"}, std::vector{"slurmd", "/usr/sbin/slurmd"}}) {
    for (const char* path : paths) {
      const Result<CommandResult> run = RunCommand({path, "-V"}, "", 20);
      const std::optional<std::string> release = PrintedRelease(run ? run->output : "");
      if (!release) continue;
      programs.push_back({paths[0], *release});
      break;
    }
  }
  return programs;
}

std::string ResolvePlugin(const PluginEntry& entry, const SlurmSettings& slurm) {
  if (entry.plugin.starts_with('/')) return entry.plugin;
  std::string path;
  for (const std::string_view directory : Split(slurm.plugin_directories, ':')) {
    path = std::string(directory) + "/" + entry.plugin;
    if (PathExists(path)) break;
  }
  return path;
}

Check CheckPluginFile(const std::string& path, const std::vector<SlurmProgram>& programs) {
  const std::string reinstall =
      "install gpualert on this host, or correct the path in plugstack.conf";
  if (const Status usable = CheckInstalledFile(path, S_IROTH); !usable) {
    return FaultCheck("plugin", usable.error(), reinstall);
  }
  const Result<std::string> library = ReadFile(path, 100'000'000);
  const std::optional<std::string> release = library ? PluginRelease(*library) : std::nullopt;
  if (!release) return FaultCheck("plugin", path + " is not a Slurm plugin", reinstall);
  const std::string built = fmt::format("{} is built for Slurm {}", path, *release);
  for (const SlurmProgram& program : programs) {
    if (program.release == *release) continue;
    return FaultCheck("plugin",
                      fmt::format("{}, but {} is {}", built, program.name, program.release),
                      "build gpualert again with the headers of Slurm " + program.release);
  }
  if (!programs.empty()) return OkCheck("plugin", built + ", as on this host");
  return NoteCheck("plugin", built + ", and there is no srun or slurmd to compare it with",
                   "put Slurm's programs on PATH");
}

Checks CheckPlugstack(const std::string& plugstack, const std::vector<PluginEntry>& entries,
                      const std::string& site_path) {
  const std::string argument = site_path == DefaultSiteConfigPath() ? "" : " config=" + site_path;
  if (entries.empty()) {
    return {FaultCheck("plugstack", ShownPlugstack(plugstack) + " does not load gpualert",
                       fmt::format("add the line 'optional {}{}'", PluginPath(), argument))};
  }
  const auto place_of = [](const PluginEntry& one) {
    return fmt::format("{}, line {}", ShownPlugstack(one.file), one.line);
  };
  const PluginEntry* entry = entries.data();
  const std::string place = place_of(*entry);
  const std::string in_use =
      entry->config_path.empty() ? DefaultSiteConfigPath() : entry->config_path;
  Checks checks;
  if (entries.size() > 1) {
    const bool same_line = place_of(entries[1]) == place;
    checks.push_back(
        FaultCheck("plugstack",
                   fmt::format("gpualert is loaded twice, so every srun complains: {} {}", place,
                               same_line ? "is included twice" : "and " + place_of(entries[1])),
                   same_line ? "remove one 'include' line from " + ShownPlugstack(plugstack)
                             : "remove one of them"));
  }
  if (entry->required) {
    checks.push_back(FaultCheck(
        "plugstack", place + ": with 'required', a missing or outdated plugin stops every job",
        "write 'optional'"));
  }
  if (!in_use.starts_with('/')) {
    checks.push_back(FaultCheck("plugstack", place + ": config= is not an absolute path",
                                "write the whole path"));
  } else if (!IsSameFile(in_use, site_path)) {
    checks.push_back(
        FaultCheck("plugstack", fmt::format("{}: jobs use {}, not {}", place, in_use, site_path),
                   fmt::format("write 'config={}' there, or leave out --config", site_path)));
  }
  if (checks.empty()) checks.push_back(OkCheck("plugstack", place + " loads it as optional"));
  return checks;
}

Checks CheckRunningSlurmd(const std::string& plugin, const SlurmSettings& slurm) {
  if (slurm.run_in_job || RunsHelper(slurm.epilogs) == true) return {};
  std::error_code error;
  const std::string name = "/" + BaseName(std::filesystem::canonical(plugin, error).string());
  for (const pid_t pid : ListProcesses()) {
    const std::string maps = IsSlurmdOfThisCluster(pid) ? ReadProcessFile(pid, "maps") : "";
    if (maps.empty() || maps.find(name) != std::string::npos) continue;
    return {FaultCheck("slurmd", "it started without the plugin, so no job is reported",
                       "restart slurmd on every node; running jobs go on")};
  }
  return {};
}

Checks CheckSlurmHooks(const SlurmSettings& slurm, const SiteConfig& site) {
  Checks checks = {
      CheckNodeHook(slurm),
      CheckControllerHook("EpilogSlurmctld", slurm.controller_epilogs,
                          "jobs whose batch node dies"),
      CheckControllerHook("MailProg", {slurm.mail_program}, "jobs that end before they start")};
  const bool has_controller_hook = checks[1].level == Check::Level::kOk;
  if (checks.back().level == Check::Level::kOk) {
    for (const Check& check : CheckPassThrough(site.mail.pass_through)) checks.push_back(check);
  }
  if (site.node_grace > 0 && !has_controller_hook) {
    checks.push_back(FaultCheck("slurm.conf", "node_grace does nothing without EpilogSlurmctld=",
                                "add 'EpilogSlurmctld=" + HelperPath(kEpilogName) + "'"));
  }
  if (has_controller_hook && slurm.scripts_lack_slurm_conf && getenv("SLURM_CONF") != nullptr) {
    checks.push_back(NoteCheck(
        "slurm.conf", "this Slurm does not tell the controller's scripts where slurm.conf is",
        "start slurmctld with SLURM_CONF set, and not with -f"));
  }
  return checks;
}

}  // namespace gpualert
