// How much of an outbox's waiting work a sender takes on, and what it can ask Slurm.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/outbox/deferred.h"

namespace gpualert {

enum class Effort {
  kHelper,  // `first`, then a bounded share of what else is due
  kDue,     // all that is due
  kAll,     // everything, whatever its back-off
};

// Whether any task of the array is still queued or running; nothing if that cannot be found out.
using ArrayLookup =
    std::function<std::optional<bool>(const std::string& cluster, const std::string& array_id)>;

struct DeliveryOptions {
  std::vector<std::string> first;  // from Post()
  Effort effort = Effort::kHelper;
  // False where another host may do better, as a login node may for a compute node. What cannot be
  // sent is then due again at once.
  bool backs_off = true;
  ArrayLookup array_is_active;  // without it, an array ends only when all its tasks have reported
  SlurmUserLookup slurm_user;   // without it, SlurmUser's delayed reports stay where they are

  // Slurm ends an array a moment before its last tasks have reported. kAll, which does not leave
  // it for a later call, first waits until none has reported for this many seconds.
  double quiet_before_closing = 0;
};

}  // namespace gpualert
