// The outbox: a directory that many hosts may share over NFS. Only its owner works in it, which is
// the service account, or a user for an outbox of their own. Nothing relies on file locks or on
// O_APPEND: symlink() and rename() are the atomic steps.
//
//   queue/     messages to send                      queue.h
//   retries/   how far each of them has got
//   failed/    why a message was given up
//   claims/    leases and marks                      claim.h
//   status/    what became of each report            status.h   users can read their own
//   incoming/  delayed reports                       deferred.h others can drop files
//   held/      reports that wait for a valid site file
//   batches/   reports that wait for a digest        batch.h
//   closing/   batches that are becoming digests
//   rates/     each user's mails of the last hour    rate_limit.h
//   history/   how each job ended, for stats         history.h
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"
#include "core/base/user.h"
#include "core/config/config.h"

namespace gpualert {

// In every JSON file of the outbox. A file of a later format is left for the release that wrote it.
inline constexpr int kOutboxFormat = 1;

struct Outbox {
  std::string path;
  bool personal = false;  // a user's own: sent from any host, and to any webhook
  bool shared = false;    // with a host that sends for all

  std::string operator/(std::string_view name) const { return path + "/" + std::string(name); }
};

inline Outbox SiteOutbox(const SiteConfig& site) {
  return {site.outbox, false, !site.mail.sender_host.empty()};
}

// For `run` and `watch`: .outbox in the account's log directory, which it makes; or in the spare
// place if that cannot be written. Call these two only as `account`.
Outbox PersonalOutbox(const SiteConfig& site, const Account& account);
std::vector<Outbox> ExistingPersonalOutboxes(const SiteConfig& site, const Account& account);

// Call it as the owner before anything else here: it makes what is missing, but never a shared
// outbox itself. It refuses one that belongs to another account or that others can write.
Status OpenOutbox(const Outbox& outbox);

// Whether no report or message waits in it.
bool IsOutboxIdle(const Outbox& outbox);

// Removes old claims, statuses, failures, history and the temporary files of killed writers.
void PruneOutbox(const Outbox& outbox, double now);

}  // namespace gpualert
