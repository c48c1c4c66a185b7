// The two ways in which an order is carried out, neither for users to type: by its reporting job,
// and in the background of a later command.
#include <algorithm>

#include "cli/command.h"
#include "cli/commands.h"
#include "cli/orders/fulfil.h"
#include "cli/orders/reporting_job.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/outbox/claim.h"

namespace gpualert {
namespace {

// A reporting job that is still queued gets this long after its job's end.
constexpr double kLeftToReportingJob = 120;

}  // namespace

int ReportJobMain(const Arguments& arguments) {
  if (arguments.size() != 1) return FailUsage({"this is what a reporting job runs"});
  const Result<Order> order = LoadOrder(arguments[0]);
  if (!order) return order.error().system_error == ENOENT ? 0 : Fail(order.error());
  OwnReporter reporter(order->config_path, order->can_mail);
  // The controller may be restarting, or the job still be leaving its nodes.
  for (const double deadline = SteadyTime() + 120; SteadyTime() < deadline; SleepFor(2)) {
    const Result<Fulfilment> done = FulfilIfDue(arguments[0], 0, &reporter);
    if (done && (done->report || done->digest)) {
      if (reporter.is_user_untold() && reporter.user().slurm_mail)
        UseSlurmsMail(done->PublicVerdict(), reporter.Addresses(order->request, order->job));
      return 0;
    }
    if (!PathExists(arguments[0])) return 0;
  }
  return 1;
}

std::vector<std::string> FulfilLeftOrders(OwnReporter* reporter) {
  const std::vector<std::string> paths = ListOrders(reporter->places());
  const Result<std::vector<SlurmJob>> queue =
      paths.empty() || !HasSlurm() ? Error() : LoadOwnJobs();
  std::vector<std::string> problems;
  for (size_t i = 0; queue && i < paths.size(); ++i) {
    const Result<Order> order = LoadOrder(paths[i]);
    if (!order && order.error().system_error != ENOENT) problems.push_back(order.error().message);
    if (!order || order->job.key.cluster != ReadSlurmSettings().cluster) continue;
    const auto is_queued = [&](const std::string& id) {
      return std::ranges::any_of(*queue,
                                 [&](const SlurmJob& job) { return job.info.key.job_id == id; });
    };
    if (!order->is_for_run && is_queued(order->job.key.job_id)) continue;
    const Result<Fulfilment> done =
        FulfilIfDue(paths[i], is_queued(order->reporting_job) ? kLeftToReportingJob : 0, reporter);
    if (!done) problems.push_back(done.error().message);
  }
  return problems;
}

int CatchUpMain(const Arguments& arguments) {
  OwnReporter reporter(arguments.empty() ? "" : arguments[0]);
  const Outbox outbox = PersonalOutbox(reporter.site(), reporter.account());
  const Result<bool> taken = TakeClaim(outbox, "lock+catch-up", 600);
  if (!taken || !*taken) return 0;
  reporter.SendQueued();
  FulfilLeftOrders(&reporter);
  ReleaseClaim(outbox, "lock+catch-up");
  return 0;
}

}  // namespace gpualert
