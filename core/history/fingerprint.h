// Tells whether two failures are the same.
#pragma once

#include <string>

#include "core/report/report.h"

namespace gpualert {

// A hash of the class, the decisive line and the user's own frame, without what differs in each
// run: addresses, times, ranks, processes, nodes and amounts. Empty for a job that did not fail,
// and where two different bugs could look alike, as after a bare exit code or a segfault.
std::string FingerprintOf(const Report& report);

}  // namespace gpualert
