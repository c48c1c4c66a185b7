#include "core/render/report_document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/render/sections.h"

namespace gpualert {
namespace {

constexpr const char* kFinished = "finished normally";
constexpr const char* kOutcomeUnknown = "how it ended is not known";

Banner LabelAndTone(const Report& report) {
  switch (EventOf(report)) {
    case Event::kSuccess:
      return {Tone::kGood, "COMPLETED"};
    case Event::kCancel:
      return {Tone::kNeutral, "CANCELLED"};
    case Event::kStep:
      return {Tone::kWarning, "STEP FAILED"};
    case Event::kStall:
      return {Tone::kWarning, "STALLED"};
    case Event::kNan:
      return {Tone::kWarning, "DIVERGED"};
    case Event::kLimit:
      return {Tone::kWarning, "SHORT OF TIME"};
    case Event::kGpu:
      return {Tone::kWarning, "GPU ALERT"};
    case Event::kFail:
      break;
  }
  if (IsOutcomeUnknown(report)) return {Tone::kWarning, "ENDED"};
  if (!report.job.hold.empty()) return {Tone::kBad, "HELD"};
  if (IsPlannedRequeue(report)) return {Tone::kNeutral, "REQUEUED"};
  if (report.diagnosis.failure == FailureClass::kTimeLimit) return {Tone::kWarning, "TIMEOUT"};
  if (report.diagnosis.failure != FailureClass::kPreempted) return {Tone::kBad, "FAILED"};
  return {Tone::kWarning, report.job.state == JobState::kRequeued ? "REQUEUED" : "PREEMPTED"};
}

// What a researcher wants of a run that went well: "val_acc 0.934, loss 0.12".
std::string ResultsText(const Progress& progress) {
  std::vector<std::string> results;
  for (const Metric& metric : progress.metrics) {
    if (!metric.last || results.size() == 2) continue;
    results.push_back(Shorten(metric.name, 40) + " " + FormatMetric(*metric.last));
  }
  return Join(results, ", ");
}

std::string TitleOf(const Report& report) {
  if (EventOf(report) == Event::kSuccess) {
    const std::string results = ResultsText(report.progress);
    return results.empty() ? kFinished : results;
  }
  if (IsOutcomeUnknown(report)) return kOutcomeUnknown;
  const Diagnosis& diagnosis = report.diagnosis;
  std::string title = Shorten(PrintableLine(diagnosis.headline), 160);
  if (title.empty()) title = EventTitle(report);
  if (const std::string rank = fmt::format("rank {}", diagnosis.rank.value_or(0));
      diagnosis.rank && title.find(rank + " ") == std::string::npos) {
    title += " on " + rank;
  }
  if (report.hang && report.hang->lost_seconds) return title;  // How far it got says nothing.
  const std::optional<double> done = report.progress.fraction_done;
  if (report.event == "end" && diagnosis.failure == FailureClass::kTimeLimit && done && *done < 1) {
    title += fmt::format(", {} done", FormatPercent(*done));
  }
  return title;
}

// "llama-ft (4812) after 2h13m".
std::string JobPhrase(const Report& report) {
  JobInfo job = report.job;
  const std::string name = Shorten(Trim(PrintableLine(job.name)), 200);
  const std::string id = Shorten(PrintableLine(job.DisplayId()), 60);
  std::string phrase = name.empty() ? "job " + id : fmt::format("{} ({})", name, id);
  if (!job.end_time) job.end_time = report.time;
  if (job.Elapsed()) phrase += " after " + FormatDuration(*job.Elapsed());
  return phrase;
}

std::string RedactionText(int count) {
  return fmt::format("{} redacted from this report and its attachments.",
                     count == 1 ? "1 secret was" : fmt::format("{} secrets were", count));
}

void AddFooter(const Report& report, Document* document) {
  std::vector<std::string> lines;
  if (report.redactions > 0) lines.push_back(RedactionText(report.redactions));
  if (report.event != "end") {
    lines.emplace_back("The job is still running: gpualert only tells, and never stops a job.");
  }
  for (std::string& line : lines) document->blocks.emplace_back(Paragraph{std::move(line), true});
}

// Where the program did not crash, its progress says more than its last lines.
bool ProgressComesFirst(const Report& report) {
  if (report.event != "end")
    return EventOf(report) == Event::kNan || EventOf(report) == Event::kLimit;
  const FailureClass failure = report.diagnosis.failure;
  return failure == FailureClass::kNone || failure == FailureClass::kTimeLimit ||
         failure == FailureClass::kNanLoss || failure == FailureClass::kCancelled ||
         failure == FailureClass::kPreempted;
}

}  // namespace

Banner BannerOf(const Report& report) {
  Banner banner = LabelAndTone(report);
  banner.title = TitleOf(report);
  // Only gpualert's own words get a capital: a headline may start with a program's name.
  if (banner.title.starts_with(EventTitle(report)) || banner.title == kFinished ||
      banner.title == kOutcomeUnknown) {
    banner.title[0] = static_cast<char>(std::toupper(banner.title[0]));
  }
  banner.detail = JobPhrase(report);
  const std::string node = Shorten(PrintableLine(report.diagnosis.node), 80);
  const bool node_matters = report.job.node_count != 1 || report.diagnosis.blame == Blame::kCluster;
  if (node_matters && EventOf(report) != Event::kSuccess &&
      banner.title.find(node) == std::string::npos) {
    banner.title += fmt::format(" (node {})", node);
  }
  return banner;
}

std::string Subject(const Report& report) {
  return PrintableLine(fmt::format("[gpualert] {} {}: {}", LabelAndTone(report).label,
                                   JobPhrase(report), TitleOf(report)));
}

Document RunningDocument(const Report& report) {
  const bool has_begun = report.job.start_time.has_value();
  Document document{"",
                    {Banner{Tone::kNeutral, has_begun ? "RUNNING" : "PENDING", RunningText(report),
                            JobPhrase(report)}}};
  const ListLimits limits = LimitsFor(Detail::kFull);
  AddAlerts(report, limits, &document);
  AddProgress(report, {}, &document);
  AddResources(report, &document);
  AddJob(report, limits, &document);
  return document;
}

std::string RunningText(const Report& report) {
  const Progress& progress = report.progress;
  std::vector<std::string> parts;
  if (progress.fraction_done) {
    parts.push_back(FormatPercent(*progress.fraction_done) + " done");
  } else if (progress.step || progress.epoch) {
    parts.push_back(progress.step ? fmt::format("step {}", progress.step->value)
                                  : fmt::format("epoch {}", progress.epoch->value));
  }
  const auto loss = std::ranges::find(
      progress.metrics, progress.curves.empty() ? "loss" : progress.curves[0].name, &Metric::name);
  if (loss != progress.metrics.end())
    parts.push_back("loss " + (loss->last ? FormatMetric(*loss->last) : "NaN"));
  const double elapsed = report.time.value_or(0) - report.job.start_time.value_or(0);
  if (const std::optional<double> needed = EstimateRunTime(progress, elapsed))
    parts.push_back(FormatDuration(*needed - elapsed) + " left");
  return Join(parts, ", ");
}

Document ReportDocument(const Report& report, const ReportStyle& style) {
  Document document{Subject(report), {BannerOf(report)}};
  if (style.detail == Detail::kMinimal) {
    const auto files = static_cast<int64_t>(report.files.size());
    document.blocks.emplace_back(
        Paragraph{fmt::format("The report{} did not fit in a mail. To read it: `gpualert show {}`",
                              files == 0 ? "" : " and its " + Count(files, "file"),
                              Shorten(report.job.DisplayId(), 60))});
    return document;
  }
  const ListLimits limits = LimitsFor(style.detail);
  AddCause(report, limits, &document);
  AddHang(report, style.detail, &document);
  AddAlerts(report, limits, &document);
  if (ProgressComesFirst(report)) AddProgress(report, style, &document);
  AddContext(report, limits, &document);
  if (!ProgressComesFirst(report)) AddProgress(report, style, &document);
  AddResources(report, &document);
  AddJob(report, limits, &document);
  AddFiles(report, style, &document);
  AddSection("Notes", {LimitedList(report.notes, limits.items)}, &document);
  AddFooter(report, &document);
  return document;
}

}  // namespace gpualert
