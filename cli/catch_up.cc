#include "cli/catch_up.h"

#include <unistd.h>

#include <algorithm>

#include "cli/orders/order.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/logs/own_file.h"
#include "core/outbox/queue.h"
#include "spank/protocol/install_path.h"

namespace gpualert {
namespace {

bool HasDueMail(const Outbox& outbox) {
  return std::ranges::any_of(ListDirectory(outbox / "queue"), [&](const std::string& name) {
    const Retry retry = LoadRetry(outbox, name);
    return std::max(retry.next_try, retry.not_before) <= WallTime();
  });
}

// An array of `gpualert run` whose last tasks were cancelled has a digest that nothing closes.
bool IsTimeToAskSlurm(const LogPlaces& places, const std::vector<Outbox>& outboxes) {
  const auto has_batch = [](const Outbox& outbox) {
    return !ListDirectory(outbox / "batches").empty();
  };
  if (ListOrders(places).empty() && std::ranges::none_of(outboxes, has_batch)) return false;
  const std::string stamp = places.usual + "/.caught-up";
  return !StatusSince(stamp, WallTime() - 60).value_or(FileStatus()).written &&
         WriteFileAtomically(stamp, "");
}

}  // namespace

void CatchUp(const SiteConfig& site, Overdue overdue) {
  if (getenv("SLURMD_NODENAME") != nullptr || !site.problems.empty()) return;
  const Account account = CurrentAccount();
  const std::vector<Outbox> outboxes = ExistingPersonalOutboxes(site, account);
  if (std::ranges::none_of(outboxes, HasDueMail) &&
      (overdue == Overdue::kMail || !IsTimeToAskSlurm(site.Places(account), outboxes)))
    return;
  const std::vector<std::string> command = {HelperPath("gpualert-tools"), kCatchUpCommand,
                                            site.path};
  static_cast<void>(ForkChild([&] {
    setsid();
    DetachStandardStreams();
    CloseOtherDescriptors({});
    return execv(command[0].c_str(), ArgumentPointers(command).data());
  }));
}

}  // namespace gpualert
