// gpualert watch: a report for a batch job or an array that has been submitted already.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/catch_up.h"
#include "cli/commands.h"
#include "cli/job_lookup.h"
#include "cli/orders/fulfil.h"
#include "cli/orders/reporting_job.h"
#include "cli/request_options.h"
#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/slurm/accounting.h"

namespace gpualert {
namespace {

using Records = std::vector<SlurmJob>;

// Asks often at first and then ever more rarely, but well within Slurm's usual MinJobAge. It keeps
// the records of an array's tasks, which the controller forgets one by one.
Records AwaitEnd(const Order& order, Records records) {
  for (const double start = SteadyTime(); !HasOrderedJobEnded(order, records);) {
    SleepFor(std::clamp((SteadyTime() - start) / 10, 0.5, 30.0));
    Result<Records> now = LoadArray(order.job.key.job_id);
    if (!now && now.error().system_error != ENOENT) continue;
    std::map<std::string, SlurmJob> known;
    for (SlurmJob& job : records) {
      if (job.HasEnded()) known[job.info.key.job_id] = std::move(job);
    }
    for (SlurmJob& job : now ? std::move(*now) : Records())
      known[job.info.key.job_id] = std::move(job);
    records.clear();
    for (auto& [id, job] : known) records.push_back(std::move(job));
  }
  return records;
}

Result<Records> FindOwnJob(const std::string& id, const Account& account) {
  if (!HasSlurm()) return Error{"this host has no Slurm; 'gpualert run' works without it"};
  Result<Records> records = LoadAllRecords(id.substr(0, id.find('_')));
  if (records) {
    std::erase_if(*records, [&](const SlurmJob& job) {
      return job.info.key.job_id != id && job.info.DisplayId() != id && job.info.array_id != id;
    });
    if (records->empty())
      records = Has(id, "_")
                    ? Error{fmt::format("task {} has not started; name its whole array", id)}
                    : UnknownJob(id);
  }
  if (!records) return Error{records.error().message + "; 'gpualert explain FILE' reads any log"};
  const SlurmJob& job = records->front();
  if (job.info.uid != account.uid)
    return Error{fmt::format("job {} is {}'s; you can watch only your own", id, job.info.user)};
  if (job.info.stdout_path.empty() && !job.is_accounted) {
    return Error{fmt::format("job {} is not a batch job, so it has no output file to read", id)};
  }
  return records;
}

int PrintFulfilment(const Fulfilment& done, const OwnReporter& reporter) {
  fmt::print("{}\n",
             RenderText(done.report ? ReportDocument(*done.report) : DigestDocument(*done.digest)));
  if (done.digest)
    return reporter.is_user_untold() ? Fail({"the digest was not sent; 'gpualert flush' says why"})
                                     : 0;
  const MailStatus mail = LookUpMail(reporter.account().uid, {done.report->job_directory});
  fmt::print("Mail: {}\n", mail.Describe());
  return mail.state == "failed" ? 1 : 0;
}

}  // namespace

int WatchMain(const Arguments& arguments) {
  RequestOptions options;
  std::string id;
  bool detach = false;
  CommandLine line{
      "watch",
      "Wait for a batch job or an array that was submitted without gpualert, and mail its report.",
      "  gpualert watch 4812\n  gpualert watch --detach --to me@example.org 4800",
      options.Declare()};
  std::erase_if(line.options, [](const Option& option) { return option.names == "--stall-after"; });
  line.options.push_back({"--detach", "", "Leave the waiting to a small job, and return", &detach});
  line.options.push_back({"JOBID", "", "The job, an array, or one task of it", &id});
  if (const auto status = ParseCommandLine(line, arguments)) return *status;
  const Result<Request> request = options.ToRequest();
  if (!request) return FailUsage(request.error());
  if (id.empty()) return FailUsage({"which job? Try 'gpualert watch 4812'"});
  if (detach && options.dry_run) return FailUsage({"choose one of --detach and --dry-run"});

  OwnReporter reporter(options.config_path);
  if (!reporter.site().problems.empty()) return Fail({reporter.site().problems[0]});
  const Result<Records> records = FindOwnJob(id, reporter.account());
  if (!records) return Fail(records.error());
  Order order = MakeOrder(reporter.site(), reporter.user(), *request, *records);
  const bool has_ended = HasOrderedJobEnded(order, *records);
  if (detach && !has_ended) {
    if (HasOrderForWholeJob(reporter.places(), order.job))
      return Fail({fmt::format("job {} will be reported already", id)});
    if (const Status left =
            LeaveReportingJob(reporter.places(), reporter.user(), records->front(), &order);
        !left)
      return Fail(left.error());
    static_cast<void>(CreateJobDirectory(reporter.places().Of(order.job.key)[0], order.job));
    fmt::print("Job {} will report on job {}.\n", order.reporting_job, id);
    CatchUp(reporter.site(), Overdue::kMail);
    return 0;
  }
  if (!has_ended) fmt::print(stderr, "Waiting for job {} to end.\n", id);
  return PrintFulfilment(Fulfil(order, AwaitEnd(order, *records), options.dry_run, &reporter),
                         reporter);
}

}  // namespace gpualert
