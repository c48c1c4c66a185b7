// Runs the command as a child in the caller's own process group, so that the terminal's Ctrl-C and
// Ctrl-Z reach it directly, and passes on the signals that were sent to gpualert alone.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "cli/run/output_relay.h"

namespace gpualert {

struct CommandEnd {
  int wait_status = 0;
  rusage usage{};
  bool timed_out = false;
  bool interrupted = false;  // it was asked to stop
};

// Becomes the command. If it cannot be run, it says so and gives 127 or 126, as a shell does.
int ExecuteCommand(const std::vector<std::string>& command);

class Supervisor {
 public:
  // Make it before any thread: it blocks the signals that it handles.
  Supervisor();

  Result<pid_t> Start(const std::vector<std::string>& command, const OutputRelay& relay);

  // After `timeout` seconds, the command and its descendants get SIGTERM, and later SIGKILL.
  CommandEnd Wait(std::optional<double> timeout, OutputRelay* relay) const;

  // Lets signals end gpualert again, should a reader keep it from finishing.
  void Release() const;

 private:
  sigset_t handled_{};
  sigset_t original_mask_{};
  sighandler_t original_child_action_;
  pid_t child_ = -1;
};

// Ends this process as the command ended: with the same code, or by the same signal.
[[noreturn]] void ExitAs(int wait_status);

}  // namespace gpualert
