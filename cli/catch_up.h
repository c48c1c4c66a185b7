// A compute node may reach no relay, and a reporting job may never run. What was left undone is
// done in the background of the user's next command.
#pragma once

#include "core/config/config.h"

namespace gpualert {

inline constexpr const char* kCatchUpCommand = "catch-up";

enum class Overdue {
  kMail,
  kMailAndOrders,  // which takes a call to Slurm, and so is looked into at most once a minute
};

// Returns at once. It does nothing inside a job.
void CatchUp(const SiteConfig& site, Overdue overdue = Overdue::kMailAndOrders);

}  // namespace gpualert
