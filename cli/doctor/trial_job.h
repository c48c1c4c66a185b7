// `gpualert doctor --job`: the one check that changes anything.
#pragma once

#include <functional>

#include "cli/doctor/check.h"
#include "core/config/config.h"

namespace gpualert {

// Submits a tiny job that fails, as the caller, and follows it to its mail. `show` gets each stage
// as it is passed, and at the end the one at which it stopped, if any. Each stage gets `patience`
// seconds. `to` may be empty.
void FollowTrialJob(const SiteConfig& site, const Account& caller,
                    const std::vector<std::string>& to, bool has_plugin, double patience,
                    const std::function<void(const Check&)>& show);

}  // namespace gpualert
