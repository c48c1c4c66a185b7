#include "cli/run/late_start.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "core/base/file.h"
#include "core/base/process.h"

namespace gpualert {
namespace {

constexpr timespec kDelay = {0, 50'000'000};

struct LateStart {
  std::vector<std::string> arguments;
  std::vector<char*> pointers;
  int input = -1;
  bool keeps_stderr = false;
  alignas(16) char stack[64 << 10];
};

// It shares the memory of a parent that runs on, since a copy would add a fifth to what `run`
// costs. So it makes system calls and nothing else. They can set the parent's errno, which at worst
// makes that try a read or a write again.
int WaitAndExec(void* argument) {
  const auto* start = static_cast<const LateStart*>(argument);
  setsid();
  dup2(start->input, STDIN_FILENO);
  dup2(static_cast<int>(syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY)), STDOUT_FILENO);
  if (!start->keeps_stderr) dup2(STDOUT_FILENO, STDERR_FILENO);
#ifdef SYS_close_range  // The reporter closes what is left.
  syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
#endif
  // Signals that were meant for the command may have come before setsid().
  sigset_t signals;
  sigfillset(&signals);
  const timespec now{};
  while (syscall(SYS_rt_sigtimedwait, &signals, nullptr, &now, _NSIG / 8) > 0) {
  }
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  syscall(SYS_nanosleep, &kDelay, nullptr);
  execv(start->pointers[0], start->pointers.data());
  _exit(1);
}

}  // namespace

Result<pid_t> StartLate(std::vector<std::string> arguments, int input, bool keeps_stderr) {
  static LateStart& start = *new LateStart;  // The child may need it after this process has ended.
  start.arguments = std::move(arguments);
  start.pointers = ArgumentPointers(start.arguments);
  start.input = input;
  start.keeps_stderr = keeps_stderr;
  const pid_t pid = clone(WaitAndExec, std::end(start.stack), CLONE_VM | SIGCHLD, &start);
  if (pid < 0) return SystemError("cannot start a process");
  return pid;
}

}  // namespace gpualert
