// What the logger does about a batch script before it runs.
#pragma once

#include <string>

#include "core/base/unique_fd.h"
#include "core/job/job_info.h"
#include "core/job/places.h"
#include "core/job/step_record.h"
#include "core/logs/script_files.h"

namespace gpualert {

// Claims the files that the script redirects to. The task waits for this, so a file system that
// does not answer is given up after half a second.
//
// A script that empties its own output file leaves a reader that polls no chance. For such a script
// only, it returns a descriptor that is readable whenever that file has been written.
UniqueFd ClaimBatchScript(const std::string& script, const Variables& variables,
                          const StepRecord& step, const LogPlaces& places, const AttemptKey& key);

}  // namespace gpualert
