#include "cli/run/supervisor.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>

#include "cli/command.h"
#include "core/base/clock.h"
#include "core/base/process.h"
#include "core/base/process_files.h"

namespace gpualert {
namespace {

constexpr double kKillWait = 10;
constexpr double kNever = 1e9;
constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGQUIT, SIGHUP};

// The terminal signals its whole foreground group, except that a hang-up goes to one process.
bool ReachedChildToo(const siginfo_t& signal) {
  return signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
}

void SignalTree(pid_t root, int number) {
  const std::vector<pid_t> descendants = FindDescendants({root});
  kill(root, number);
  for (const pid_t pid : descendants) kill(pid, number);
}

}  // namespace

int ExecuteCommand(const std::vector<std::string>& command) {
  execvp(command[0].c_str(), ArgumentPointers(command).data());
  // In the command's place, so that the reason is logged like its output.
  const bool missing = errno == ENOENT;
  const bool searched = command[0].find('/') == std::string::npos;
  Fail(missing && searched ? Error{command[0] + ": command not found"}
                           : SystemError("execve(): " + command[0]));
  return missing ? 127 : 126;
}

Supervisor::Supervisor() : original_child_action_(signal(SIGCHLD, SIG_DFL)) {
  sigemptyset(&handled_);
  for (const int number :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGCHLD}) {
    sigaddset(&handled_, number);
  }
  sigset_t blocked = handled_;  // These two are to show as errors from write().
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &blocked, &original_mask_);
}

// Not by posix_spawn(), which can neither leave SIGCHLD ignored nor run a script with no "#!" line.
Result<pid_t> Supervisor::Start(const std::vector<std::string>& command, const OutputRelay& relay) {
  Result<pid_t> child = ForkChild([&] {
    relay.ConnectChild();
    signal(SIGCHLD, original_child_action_);
    sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
    return ExecuteCommand(command);
  });
  if (child) child_ = *child;
  return child;
}

CommandEnd Supervisor::Wait(std::optional<double> timeout, OutputRelay* relay) const {
  CommandEnd end;
  const UniqueFd signalled(signalfd(-1, &handled_, SFD_CLOEXEC));
  double deadline = SteadyTime() + timeout.value_or(kNever);
  while (wait4(child_, &end.wait_status, WNOHANG, &end.usage) == 0) {
    const int left = MillisecondsUntil(deadline);
    if (left == 0) {
      SignalTree(child_, end.timed_out ? SIGKILL : SIGTERM);
      end.timed_out = true;
      deadline = SteadyTime() + kKillWait;
      continue;
    }
    relay->Serve(signalled.get(), signalled ? left : std::min(left, 20));
    const timespec now{};
    siginfo_t received{};
    const int number = sigtimedwait(&handled_, &received, &now);
    if (number < 0 || number == SIGCHLD) continue;
    // The child may have had this one before its terminal had the new size.
    if (number == SIGWINCH) relay->CopyWindowSize();
    if (!ReachedChildToo(received)) kill(child_, number);
    end.interrupted |= std::count(kStopSignals.begin(), kStopSignals.end(), number) > 0;
  }
  // A signal to the whole group can end the child before this process has looked at its own.
  sigset_t pending;
  sigpending(&pending);
  for (const int number : kStopSignals) {
    end.interrupted |= sigismember(&pending, number) == 1;
  }
  return end;
}

void Supervisor::Release() const {
  const timespec now{};
  while (sigtimedwait(&handled_, nullptr, &now) > 0) {
  }
  sigprocmask(SIG_UNBLOCK, &handled_, nullptr);
}

void ExitAs(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    prctl(PR_SET_DUMPABLE, 0);  // The command's core dump is the one that matters.
    signal(WTERMSIG(wait_status), SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, WTERMSIG(wait_status));
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    raise(WTERMSIG(wait_status));
  }
  _exit(ShellExitCode(wait_status));
}

}  // namespace gpualert
