// Starts the reporter: soon enough to outlive a `run` that is killed at once, yet so late that the
// loading of its libraries does not slow a short command.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "core/base/result.h"

namespace gpualert {

// The process exists on return, in a session of its own, so that neither Ctrl-C nor a closed
// terminal stops it. It reads `input`, and has no other stream but standard error, if asked.
Result<pid_t> StartLate(std::vector<std::string> arguments, int input, bool keeps_stderr);

}  // namespace gpualert
