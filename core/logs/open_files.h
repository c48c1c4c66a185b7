// Learns from /proc which files a job's processes write. It stops no process and opens none of
// their descriptors.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "core/logs/own_file.h"

namespace gpualert {

struct ProcessPlace {
  std::string node;
  std::string step;       // of a process whose environment names none
  bool has_steps = true;  // false for `gpualert run`, which has only its own
};

// Adds to `claims` the targets of the processes' standard output and error, the logs, metrics and
// event files that they hold open for writing, and the folders on their command lines. It reads the
// first 256 descriptors of each process. Returns whether anything was new.
bool ClaimOpenFiles(const std::vector<pid_t>& processes, const ProcessPlace& place,
                    FileClaims* claims);

}  // namespace gpualert
