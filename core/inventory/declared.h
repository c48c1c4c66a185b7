// What a job's script and steps say that it runs. Nothing is run to find out.
#pragma once

#include <string>
#include <vector>

#include "core/inventory/inventory.h"
#include "core/job/job_directory.h"

namespace gpualert {

struct Declared {
  Inventory inventory;  // without a survey
  // The Python of its first program. Empty unless that is beyond doubt, as it is not after a
  // `module load` or in a container.
  std::string python;
};

// Two jobs are the same work if they were submitted in the same directory and name the same
// programs, whatever their arguments and names.
Declared ReadDeclared(const JobRecord& record, const std::string& home);

}  // namespace gpualert
