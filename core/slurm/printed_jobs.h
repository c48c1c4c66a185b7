// Jobs as Slurm's commands print them, in every release from 22.05 on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/slurm/controller.h"

namespace gpualert {

// Runs one of Slurm's commands, and gives its output. Times come as numbers and lists whole, and
// the user's own settings for its format or its filters don't apply.
Result<std::string> AskSlurmCommand(const std::vector<std::string>& command);

// From `scontrol show job`.
std::vector<SlurmJob> ParseShownJobs(std::string_view text, const std::string& cluster);

// Between the fields of the two tables below. No name or path is likely to hold it.
inline constexpr char kFieldSeparator = '\x1f';

// From sacct, with these fields and perhaps StdOut and StdErr after them.
inline constexpr const char* kAccountedFields =
    "JobIDRaw,JobID,Cluster,UID,User,Partition,State,ExitCode,Submit,Start,End,Timelimit,NodeList,"
    "AllocTRES,JobName,WorkDir";
std::vector<SlurmJob> ParseAccountedJobs(std::string_view text);

// From squeue, with this format.
inline constexpr const char* kQueuedFormat = "%A\x1f%F\x1f%K\x1f%T\x1f%S\x1f%E\x1f%j";
std::vector<SlurmJob> ParseQueuedJobs(std::string_view text);

}  // namespace gpualert
