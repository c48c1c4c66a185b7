// gpualert list: the caller's jobs, their causes and what became of their mail.
#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/command.h"
#include "cli/commands.h"
#include "cli/job_index.h"
#include "cli/job_lookup.h"
#include "cli/running_job.h"
#include "cli/terminal.h"
#include "core/base/clock.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/render/report_document.h"

namespace gpualert {
namespace {

constexpr size_t kRowsShown = 20;

struct ListFilter {
  bool failed = false;
  std::string name;
  std::optional<double> since;

  bool Admits(const IndexedJob& job, const JobIndex& index) const {
    if ((failed && job.outcome != JobOutcome::kFailed) || (job.end_time && job.end_time < since))
      return false;
    return name.empty() ||
           fnmatch(("*" + name + "*").c_str(), index.JobNameOf(job).c_str(), FNM_CASEFOLD) == 0;
  }
};

struct ListedJob {
  AttemptEntry attempt;
  std::optional<Report> report;
  MailStatus mail;
  bool node_local = false;
};

ListedJob LoadListedJob(const AttemptEntry& attempt, const LogPlaces& places) {
  ListedJob listed{
      attempt, std::nullopt, LookUpMail(geteuid(), attempt.directories),
      !attempt.directories.empty() && attempt.directories.back().starts_with(places.spare + "/")};
  if (Result<Report> report = LoadReport(attempt.directories)) {
    listed.attempt.job = report->job;
    listed.report = std::move(*report);
  } else if (report.error().system_error != ENOENT && attempt.damage.empty()) {
    listed.attempt.damage = report.error().message;
  }
  if (!listed.attempt.damage.empty()) Fail({listed.attempt.damage});
  return listed;
}

Json ListedJobAsJson(const ListedJob& listed) {
  const auto& [directories, job, damage] = listed.attempt;
  const auto if_reported = [&](auto field) {
    return listed.report ? Json(listed.report->diagnosis.*field) : Json();
  };
  return {{"id", job.DisplayId()},
          {"name", PrintableLine(job.name)},
          {"attempt", job.key.restart},
          {"state", listed.report ? Json(job.state) : Json()},
          {"start_time", job.start_time},
          {"end_time", job.end_time},
          {"class", if_reported(&Diagnosis::failure)},
          {"summary", if_reported(&Diagnosis::summary)},
          {"mail", listed.mail.state.empty()
                       ? Json()
                       : Json{{"state", listed.mail.state}, {"detail", listed.mail.detail}}},
          {"directories", directories},
          {"node_local", listed.node_local},
          {"damage", damage.empty() ? Json() : Json(damage)}};
}

enum Column { kJob, kName, kStarted, kTook, kResult, kCause, kMail };

class RowMaker {
 public:
  RowMaker(const SiteConfig& site, const JobIndex& index)
      : places_(site.Places(CurrentAccount())), index_(index), running_(site) {}

  // An array's row is that of its first failure, with the counts of all its tasks.
  std::vector<Cell> Make(const std::vector<IndexedJob>& jobs) {
    const auto failed =
        std::ranges::find(jobs.rbegin(), jobs.rend(), JobOutcome::kFailed, &IndexedJob::outcome);
    const IndexedJob& example = failed == jobs.rend() ? jobs.back() : *failed;
    std::vector<Cell> row =
        RowOf(LoadListedJob(index_.Open(example).value_or(AttemptEntry()), places_));
    if (jobs.size() == 1) return row;
    std::map<std::optional<JobOutcome>, int> counts;
    for (const IndexedJob& job : jobs) ++counts[job.outcome];
    std::vector<std::string> words;
    for (const auto& [outcome, word] :
         std::vector<std::pair<std::optional<JobOutcome>, const char*>>{
             {JobOutcome::kFailed, "failed"},
             {std::nullopt, "running"},
             {JobOutcome::kRequeued, "requeued"},
             {JobOutcome::kCancelled, "cancelled"},
             {JobOutcome::kUnknown, "unknown"},
             {JobOutcome::kSucceeded, "ok"}}) {
      if (counts[outcome] > 0) words.push_back(fmt::format("{} {}", counts[outcome], word));
    }
    row[kJob].text = example.array_id + "_*";
    row[kTook].text.clear();
    row[kResult] = {Join(words, ", "), failed != jobs.rend() ? Style::kRed
                                       : counts[JobOutcome::kSucceeded] == std::ssize(jobs)
                                           ? Style::kGreen
                                           : Style::kYellow};
    if (failed == jobs.rend()) row[kCause] = {};
    return row;
  }

 private:
  static void ShowVerdict(const Report& report, std::vector<Cell>* row) {
    const Banner verdict = BannerOf(report);
    const bool well = report.diagnosis.failure == FailureClass::kNone;
    (*row)[kResult] = {verdict.label, well                         ? Style::kGreen
                                      : verdict.tone == Tone::kBad ? Style::kRed
                                                                   : Style::kYellow};
    const std::string& title = verdict.title;  // Where it failed stands last, and is not cut.
    const size_t where = std::min(title.rfind(" on rank "), title.size());
    if (!well || !report.progress.metrics.empty())
      (*row)[kCause].text = Shorten(title.substr(0, where), 36) + title.substr(where);
  }

  std::vector<Cell> RowOf(const ListedJob& listed) {
    constexpr double kReadingTime = 0.2;
    std::vector<Cell> row(kMail + 1);
    JobInfo job = listed.attempt.job;
    row[kResult] = {"no report yet", Style::kDim};
    if (!listed.attempt.damage.empty()) {
      row[kResult] = {"damaged", Style::kRed};
    } else if (listed.report) {
      ShowVerdict(*listed.report, &row);
    } else if (const std::optional<Report> running =
                   running_.Describe(listed.attempt, kReadingTime)) {
      job = running->job;
      job.end_time = running->time;
      row[kResult] = {job.start_time ? "RUNNING" : "PENDING"};
      row[kCause].text = RunningText(*running);
    }
    row[kJob].text = job.DisplayId() +
                     (job.key.restart > 0 ? fmt::format(" (try {})", job.key.restart + 1) : "");
    row[kName].text = Shorten(PrintableLine(job.name), 24);
    // A terminal has no room for the year, or for more of the mail than its state.
    const bool is_brief = TerminalWidth().has_value();
    row[kStarted].text = job.start_time
                             ? FormatTime(*job.start_time).substr(0, 16).substr(is_brief ? 5 : 0)
                         : listed.report ? "never"
                                         : "";
    row[kTook].text = job.Elapsed() ? FormatDuration(*job.Elapsed()) : "";
    std::string& mail = row[kMail].text =
        (is_brief ? MailStatus{listed.mail.state} : listed.mail).Describe();
    if (listed.node_local) {
      mail += fmt::format("{}(logs on this node only, in {})", mail.empty() ? "" : " ",
                          listed.attempt.directories.back());
    }
    return row;
  }

  LogPlaces places_;
  const JobIndex& index_;
  RunningJobs running_;
};

// The latest first; an array's tasks share one, in which each has its latest attempt. Sets `more`
// if it stopped at `most`.
std::vector<std::vector<IndexedJob>> GroupJobs(const JobIndex& index, const ListFilter& filter,
                                               size_t most, bool* more) {
  std::vector<std::vector<IndexedJob>> groups;
  std::map<std::string, size_t> arrays;
  std::set<std::string> tasks;
  std::string last_submission;
  for (size_t i = 0; i < index.size(); ++i) {
    std::optional<IndexedJob> job = index.At(i);
    if (!job || (!job->array_id.empty() && !tasks.insert(job->id).second) ||
        !filter.Admits(*job, index))
      continue;
    if (const auto array = arrays.find(job->array_id); array != arrays.end()) {
      groups[array->second].push_back(std::move(*job));
    } else if (groups.size() < most) {
      last_submission = SubmissionOf(job->attempt);
      if (!job->array_id.empty()) arrays[job->array_id] = groups.size();
      groups.push_back({std::move(*job)});
    } else {
      *more = true;
      if (SubmissionOf(job->attempt) != last_submission) break;  // Until then, tasks may follow.
    }
  }
  return groups;
}

void PrintJobsAsJson(const JobIndex& index, const ListFilter& filter, const LogPlaces& places) {
  Json array = Json::array();
  for (size_t i = index.size(); i-- > 0;) {
    const std::optional<IndexedJob> job = index.At(i);
    const std::optional<AttemptEntry> attempt =
        job && filter.Admits(*job, index) ? index.Open(*job) : std::nullopt;
    if (attempt) array.push_back(ListedJobAsJson(LoadListedJob(*attempt, places)));
  }
  fmt::print("{}\n", DumpJson(array, 2));
}

std::optional<double> ParseSince(const std::string& text) {
  if (const std::optional<double> age = ParseDuration(text)) return WallTime() - *age;
  tm day{};
  day.tm_isdst = -1;
  const char* rest = strptime(text.c_str(), "%Y-%m-%d", &day);
  return rest != nullptr && *rest == '\0' ? std::optional<double>(mktime(&day)) : std::nullopt;
}

}  // namespace

int ListMain(const Arguments& arguments) {
  std::string config_path;
  bool json = false;
  bool all = false;
  ListFilter filter;
  std::string since;
  const CommandLine line{
      "list",
      "List your latest jobs, their causes and what became of their mail.",
      "  gpualert list\n  gpualert list --failed --name llama --since 2d\n  gpualert list --json",
      {ConfigOption(&config_path),
       {"-a,--all", "", "Every job, not only the last 20", &all},
       {"--failed", "", "Only those that failed", &filter.failed},
       {"--name", "TEXT", "Only those with this in their name; * and ? work", &filter.name},
       {"--since", "TIME", "Only those that ran in the last 12h or 2d, or since 2026-03-01",
        &since},
       {"--json", "", "Print one JSON array, of every job and task", &json}}};
  if (const auto status = ParseCommandLine(line, arguments)) return *status;
  if (!since.empty() && !(filter.since = ParseSince(since)))
    return FailUsage({"--since takes a duration such as 12h or 2d, or a date such as 2026-03-01"});

  const SiteConfig site = OpenSite(config_path);
  const LogPlaces places = site.Places(CurrentAccount());
  const JobIndex index(places);
  if (json) return PrintJobsAsJson(index, filter, places), 0;
  bool more = false;
  const std::vector<std::vector<IndexedJob>> groups =
      GroupJobs(index, filter, all ? SIZE_MAX : kRowsShown, &more);
  if (groups.empty()) {
    fmt::print("{}\n", index.size() > 0 ? "No such jobs."
                                        : "No jobs yet. Start one with 'gpualert sbatch', 'srun "
                                          "--gpualert' or 'gpualert run'.");
    return 0;
  }
  RowMaker maker(site, index);
  std::vector<std::vector<Cell>> rows;
  for (auto group = groups.rbegin(); group != groups.rend(); ++group)
    rows.push_back(maker.Make(*group));
  PrintTable({"JOB", "NAME", "STARTED", "TOOK", "RESULT", "CAUSE", "MAIL"}, rows,
             {{kMail, 8},
              {kName, 12},
              {kCause, 36},
              {kStarted, 0},
              {kResult, 16},
              {kCause, 20},
              {kTook, 0},
              {kMail, 0},
              {kCause, 10},
              {kCause, 0},
              {kName, 0}});
  if (more) fmt::print("Earlier jobs are not shown; use --all.\n");
  return 0;
}

}  // namespace gpualert
