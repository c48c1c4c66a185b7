// The settings, the installed programs and the directories that gpualert writes.
#pragma once

#include <string>

#include "cli/doctor/check.h"
#include "core/config/config.h"
#include "core/outbox/queue.h"

namespace gpualert {

// Whether root can safely run `path`, and every user has the `rights`: S_IROTH, S_IXOTH or both.
Status CheckInstalledFile(const std::string& path, mode_t rights);

Checks CheckSiteFile(const SiteConfig& site);
Checks CheckUserFile(const UserConfig& user);
Checks CheckRuleFiles(const SiteConfig& site, const UserConfig& user);
Checks CheckHelpers();
Check CheckPtraceScope(int scope);  // see PtraceScope()
Check CheckNodeDirectory(const SiteConfig& site);
Check CheckServiceAccount(const std::string& wanted, const Result<Account>& found);

// Call it as `account`.
Check CheckLogDirectory(const SiteConfig& site, const Account& account);

// Its owner and mode, and that it can be shared if it has to be. Anyone can call it.
Checks CheckSiteOutbox(const SiteConfig& site, const Account& service);

// The reports on this host whose helpers have given up or died. Only root can see them.
Checks CheckUnfinishedReports(const SiteConfig& site);

// No check unless it is full.
Checks CheckOutboxRoom(const Outbox& outbox);

Checks CheckBacklog(const QueueSummary& queue, double now, bool is_own = false);

}  // namespace gpualert
