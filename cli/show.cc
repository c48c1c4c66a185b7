// gpualert show: a job's report, as it was kept in its directory; how a running job is getting on;
// or an array's digest.
#include <fmt/core.h>

#include "cli/command.h"
#include "cli/commands.h"
#include "cli/job_index.h"
#include "cli/job_lookup.h"
#include "cli/running_job.h"
#include "cli/terminal.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/delivery/digest.h"

namespace gpualert {
namespace {

struct ShowAs {
  bool json = false;
  bool html = false;
  bool csv = false;
};

void PrintDocument(const Document& document, bool as_html) {
  if (as_html) return fmt::print("{}", RenderHtml(document));
  const std::string text = RenderText(document);
  const size_t verdict = text.find('\n');
  const Tone tone = std::get<Banner>(document.blocks[0]).tone;
  fmt::print("{}{}",
             Styled(tone == Tone::kGood      ? Style::kGreen
                    : tone == Tone::kNeutral ? Style::kBold
                                             : Style::kRed,
                    text.substr(0, verdict)),
             text.substr(verdict));
}

// Nothing unless several of its tasks have a report.
std::optional<Digest> DigestOfArray(const LogPlaces& places, const std::string& id) {
  const JobIndex index(places);
  Digest digest{.array_id = id};
  const std::vector<IndexedJob> tasks = index.TasksOf(id);
  for (auto task = tasks.rbegin(); task != tasks.rend(); ++task) {
    const Result<Report> report =
        LoadReport(index.Open(*task).value_or(AttemptEntry()).directories);
    if (!report) continue;
    digest.array_size = report->job.array_size;
    digest.Add(*report);
  }
  return tasks.size() > 1 && !digest.groups.empty() ? std::optional(std::move(digest))
                                                    : std::nullopt;
}

int ShowRunning(const SiteConfig& site, const AttemptEntry& attempt, ShowAs as) {
  const std::optional<Report> running = RunningJobs(site).Describe(attempt, 5);
  // A script takes an object for the final report.
  if (!running || as.json) {
    return Fail(
        {fmt::format("job {0} has no report yet; 'gpualert logs {0}' shows its output, and "
                     "'gpualert explain {0}' what has gone wrong so far",
                     attempt.job.DisplayId())});
  }
  PrintDocument(RunningDocument(*running), as.html);
  return 0;
}

int ShowAttempt(const SiteConfig& site, const AttemptEntry& attempt, ShowAs as) {
  const Result<Report> report = LoadReport(attempt.directories);
  if (!report)
    return report.error().system_error == ENOENT ? ShowRunning(site, attempt, as)
                                                 : Fail(report.error());
  if (as.json) {
    fmt::print("{}", ReportToJson(*report));
  } else if (as.html) {
    const Result<std::string> page =
        ReadFile(FindReportDirectory(attempt.directories) + "/report.html", kMaxReportFileSize);
    if (!page) return Fail(page.error());
    fmt::print("{}", Printable(*page));
  } else {
    PrintDocument(ReportDocument(*report), false);
    fmt::print("\nMail: {}\n", LookUpMail(report->job.uid, attempt.directories).Describe());
  }
  return 0;
}

}  // namespace

int ShowMain(const Arguments& arguments) {
  std::string config_path;
  std::string id;
  ShowAs as;
  const CommandLine line{
      "show",
      "Print a job's report, a running job's progress, or an array's tasks side by side.",
      "  gpualert show\n  gpualert show llama-ft\n  gpualert show 4812 --html > report.html\n  "
      "gpualert show 4800 --csv > sweep.csv",
      {ConfigOption(&config_path),
       {"--json", "", "As one JSON object", &as.json},
       {"--html", "", "As a web page", &as.html},
       {"--csv", "", "An array's tasks as a table", &as.csv},
       {"JOB", "", "Its id or its name; by default your latest", &id}}};
  if (const auto status = ParseCommandLine(line, arguments)) return *status;
  if (as.json + as.html + as.csv > 1) return FailUsage({"choose one of --json, --html and --csv"});

  const SiteConfig site = OpenSite(config_path);
  const LogPlaces places = site.Places(CurrentAccount());
  if (id.ends_with("_*")) id.resize(id.size() - 2);  // as `list` shows an array
  const Result<AttemptEntry> attempt = FindJob(places, id);
  // An array's id is also the number of its last task, which may not have begun.
  const bool names_task = Has(id, "_") && attempt && attempt->job.DisplayId() == id;
  const std::string array_id = attempt ? attempt->job.array_id : ParseInteger(id) ? id : "";
  if (!as.json && !names_task && !array_id.empty() && (!ParseInteger(id) || id == array_id)) {
    if (const std::optional<Digest> digest = DigestOfArray(places, array_id)) {
      as.csv ? fmt::print("{}", SweepAsCsv(digest->sweep))
             : PrintDocument(DigestDocument(*digest, Detail::kFull), as.html);
      return 0;
    }
  }
  if (!attempt) return Fail(attempt.error());
  if (as.csv)
    return Fail({fmt::format("--csv is for an array whose tasks have ended, and job {} is none",
                             attempt->job.DisplayId())});
  return ShowAttempt(site, *attempt, as);
}

}  // namespace gpualert
