// gpualert sbatch: in place of sbatch, with or without the plugin. Whatever goes wrong with the
// report, the job is submitted, and the output and exit status are sbatch's.
#include <fcntl.h>
#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "cli/catch_up.h"
#include "cli/commands.h"
#include "cli/orders/reporting_job.h"
#include "cli/request_options.h"
#include "cli/sbatch_line.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/job/job_directory.h"

namespace gpualert {
namespace {

int ExecuteSbatch(const SbatchLine& line, Arguments first, const Arguments& last = {}) {
  first.insert(first.begin(), "sbatch");
  for (const Arguments* words : {&line.options, &last, &line.script})
    first.insert(first.end(), words->begin(), words->end());
  execvp("sbatch", ArgumentPointers(first).data());
  Fail(errno == ENOENT ? Error{"there is no sbatch on PATH; without Slurm, use 'gpualert run'"}
                       : SystemError("cannot run sbatch"));
  return 127;
}

Arguments PluginOptions(const Request& request) {
  Arguments options = {request.addresses.empty() ? "--gpualert"
                                                 : "--gpualert=" + Join(request.addresses, ",")};
  if (request.events) options.push_back("--gpualert-on=" + request.events->ToString());
  if (!request.attach.empty()) options.push_back("--gpualert-attach=" + Join(request.attach, ","));
  if (request.stall_after)
    options.push_back(fmt::format("--gpualert-stall-after={}s", *request.stall_after));
  return options;
}

Status OrderReport(const SiteConfig& site, const SbatchLine& line, const Request& request,
                   const std::string& id) {
  const Account account = CurrentAccount();
  const UserConfig user = LoadUserConfig(account, site);
  for (const auto* problems : {&site.problems, &user.problems}) {
    for (const std::string& problem : *problems) Fail({problem});
  }
  const Result<std::vector<SlurmJob>> records = LoadArray(id);
  if (!records || records->empty()) {
    return Error{fmt::format("job {0} gets no report ({1}); try 'gpualert watch --detach {0}'", id,
                             records ? "Slurm hides it" : records.error().message)};
  }
  Order order = MakeOrder(site, user, request, *records);
  for (const auto& [name, value] : line.exported) order.variables[name] = value;
  // From 23.02, Slurm's record leaves the script's arguments out.
  if (line.script.size() > 1 && !Has(order.job.command, " "))
    order.job.command += " " + Join({line.script.begin() + 1, line.script.end()}, " ");
  const LogPlaces places = site.Places(account);
  static_cast<void>(
      CreateJobDirectory(places.Of(order.job.key)[0], order.job));  // for `list` and `logs`
  const Status left = LeaveReportingJob(places, user, records->front(), &order);
  if (left || user.report_job == Arguments{"none"}) return {};
  if (!PathExists(OrderPath(places, order)))
    return Error{
        fmt::format("job {} is submitted, but gets no report: {}", id, left.error().message)};
  return Error{
      fmt::format("job {} is submitted, but its report will wait for your next 'gpualert list': {}",
                  id, left.error().message)};
}

// With --wait, sbatch names the job long before it exits.
int SubmitAndOrder(const SiteConfig& site, const SbatchLine& line, const Request& request) {
  static const RE2 names_job(R"((?:Submitted batch job )?(\d+)(?:(?: on cluster |;)(\S+))?\n)");
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return Fail(SystemError("cannot run sbatch"));
  const Result<pid_t> sbatch =
      ForkChild([&] { return dup2(ends[1], STDOUT_FILENO), ExecuteSbatch(line, {}); });
  if (!sbatch) return Fail(sbatch.error());
  close(ends[1]);
  signal(SIGPIPE, SIG_IGN);  // As under `| head -1`.
  std::string printed;
  for (char c = 0; read(ends[0], &c, 1) == 1;) {
    if ((printed += c).back() != '\n') continue;
    std::string id;
    std::string cluster;
    const bool is_job = RE2::FullMatch(printed, names_job, &id, &cluster);
    if (!is_job || !line.is_quiet) WriteAll(STDOUT_FILENO, printed);
    printed.clear();
    if (!cluster.empty()) setenv("SLURM_CLUSTERS", cluster.c_str(), 1);
    if (const Status ordered = is_job ? OrderReport(site, line, request, id) : Status(); !ordered)
      Fail(ordered.error());
  }
  WriteAll(STDOUT_FILENO, printed);
  int status = 0;
  waitpid(*sbatch, &status, 0);
  return ShellExitCode(status);
}

}  // namespace

int SbatchMain(const Arguments& arguments) {
  const SbatchLine line = SplitSbatchLine(arguments);
  RequestOptions options;
  CommandLine command{
      "sbatch",
      "Submit a batch job as sbatch does, and mail one report when it ends. It needs no plugin.\n"
      "All other options, the script and its arguments go to sbatch.",
      "  gpualert sbatch --gres=gpu:4 train.sbatch\n  gpualert sbatch --to me@example.org --on "
      "fail --array=1-20 sweep.sbatch",
      options.Declare()};
  std::erase_if(command.options, [](const Option& option) { return option.names == "--dry-run"; });
  const bool wants_help = line.options == Arguments{"--help"} || line.options == Arguments{"-h"};
  if (const auto status = ParseCommandLine(command, wants_help ? line.options : line.own))
    return *status;
  const Result<Request> request = options.ToRequest();
  if (!request) return FailUsage(request.error());

  const SiteConfig site = LoadSiteConfig(options.config_path);
  CatchUp(site, Overdue::kMail);
  const Arguments quiet = line.is_quiet ? Arguments{"--quiet"} : Arguments();
  if (SbatchHasPlugin())
    return ExecuteSbatch(line, quiet,
                         line.is_opted_out ? Arguments{"--no-gpualert"} : PluginOptions(*request));
  if (request->stall_after)
    Fail({"--stall-after needs the plugin, or 'gpualert run --stall-after' in the script"});
  return line.is_opted_out ? ExecuteSbatch(line, quiet) : SubmitAndOrder(site, line, *request);
}

}  // namespace gpualert
