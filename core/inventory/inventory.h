// What a job ran with. It has three sources, of which a job may lack any:
//
// - What its script and steps declare (declared.h). Every job has that, so only that says which
//   jobs are the same work.
// - What a monitor saw of its processes (sighted.h). A job that fails within a second is not seen.
// - The survey of its checkout and packages (survey.h), by that monitor or else at the end.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/result.h"
#include "core/inventory/invocation.h"
#include "core/inventory/survey.h"
#include "core/job/job_info.h"

namespace gpualert {

// A script changes its variables as it runs, so only two sets that were taken at the same point can
// be compared. These are the points, the most telling first.
inline constexpr const char* kVariableSources[] = {"process", "step", "script"};

struct Inventory {
  std::string work;  // a hash that is the same for all runs of the same work
  std::vector<Invocation> commands;
  std::string script;
  std::map<std::string, Variables> variables;  // by source
  std::optional<Survey> survey;

  std::string ContainerImage() const;
};

inline constexpr size_t kMaxCommands = 8;

// A command that was seen to run, as a step or a process, is known better than from the script. Of
// several with one program, the first counts.
void AddSeenCommands(const std::vector<Invocation>& seen, Inventory* inventory);

// With %j in place of the job's id, which differs in every run.
std::string WithoutJobId(std::string text, const JobInfo& job);

// inventory.json in a job directory holds the second source and the third.
Status SaveInventory(const std::string& directory, const Inventory& inventory);
Result<Inventory> LoadInventory(const std::string& directory);

GPUALERT_DECLARE_JSON(Inventory);

}  // namespace gpualert
