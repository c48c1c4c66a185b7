// The fields of Slurm's job record that are text in a syntax of their own.
#pragma once

#include <string>
#include <vector>

#include "core/job/job_info.h"

namespace gpualert {

// Sets the job's nodes, CPUs, memory and GPUs from `tres` ("cpu=8,mem=16G,node=2,gres/gpu=4").
// Sites that don't account for GPUs lack the last, so it is then taken from the first of `gres`
// ("gpu:a100:4", "gres/gpu=2") that names any.
void ReadResources(const std::string& tres, const std::vector<std::string>& gres, JobInfo* job);

// A batch job's --output pattern as an absolute path; an empty one is Slurm's default.
std::string ExpandOutputPath(std::string pattern, const JobInfo& job,
                             const std::string& batch_host);

// "1-9:2,12%4", as --array takes it. Of a longer one, the first million.
std::vector<int64_t> ParseTaskList(std::string_view list);

// "2-03:00:00", "03:00:00" or "03:00"; nothing for UNLIMITED.
std::optional<double> ParseSlurmTime(std::string_view text);

// From its name as Slurm's commands print it. A job that is pending is kUnknown.
JobState ParseJobState(std::string_view name);

// From "1:0", an exit status and a signal. Slurm's figure means nothing for a job that it ended
// itself.
std::optional<int> ParseExitCode(std::string_view text, JobState state);

// Whether `code` is in a list such as RequeueExit's "1-9,18".
bool ListsExitCode(const std::string& list, int code);

}  // namespace gpualert
