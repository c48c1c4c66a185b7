// What a running job's processes show of what it runs with. It only reads their files under /proc.
#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "core/inventory/inventory.h"

namespace gpualert {

// Adds the commands of the Python processes that are new. If there are any,
// it gives the survey that is due; and at the first look, if there is no Python at all.
std::optional<SurveyRequest> SightProcesses(const std::vector<pid_t>& processes,
                                            const std::string& work_dir, Inventory* inventory);

}  // namespace gpualert
