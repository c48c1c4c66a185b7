// Child processes with deadlines.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"

namespace gpualert {

// A wait status as a shell reports it: the exit code, or 128 plus the signal.
int ShellExitCode(int wait_status);

// Runs `body` in a forked child that exits with its result and never returns or throws into the
// caller's code. Only for callers that have no other thread.
Result<pid_t> ForkChild(const std::function<int()>& body);

// The child's wait status; nothing if it is still running after `timeout` seconds.
std::optional<int> WaitForChild(pid_t pid, double timeout);

// Closes every descriptor from 3 up except `keep`.
void CloseOtherDescriptors(std::vector<int> keep);

// Points descriptors 0 to 2 at /dev/null.
void DetachStandardStreams();

// Pointers into `strings` and a final null, as exec wants them.
std::vector<char*> ArgumentPointers(const std::vector<std::string>& strings);

struct CommandResult {
  int exit_code = 0;   // shell-style
  std::string output;  // the first `max_output` bytes of each
  std::string errors;
};

// Runs a program, found on PATH, with no shell and `input` on its standard input. Its process
// group is killed after `timeout` seconds, which is an Error.
Result<CommandResult> RunCommand(const std::vector<std::string>& arguments, std::string_view input,
                                 double timeout, size_t max_output = 1'000'000);

}  // namespace gpualert
