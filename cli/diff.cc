// gpualert diff: what differs between two runs.
#include <fmt/core.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/commands.h"
#include "cli/job_lookup.h"
#include "cli/terminal.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/history/changes.h"
#include "core/history/recall.h"

namespace gpualert {
namespace {

// By its id or else its name; the latest if `job` is empty.
Result<HistoryEntry> FindEntry(const History& history, const std::string& job) {
  std::vector<HistoryLabel> labels = history.labels();
  std::ranges::sort(labels, std::greater(), [](const HistoryLabel& label) {
    return std::tuple(label.end_time, label.id.size(), label.id);
  });
  auto found = std::ranges::find_if(
      labels, [&](const HistoryLabel& label) { return job.empty() || label.id == job; });
  if (found == labels.end())
    found = std::ranges::find_if(
        labels, [&](const HistoryLabel& label) { return history.JobNameOf(label) == job; });
  if (found != labels.end()) return history.Load(*found);
  if (job.empty()) return Error{"none of your jobs has been reported yet"};
  return Error{fmt::format("your history has no job {} that has ended; see 'gpualert list'",
                           PrintableLine(job))};
}

std::vector<Cell> EntryAsRow(const HistoryEntry& entry) {
  const bool well = entry.outcome == JobOutcome::kSucceeded;
  return {{entry.job.DisplayId()},
          {Shorten(PrintableLine(entry.job.name), 24)},
          {FormatTime(entry.job.end_time.value_or(0)).substr(0, 16)},
          {entry.job.Elapsed() ? FormatDuration(*entry.job.Elapsed()) : ""},
          {well ? "succeeded" : Shorten(entry.headline, 80), well ? Style::kGreen : Style::kRed}};
}

std::vector<std::string> CaveatsOf(const HistoryEntry& before, const HistoryEntry& after) {
  std::vector<std::string> caveats;
  if (before.inventory.work != after.inventory.work)
    caveats.emplace_back("These two ran other programs, or in other directories.");
  for (const HistoryEntry* entry : {&before, &after}) {
    const Survey survey = entry->inventory.survey.value_or(Survey());
    std::vector<std::string> unknown;
    if (survey.commit.empty()) unknown.emplace_back("commit");
    if (survey.packages.empty()) unknown.emplace_back("Python packages");
    if (!unknown.empty())
      caveats.push_back(fmt::format("Job {} has no record of its {}.", entry->job.DisplayId(),
                                    Join(unknown, " or ")));
  }
  return caveats;
}

void PrintChanges(const HistoryEntry& before, const HistoryEntry& after) {
  PrintTable({"JOB", "NAME", "ENDED", "TOOK", "RESULT"}, {EntryAsRow(before), EntryAsRow(after)},
             {{4, 20}, {1, 0}, {2, 0}});
  const std::vector<Change> changes = FindChanges(before, after);
  fmt::print("\n{}\n",
             Styled(Style::kBold, changes.empty() ? "Nothing that was recorded differs."
                                                  : "What differs, the likeliest cause first"));
  for (const Change& change : changes) {
    fmt::print("  {}\n", PrintableLine(change.text));
    for (const std::string& detail : change.details)
      fmt::print("      {}\n", PrintableLine(detail));
  }
  if (const std::vector<std::string> caveats = CaveatsOf(before, after); !caveats.empty())
    fmt::print("\n{}\n", Styled(Style::kDim, Join(caveats, "\n")));
}

void PrintChangesAsJson(const HistoryEntry& before, const HistoryEntry& after) {
  Json changes = Json::array();
  for (const Change& change : FindChanges(before, after))
    changes.push_back({{"text", change.text}, {"details", change.details}});
  fmt::print("{}\n", DumpJson({{"before", before.job.DisplayId()},
                               {"after", after.job.DisplayId()},
                               {"changes", changes},
                               {"notes", CaveatsOf(before, after)}},
                              2));
}

}  // namespace

int DiffMain(const Arguments& arguments) {
  std::string config_path;
  std::vector<std::string> jobs;
  bool json = false;
  const CommandLine line{
      "diff",
      "Show what has changed between two jobs: packages, code, arguments and resources.\n"
      "One job is compared with the run of the same work that last succeeded.",
      "  gpualert diff 4816\n  gpualert diff 4790 4816",
      {ConfigOption(&config_path),
       {"--json", "", "As one JSON object", &json},
       {"JOB", "[JOB [JOB]]", "Ids or names; by default your latest", &jobs}}};
  if (const auto status = ParseCommandLine(line, arguments)) return *status;
  if (jobs.size() > 2) return FailUsage({"name one job, or two"});

  const SiteConfig site = OpenSite(config_path);
  const Account account = CurrentAccount();
  std::vector<std::string> patterns = site.redact;
  AddNew(LoadUserConfig(account, site).redact, &patterns);
  History history(site.Places(account));
  history.Import(account.home, Redactor(patterns), 60);
  const Result<HistoryEntry> after = FindEntry(history, jobs.empty() ? "" : jobs.back());
  if (!after) return Fail(after.error());
  Result<HistoryEntry> before =
      Error{fmt::format("no earlier run of the same work as job {} has succeeded; name two jobs",
                        after->job.DisplayId())};
  if (jobs.size() == 2) {
    before = FindEntry(history, jobs[0]);
  } else if (std::optional<HistoryEntry> success = FindLastSuccess(history, *after)) {
    before = std::move(*success);
  }
  if (!before) return Fail(before.error());
  json ? PrintChangesAsJson(*before, *after) : PrintChanges(*before, *after);
  return 0;
}

}  // namespace gpualert
