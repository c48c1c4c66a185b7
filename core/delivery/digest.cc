#include "core/delivery/digest.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/render/sections.h"

namespace gpualert {

// Beside Event, where the JSON library looks for them.
static void to_json(Json& json, const Event& event) { json = std::string(EventName(event)); }
static void from_json(const Json& json, Event& event) {
  for (int i = 0; i <= static_cast<int>(Event::kGpu); ++i) {
    if (json.get<std::string>() == EventName(static_cast<Event>(i))) event = static_cast<Event>(i);
  }
}

namespace {

constexpr size_t kMaxBestMetrics = 3;
constexpr size_t kMaxListedJobs = 500;  // of one group

DigestGroup NewGroup(const Report& report) {
  const Diagnosis& diagnosis = report.diagnosis;
  const bool live = report.event != "end";
  DigestGroup group{.title = std::string(EventTitle(report)),
                    .failure = diagnosis.failure,
                    .event = EventOf(report),
                    .requeued = !live && report.job.state == JobState::kRequeued,
                    .is_unknown = IsOutcomeUnknown(report),
                    .example_job = report.job.DisplayId(),
                    .summary = Shorten(diagnosis.summary, 400)};
  if (group.event == Event::kSuccess) group.title = "succeeded";
  if (group.is_unknown) group.title = "ended, and Slurm has forgotten how";
  if (!group.is_unknown) group.history = HistoryText(report);
  if (live) group.title = "while running: " + group.title;
  if (group.requeued && !IsPlannedRequeue(report)) group.title = "requeued: " + group.title;
  for (const Evidence& evidence : diagnosis.evidence) {
    if (group.evidence.size() < 2) group.evidence.push_back(Shorten(evidence.text, 400));
  }
  if (!diagnosis.advice.empty()) group.advice = Shorten(diagnosis.advice[0], 600);
  return group;
}

void NoteMetrics(const Report& report, std::vector<BestMetric>* best) {
  for (const Metric& metric : report.progress.metrics) {
    const std::optional<double> value = metric.best ? metric.best : metric.last;
    if (!value || !std::isfinite(*value)) continue;
    const BestMetric candidate{metric.name, metric.lower_is_better, *value,
                               report.job.array_task.value_or(0)};
    const auto known = std::find_if(best->begin(), best->end(),
                                    [&](const auto& other) { return other.name == metric.name; });
    if (known == best->end()) {
      if (best->size() < kMaxBestMetrics) best->push_back(candidate);
    } else if (known->lower_is_better ? *value < known->value : *value > known->value) {
      *known = candidate;
    }
  }
}

// "ValueError" says more than "uncaught exception".
std::string OutcomeInTable(const Report& report, const DigestGroup& group) {
  const std::string& headline = report.diagnosis.headline;
  if (group.failure == FailureClass::kTraceback)
    return Shorten(headline.substr(0, headline.find(':')), 32);
  return group.is_unknown ? "unknown" : group.title;
}

bool IsFinal(const DigestGroup& group, Event event) {
  return group.event == event && !group.requeued && !group.is_unknown;
}

int64_t CountFinal(const Digest& digest, Event event) {
  int64_t count = 0;
  for (const DigestGroup& group : digest.groups) count += IsFinal(group, event) ? group.count : 0;
  return count;
}

// Failures first, the commonest at the top.
std::vector<DigestGroup> SortedGroups(std::vector<DigestGroup> groups) {
  std::stable_sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) {
    return std::pair(IsFinal(a, Event::kFail), a.count) >
           std::pair(IsFinal(b, Event::kFail), b.count);
  });
  return groups;
}

int64_t CountUnknown(const Digest& digest) {
  int64_t count = 0;
  for (const DigestGroup& group : digest.groups) count += group.is_unknown ? group.count : 0;
  return count;
}

int64_t CountUnreported(const Digest& digest) {
  const int64_t reported = CountFinal(digest, Event::kFail) + CountFinal(digest, Event::kSuccess) +
                           CountFinal(digest, Event::kCancel) + CountUnknown(digest);
  return std::max(digest.array_size.value_or(0), reported) - reported;
}

std::string DescribeCounts(const Digest& digest) {
  int64_t others = 0;
  for (const DigestGroup& group : digest.groups) others += group.count;
  const int64_t stopped_short = std::ssize(digest.sweep.StoppedShort());
  std::vector<std::string> counts;
  for (const auto& [event, word] : {std::pair(Event::kFail, "failed"),
                                    {Event::kSuccess, "succeeded"},
                                    {Event::kCancel, "cancelled"}}) {
    const int64_t count = CountFinal(digest, event);
    const int64_t shown = count - (event == Event::kSuccess ? stopped_short : 0);
    if (shown > 0) counts.push_back(fmt::format("{} {}", shown, word));
    others -= count;
  }
  if (stopped_short > 0) counts.push_back(fmt::format("{} stopped short", stopped_short));
  if (CountUnknown(digest) > 0)
    counts.push_back(fmt::format("{} with an unknown outcome", CountUnknown(digest)));
  others -= CountUnknown(digest);
  if (CountUnreported(digest) > 0) {
    counts.push_back(fmt::format("{} without a result", CountUnreported(digest)));
  }
  if (others > 0 && (digest.array_id.empty() || counts.empty())) {
    counts.push_back(Count(others, "other report"));
  }
  return Join(counts, ", ");
}

Banner DigestBanner(const Digest& digest) {
  Banner banner{.tone = Tone::kNeutral, .label = "DIGEST", .title = DescribeCounts(digest)};
  if (digest.MainClass() == FailureClass::kNone && CountUnreported(digest) == 0 &&
      CountFinal(digest, Event::kSuccess) > 0) {
    banner.tone = Tone::kGood;
  }
  if (CountUnknown(digest) > 0 || !digest.sweep.StoppedShort().empty())
    banner.tone = Tone::kWarning;
  if (CountFinal(digest, Event::kFail) > 0) banner.tone = Tone::kBad;
  if (digest.array_id.empty()) {
    banner.detail = "over the limit of " + Count(digest.mails_per_hour, "mail") + " an hour";
    return banner;
  }
  banner.label = "ARRAY";
  banner.detail = fmt::format("{} ({})", Shorten(digest.name, 60), digest.array_id);
  if (digest.array_size) banner.detail += ", " + Count(*digest.array_size, "task");
  return banner;
}

void AddRerun(const Digest& digest, bool brief, std::vector<Block>* blocks) {
  std::vector<int64_t> failed;
  for (const DigestGroup& group : digest.groups) {
    if (!IsFinal(group, Event::kFail)) continue;
    failed.insert(failed.end(), group.tasks.begin(), group.tasks.end());
  }
  if (failed.empty() || digest.is_of_submitit) return;
  const std::string option = "--array=" + FormatTaskList(failed);
  if (brief && option.size() > 1000) {  // A list that was cut would rerun too few.
    blocks->push_back(
        Paragraph{"`gpualert show " + digest.array_id + "` says which tasks failed."});
    return;
  }
  blocks->push_back(Paragraph{"To run the failed tasks again, submit the same script with:"});
  blocks->push_back(Code{{option}});
}

void AddGroupDetails(const DigestGroup& group, std::vector<Block>* blocks) {
  if (group.event == Event::kSuccess && group.jobs.empty()) return;
  blocks->push_back(Heading{fmt::format("{} ({})", group.title, group.count)});
  if (group.event != Event::kSuccess && !group.is_unknown) {
    if (!group.summary.empty() && std::ranges::count(group.evidence, group.summary) == 0) {
      blocks->push_back(Paragraph{fmt::format("Job {}: {}", group.example_job, group.summary)});
    }
    if (!group.evidence.empty()) blocks->push_back(Code{group.evidence, Tone::kBad});
    if (!group.history.empty()) blocks->push_back(Paragraph{group.history});
    if (!group.advice.empty()) blocks->push_back(Paragraph{group.advice});
  }
  std::string members = group.jobs.empty()
                            ? "Task ids: " + Shorten(FormatTaskList(group.tasks), 2000)
                            : "Jobs: " + Join(group.jobs, ", ");
  if (!group.jobs.empty() && group.count > static_cast<int64_t>(group.jobs.size())) {
    members += fmt::format(", and {} more", group.count - group.jobs.size());
  }
  blocks->push_back(Paragraph{members, true});
}

}  // namespace

void Digest::Add(const Report& report) {
  DigestGroup fresh = NewGroup(report);
  auto group = std::find_if(groups.begin(), groups.end(), [&](const DigestGroup& other) {
    return other.title == fresh.title && other.event == fresh.event;
  });
  if (group == groups.end()) group = groups.insert(group, std::move(fresh));
  ++group->count;
  if (array_id.empty()) {
    if (group->jobs.size() == kMaxListedJobs) return;
    group->jobs.push_back(
        fmt::format("{} ({})", Shorten(report.job.name, 40), report.job.DisplayId()));
    return;
  }
  if (name.empty()) name = report.job.name;
  is_of_submitit = Has(report.job.command, "submission_file_");
  group->tasks.push_back(report.job.array_task.value_or(0));
  if (report.event != "end") return;
  NoteMetrics(report, &best);
  if (!group->requeued) sweep.Add(report, OutcomeInTable(report, *group));
  if (waiting_jobs.empty()) waiting_jobs = report.waiting_jobs;
}

FailureClass Digest::MainClass() const {
  if (CountFinal(*this, Event::kFail) > 0) return SortedGroups(groups)[0].failure;
  return CountFinal(*this, Event::kCancel) > 0 ? FailureClass::kCancelled : FailureClass::kNone;
}

std::string Digest::Counts() const { return DescribeCounts(*this); }

std::string Digest::JobId() const {
  return array_id.empty() && !groups.empty() ? groups[0].example_job : array_id;
}

Document DigestDocument(const Digest& digest, Detail detail, const std::string& plot) {
  constexpr size_t kRowsInMail = 20;
  const bool brief = detail < Detail::kMail;
  const Banner banner = DigestBanner(digest);
  Document document{
      PrintableLine(fmt::format("[gpualert] {} {}: {}", banner.label, banner.detail, banner.title)),
      {banner}};
  const std::vector<DigestGroup> groups = SortedGroups(digest.groups);
  Table counts{{"Outcome", digest.array_id.empty() ? "Jobs" : "Tasks"}};
  for (const DigestGroup& group : groups) {
    counts.rows.push_back({group.title, std::to_string(group.count)});
  }
  const size_t rows = brief ? 0 : detail == Detail::kMail ? kRowsInMail : SIZE_MAX;
  // A table of all tasks has their outcomes too.
  const bool lists_all = digest.sweep.IsWorthShowing() &&
                         digest.sweep.tasks.size() <= std::min(rows, kRowsInMail) &&
                         std::ranges::none_of(groups, [](const DigestGroup& group) {
                           return group.requeued || group.event > Event::kCancel;
                         });
  if (!lists_all) document.blocks.emplace_back(counts);
  std::ranges::move(SweepBlocks(digest.sweep, rows), std::back_inserter(document.blocks));
  if (!plot.empty()) document.blocks.emplace_back(Image{plot, "Loss curves of the best tasks"});
  AddRerun(digest, brief, &document.blocks);
  if (!digest.waiting_jobs.empty())
    document.blocks.emplace_back(Paragraph{WaitingJobsText(digest.waiting_jobs)});
  Facts best;
  for (const BestMetric& metric : digest.best) {
    best.rows.push_back({"Best " + Shorten(metric.name, 40),
                         fmt::format("{:.6g} in task {}", metric.value, metric.task)});
  }
  if (!best.rows.empty()) document.blocks.emplace_back(best);
  if (CountUnreported(digest) > 0) {
    document.blocks.emplace_back(
        Paragraph{Count(CountUnreported(digest), "task") +
                  " left no result here: " + (detail == Detail::kFull ? "yet to end, " : "") +
                  "cancelled before the start, counted in another digest, or "
                  "(without --gpualert) done within two seconds."});
  }
  for (const DigestGroup& group : groups) {
    if (!brief) AddGroupDetails(group, &document.blocks);
  }
  if (!groups.empty()) {
    document.blocks.emplace_back(
        Paragraph{fmt::format("Each has its full report on the cluster: `gpualert show {}`",
                              groups[0].example_job),
                  true});
  }
  return document;
}

std::string FormatTaskList(std::vector<int64_t> tasks) {
  std::sort(tasks.begin(), tasks.end());
  tasks.erase(std::unique(tasks.begin(), tasks.end()), tasks.end());
  std::vector<std::string> pieces;
  for (size_t first = 0; first < tasks.size();) {
    size_t last = first;
    while (last + 1 < tasks.size() && tasks[last] + 1 == tasks[last + 1]) ++last;
    if (last - first < 2) last = first;
    pieces.push_back(last == first ? std::to_string(tasks[first])
                                   : fmt::format("{}-{}", tasks[first], tasks[last]));
    first = last + 1;
  }
  return Join(pieces, ",");
}

GPUALERT_DEFINE_JSON(DigestGroup, title, failure, event, requeued, count, tasks, jobs, example_job,
                     summary, evidence, advice, is_unknown, history)
GPUALERT_DEFINE_JSON(BestMetric, name, lower_is_better, value, task)
GPUALERT_DEFINE_JSON(Digest, array_id, name, array_size, mails_per_hour, groups, best, sweep,
                     waiting_jobs, is_of_submitit, may_attach)

}  // namespace gpualert
