#include "core/base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <syslog.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/units.h"

namespace gpualert {

int ShellExitCode(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

Result<pid_t> ForkChild(const std::function<int()>& body) {
  fflush(nullptr);
  const pid_t pid = fork();
  if (pid < 0) return SystemError("cannot start a process");
  if (pid > 0) return pid;
  int code = 1;
  try {
    code = body();
  } catch (const std::exception& exception) {
    syslog(LOG_ERR, "internal error: %s", PrintableLine(exception.what()).c_str());
  }
  fflush(nullptr);
  _exit(code);
}

std::optional<int> WaitForChild(pid_t pid, double timeout) {
  const double deadline = SteadyTime() + timeout;
  // Without pidfd_open (before Linux 5.3), poll() is a short sleep.
  constexpr long kPidfdOpen = 434;  // on every architecture; glibc 2.28's headers lack it
  const UniqueFd exited(static_cast<int>(syscall(kPidfdOpen, pid, 0)));
  while (true) {
    int status = 0;
    const pid_t waited = waitpid(pid, &status, WNOHANG);
    if (waited == pid) return status;
    const int left = MillisecondsUntil(deadline);
    if (waited < 0 || left == 0) return std::nullopt;
    pollfd watch{exited.get(), POLLIN, 0};
    poll(&watch, 1, exited ? left : std::min(left, 20));
  }
}

void CloseOtherDescriptors(std::vector<int> keep) {
  keep.insert(keep.end(), {0, 1, 2});
  for (const std::string& name : ListDirectory("/proc/self/fd")) {
    const int fd = static_cast<int>(ParseInteger(name).value_or(0));
    if (std::find(keep.begin(), keep.end(), fd) == keep.end()) close(fd);
  }
}

void DetachStandardStreams() {
  const int null = open("/dev/null", O_RDWR);
  for (int fd = 0; fd < 3; ++fd) dup2(null, fd);
  if (null > 2) close(null);
}

std::vector<char*> ArgumentPointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Result<CommandResult> RunCommand(const std::vector<std::string>& arguments, std::string_view input,
                                 double timeout, size_t max_output) {
  const std::string what = "cannot run " + arguments.at(0);
  // Files in memory, not pipes: neither side can block on the other.
  UniqueFd streams[3];
  for (UniqueFd& stream : streams) {
    stream.Reset(memfd_create("gpualert", MFD_CLOEXEC));
    if (!stream) return SystemError(what);
  }
  if (!WriteAll(streams[0].get(), input) || lseek(streams[0].get(), 0, SEEK_SET) != 0) {
    return SystemError(what);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < 3; ++fd) posix_spawn_file_actions_adddup2(&actions, streams[fd].get(), fd);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  pid_t pid = 0;
  const int failure = posix_spawnp(&pid, arguments[0].c_str(), &actions, &attributes,
                                   ArgumentPointers(arguments).data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    errno = failure;
    return SystemError(what);
  }
  const std::optional<int> status = WaitForChild(pid, timeout);
  if (!status) {
    kill(-pid, SIGKILL);
    WaitForChild(pid, 1);
    return Error{arguments[0] + " did not finish in " + FormatDuration(timeout), ETIMEDOUT};
  }
  const auto text = [&](const UniqueFd& stream) {
    return ReadAt(
        stream.get(), 0,
        std::clamp<off_t>(lseek(stream.get(), 0, SEEK_END), 0, static_cast<off_t>(max_output)));
  };
  return CommandResult{ShellExitCode(*status), text(streams[1]), text(streams[2])};
}

}  // namespace gpualert
