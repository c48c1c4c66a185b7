#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <csignal>

#include "core/base/clock.h"
#include "core/base/process.h"
#include "core/base/process_files.h"
#include "tests/unit/support/temp_dir.h"

namespace gpualert {

// A shell command in a directory of its own, with all that it starts, for as long as a test lasts.
class RunningProgram {
 public:
  // The command finds `script` in main.py, and its output goes to `out`.
  RunningProgram(const std::string& command, const std::string& script) {
    dir.Write("main.py", script);
    pid_ = *ForkChild([&] {
      setpgid(0, 0);
      if (chdir(dir.path().c_str()) != 0) return 1;
      return execlp("sh", "sh", "-c", ("exec " + command + " >out 2>&1").c_str(), nullptr);
    });
  }
  RunningProgram(const RunningProgram&) = delete;
  RunningProgram& operator=(const RunningProgram&) = delete;
  ~RunningProgram() {
    if (exit_code_) return;
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  pid_t pid() const { return pid_; }

  std::optional<int> ExitCode() {
    if (const std::optional<int> status = exit_code_ ? std::nullopt : WaitForChild(pid_, 0)) {
      exit_code_ = ShellExitCode(*status);
    }
    return exit_code_;
  }

  // Until it has printed "ready", and has had time to go on to its next call.
  bool AwaitReady() {
    while (dir.Read("out").find("ready\n") == std::string::npos) {
      if (ExitCode()) return false;
      SleepFor(0.01);
    }
    for (int i = 0; i < 30 && (i < 3 || ReadProcessStatus(pid_)->state == 'R'); ++i) SleepFor(0.02);
    return true;
  }

  // It and its descendants.
  std::vector<pid_t> Processes() const {
    std::vector<pid_t> processes = FindDescendants({pid_});
    processes.push_back(pid_);
    return processes;
  }

  const TempDir dir;

 private:
  pid_t pid_ = -1;
  std::optional<int> exit_code_;
};

}  // namespace gpualert
