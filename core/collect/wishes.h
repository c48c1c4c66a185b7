#pragma once

#include "core/config/config.h"
#include "core/report/report.h"

namespace gpualert {

inline double StallAfter(const Request& request, const UserConfig& user) {
  return request.stall_after ? static_cast<double>(*request.stall_after) : user.alerts.stall_after;
}

// The job's options on top of its owner's file.
inline Wishes MakeWishes(const Request& request, const UserConfig& user) {
  return {.flagged = request.flagged,
          .to = request.addresses.empty() ? user.to : request.addresses,
          .on = request.events ? request.events : user.on,
          .content = user.content,
          .min_runtime = user.min_runtime,
          .webhooks = user.webhooks};
}

}  // namespace gpualert
