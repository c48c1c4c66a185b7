// controller.h through Slurm's commands, for a user's own jobs.
#include <fmt/core.h>

#include "core/base/text.h"
#include "core/slurm/controller.h"
#include "core/slurm/printed_jobs.h"

namespace gpualert {
namespace {

std::vector<std::string> PrintedLines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : Split(text, '\n')) {
    if (!line.empty()) lines.emplace_back(line);
  }
  return lines;
}

// Asked once, unless the controller did not answer.
std::string ClusterName() {
  static std::string name;
  const Result<std::string> shown =
      name.empty() ? AskSlurmCommand({"scontrol", "show", "config"}) : Error();
  for (const std::string& line : PrintedLines(shown ? *shown : "")) {
    if (line.starts_with("ClusterName "))
      name = Trim(std::string_view(line).substr(line.find('=') + 1));
  }
  return name;
}

}  // namespace

bool HasSlurm() {
  // Unlike --version, it needs a slurm.conf in every release; and it calls no controller.
  static const bool found =
      static_cast<bool>(AskSlurmCommand({"scontrol", "show", "hostnames", "n"}));
  return found;
}

SlurmSettings ReadSlurmSettings() { return {ClusterName()}; }

std::vector<std::string> ExpandNodeList(const std::string& list) {
  const Result<std::string> names =
      list.empty() ? Error() : AskSlurmCommand({"scontrol", "show", "hostnames", list});
  return PrintedLines(names ? *names : "");
}

Result<std::vector<SlurmJob>> LoadArray(const std::string& array_id) {
  if (ParseInteger(array_id).value_or(0) <= 0) return UnknownJob(array_id);
  const Result<std::string> shown = AskSlurmCommand({"scontrol", "--all", "show", "job", array_id});
  if (shown) return ParseShownJobs(*shown, ClusterName());
  if (Has(shown.error().message, "Invalid job id")) return UnknownJob(array_id);
  return Error{fmt::format("cannot ask Slurm about job {}: {}", array_id, shown.error().message)};
}

Result<std::vector<SlurmJob>> LoadOwnJobs() {
  const Result<std::string> queue =
      AskSlurmCommand({"squeue", "--all", "--me", "--noheader", "--format", kQueuedFormat});
  if (!queue) return Error{"cannot ask Slurm about your jobs: " + queue.error().message};
  return ParseQueuedJobs(*queue);
}

// Only the site's settings name partitions, and a user cannot mend those.
std::optional<std::vector<std::string>> PartitionNames() { return std::nullopt; }

bool AreOthersJobsHidden() { return false; }

}  // namespace gpualert
