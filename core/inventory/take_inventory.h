// What a job that has ended ran with, from all sources.
#pragma once

#include <string>

#include "core/inventory/inventory.h"
#include "core/job/job_directory.h"
#include "core/redact/redactor.h"

namespace gpualert {

// The result is redacted, and has %j for the job's own id. With `may_survey`, a survey that no
// monitor has made is made now, and kept in the job directory.
Inventory TakeInventory(const JobRecord& record, const std::string& home, const Redactor& redactor,
                        bool may_survey);

}  // namespace gpualert
