// gpualert stats: the site's history for root and the service account, and anyone else's own jobs.
#include "core/delivery/stats.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/catch_up.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/job_lookup.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/delivery/ending.h"
#include "core/job/job_directory.h"

namespace gpualert {
namespace {

using StatsFormat = std::string (*)(const Stats&);

void AddOwnJobs(const SiteConfig& site, const Account& account, Stats* stats) {
  for (const AttemptEntry& attempt : ListAttempts(site.Places(account))) {
    const Result<Report> report = LoadReport(attempt.directories);
    if (!report) continue;
    const double time = report->job.end_time.value_or(report->time.value_or(0));
    if (time >= WallTime() - stats->window) stats->Add(EndingOf(*report, time));
  }
}

// In a child, as the service account: the caller keeps its right to write the output file.
Result<std::string> FormatSiteStats(const SiteConfig& site, const Account& service, Stats stats,
                                    StatsFormat format) {
  const UniqueFd output(memfd_create("stats", MFD_CLOEXEC));
  const Result<pid_t> child = ForkChild([&] {
    Status ready = BecomeAccount(service);
    if (ready && access(site.outbox.c_str(), R_OK | X_OK) != 0 && errno != ENOENT) {
      ready = SystemError(service.name + " cannot read the outbox " + site.outbox);
    }
    if (ready) {
      ReadHistory(SiteOutbox(site), WallTime() - stats.window,
                  [&](const Ending& ending) { stats.Add(ending); });
    }
    return WriteAll(output.get(), ready ? format(stats) : ready.error().message) && ready ? 0 : 1;
  });
  if (!child) return child.error();
  const std::optional<int> status = WaitForChild(*child, 3600);
  std::string text = ReadAt(output.get(), 0, std::max<off_t>(lseek(output.get(), 0, SEEK_END), 0));
  if (status != 0) return Error{text.empty() ? "cannot read the history in " + site.outbox : text};
  return text;
}

Result<std::string> FormatStats(const SiteConfig& site, double window, StatsFormat format) {
  Stats stats{.window = window};
  const Account account = CurrentAccount();
  const Result<Account> service = FindServiceAccount(site.service_user);
  // On a machine without Slurm, root too has only jobs of its own.
  if (service && (account.uid == 0 || account.uid == service->uid) &&
      (access(site.outbox.c_str(), F_OK) == 0 || errno != ENOENT)) {
    return FormatSiteStats(site, *service, stats, format);
  }
  AddOwnJobs(site, account, &stats);
  return format(stats);
}

}  // namespace

int StatsMain(const Arguments& arguments) {
  std::string since = "30d";
  bool json = false;
  bool prometheus = false;
  std::string output;
  std::string config;
  const CommandLine command{
      "stats",
      "Shows failures and lost hours by cause and by node: the site's for root, and otherwise your "
      "own.",
      "  sudo gpualert stats --since 7d\n"
      "  sudo gpualert stats --prometheus --output /var/lib/prometheus/node-exporter/gpualert.prom",
      {{"--since", "TIME", "How far to look back (30d)", &since},
       {"--json", "", "Print one JSON object", &json},
       {"--prometheus", "", "Print Prometheus's text format", &prometheus},
       {"-o,--output", "FILE", "Replace this file in one step, and print nothing", &output},
       ConfigOption(&config)}};
  if (const std::optional<int> status = ParseCommandLine(command, arguments)) return *status;
  const std::optional<double> window = ParseDuration(since);
  if (!window || (json && prometheus)) {
    return FailUsage({window
                          ? "give only one of --json and --prometheus"
                          : "--since must be a duration such as 12h or 7d, not '" + since + "'"});
  }

  const SiteConfig site = LoadSiteConfig(config);
  if (!site.problems.empty()) return Fail({Join(site.problems, "\n")});
  if (geteuid() != 0) CatchUp(site);
  const Result<std::string> text = FormatStats(site, *window,
                                               json         ? StatsAsJson
                                               : prometheus ? StatsAsPrometheus
                                                            : StatsAsText);
  if (!text) return Fail(text.error());
  if (output.empty()) {
    fmt::print("{}", Printable(*text));
    return 0;
  }
  const Status written = WriteFileAtomically(output, *text, 0644);
  return written ? 0 : Fail(written.error());
}

}  // namespace gpualert
