// What `gpualert run` tells its reporter, a process of gpualert-tools that outlives it. Two lines
// of JSON on the reporter's standard input: a Handover as the command starts, and another at its
// end. If the second never comes, `run` was killed.
#pragma once

#include <sys/types.h>

#include <string>

#include "cli/run/placement.h"
#include "core/base/result.h"

namespace gpualert {

struct Handover {
  std::string config_path;
  Placement place;
  Request request;
  pid_t command = 0;
  bool dry_run = false;
};

inline constexpr const char* kReporterCommand = "report-run";

// In a job, how long `run` waits for its report: well within Slurm's usual KillWait of 30 s.
inline constexpr double kReportWait = 10;

std::string EncodeHandover(const Handover& handover);  // with its line end
Result<Handover> DecodeHandover(std::string_view line);

}  // namespace gpualert
