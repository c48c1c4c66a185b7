#include "cli/orders/reporting_job.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/process.h"
#include "core/base/text.h"
#include "core/config/mail_defaults.h"
#include "core/delivery/policy.h"
#include "core/job/job_directory.h"
#include "core/slurm/printed_jobs.h"
#include "spank/protocol/install_path.h"

namespace gpualert {
namespace {

using Words = std::vector<std::string>;

// Slurm prints this number for the %a of tasks that have not started.
std::string TaskPattern(const std::string& path, const JobInfo& job) {
  constexpr const char* kNoTask = "4294967294";
  if (Has(path, kNoTask)) return ReplaceAll(path, kNoTask, "%a");
  if (job.array_task) return ReplaceAll(path, job.DisplayId(), job.array_id + "_%a");
  // Tasks would share a file that is named after their array alone, so this was %j.
  return ReplaceAll(path, job.array_id, "%j");
}

// The variables of an enclosing job, and the user's defaults for sbatch, may ask for GPUs or
// arrays.
Words PlainSbatch() {
  Words line = {"env"};
  for (const auto& [name, value] : ReadProcessVariables(getpid())) {
    const bool finds_slurm = name.starts_with("SLURM_CONF") || name == "SLURM_CLUSTERS";
    if (name.starts_with("SBATCH_") ||
        ((name.starts_with("SLURM_") || name.starts_with("_SLURM_")) && !finds_slurm))
      line.insert(line.end(), {"-u", name});
  }
  line.insert(line.end(), {"sbatch", "--parsable", "--nodes=1", "--ntasks=1", "--cpus-per-task=1",
                           "--export=ALL", "--chdir=/", "--output=/dev/null"});
  return line;
}

// Some sites refuse a job that states its memory.
std::vector<Words> PlacesToTry(const UserConfig& user, const SlurmJob& job) {
  constexpr const char* kMemory = "--mem=512M";
  Words own = user.report_job;
  if (!own.empty() && Has(Join(own, " "), "--mem")) return {own};
  std::vector<Words> places = {own};
  if (own.empty() && !job.info.partition.empty()) {
    places.push_back({"--partition=" + job.info.partition});
    if (!job.qos.empty()) places.back().push_back("--qos=" + job.qos);
  }
  std::vector<Words> tries;
  for (const Words& place : places) tries.emplace_back(place).emplace_back(kMemory);
  tries.insert(tries.end(), places.begin(), places.end());
  return tries;
}

// Gives the new job's id.
Result<std::string> Submit(const UserConfig& user, const SlurmJob& job, const Words& options,
                           const std::string& script) {
  if (user.report_job == Words{"none"}) return Error{user.path + " says 'report_job: none'"};
  std::string refusal;
  for (const Words& place : PlacesToTry(user, job)) {
    Words line = PlainSbatch();
    if (!job.account.empty()) line.push_back("--account=" + job.account);
    line.insert(line.end(), options.begin(), options.end());
    line.insert(line.end(), place.begin(), place.end());
    const Result<CommandResult> run = RunCommand(line, script, 60);
    if (!run) return run.error();
    if (run->exit_code == 0) return run->output.substr(0, run->output.find_first_of(";\n"));
    if (refusal.empty())
      refusal = ReplaceAll(
          ReplaceAll(ReplaceAll(Trim(run->errors), "sbatch: error: ", ""), "\n", ", "), ";", ",");
  }
  return Error{
      fmt::format("Slurm refuses the reporting job ({}); put the options that a small job without "
                  "GPUs needs here into {}, as in "
                  "'report_job: --partition=cpu --qos=short'",
                  Shorten(PrintableLine(refusal), 300), user.path)};
}

}  // namespace

bool SbatchHasPlugin() {
  const Result<std::string> help = AskSlurmCommand({"sbatch", "--help"});
  return help && Has(*help, "--gpualert");
}

Order MakeOrder(const SiteConfig& site, const UserConfig& user, const Request& request,
                const std::vector<SlurmJob>& records) {
  const auto pending =
      std::ranges::find_if(records, [](const SlurmJob& one) { return !one.pending_tasks.empty(); });
  Order order{.config_path = site.path,
              .request = request,
              .job = (pending == records.end() ? records.front() : *pending).info,
              .can_mail = !EffectiveMailUrl(WithOwnAccount(site, user).mail).empty(),
              .variables = KnownVariables(ReadProcessVariables(getpid()))};
  JobInfo& job = order.job;
  const Result<std::string> script =
      AskSlurmCommand({"scontrol", "write", "batch_script", job.key.job_id, "-"});
  if (script) order.script = script->substr(0, 256'000);
  for (const SlurmJob& record : records) {
    if (record.info.array_task) order.tasks.push_back(*record.info.array_task);
    order.tasks.insert(order.tasks.end(), record.pending_tasks.begin(), record.pending_tasks.end());
  }
  if (order.tasks.size() > 1 || pending != records.end()) {
    job.stdout_path = TaskPattern(job.stdout_path, job);
    job.stderr_path = TaskPattern(job.stderr_path, job);
    job.key.job_id = job.array_id;
    job.array_task.reset();
    job.array_size = std::ssize(order.tasks);
  }
  return order;
}

Status LeaveReportingJob(const LogPlaces& places, const UserConfig& user, const SlurmJob& job,
                         Order* order) {
  if (Status saved = SaveOrder(places, *order); !saved) return saved;
  // A task's own number may be that of its whole array.
  const std::string id = order->job.DisplayId();
  const Result<std::string> submitted = Submit(
      user, job,
      {"--dependency=afterany:" + id, "--job-name=" + (kReportingJobPrefix + id),
       fmt::format("--time={}", 5 + order->tasks.size() / 200)},
      "#!/bin/sh\nexec " +
          ShellJoin({HelperPath("gpualert-tools"), kReportJobCommand, OrderPath(places, *order)}) +
          "\n");
  if (!submitted) return submitted.error();
  order->reporting_job = *submitted;
  // A job that was over at once may have been reported already.
  if (PathExists(OrderPath(places, *order))) static_cast<void>(SaveOrder(places, *order));
  return {};
}

Status TryReportingJob(const UserConfig& user) {
  const Result<std::string> tried = Submit(user, {}, {"--test-only", "--time=5"}, "#!/bin/sh\n");
  return tried ? Status() : tried.error();
}

void CloseOrder(const LogPlaces& places, const Order& order) {
  unlink(OrderPath(places, order).c_str());
  const char* own = getenv("SLURM_JOB_ID");
  if (order.reporting_job.empty() || (own != nullptr && order.reporting_job == own)) return;
  // The id may be another job's by now.
  static_cast<void>(AskSlurmCommand({"scancel", "--quiet", "--state=PENDING",
                                     "--name=" + (kReportingJobPrefix + order.job.DisplayId()),
                                     order.reporting_job}));
}

void UseSlurmsMail(const std::string& verdict, const std::vector<std::string>& to) {
  const char* own = getenv("SLURM_JOB_ID");
  if (own == nullptr) return;
  Words update = {"scontrol", "update", fmt::format("JobId={}", own),
                  "JobName=" + (kReportingJobPrefix + verdict), "MailType=END"};
  if (!to.empty()) update.push_back("MailUser=" + Join(to, ","));
  static_cast<void>(AskSlurmCommand(update));
}

}  // namespace gpualert
