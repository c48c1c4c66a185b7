// How far the training got.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/render/sections.h"

namespace gpualert {
namespace {

std::string Position(const std::optional<Counter>& counter) {
  if (!counter) return "";
  return counter->total ? fmt::format("{} of {}", counter->value, *counter->total)
                        : std::to_string(counter->value);
}

std::string CheckpointText(const Report& report) {
  if (!report.checkpoint) return "";
  const FileEntry& checkpoint = *report.checkpoint;
  std::vector<std::string> facts;
  if (checkpoint.size) facts.push_back(FormatSize(*checkpoint.size));
  if (checkpoint.modified && report.job.end_time &&
      *report.job.end_time >= *checkpoint.modified + 1) {
    facts.push_back(fmt::format("saved {} before the end",
                                FormatDuration(*report.job.end_time - *checkpoint.modified)));
  }
  const std::string& directory = report.job.work_dir;
  const bool is_inside = LiesIn(checkpoint.path, directory) && checkpoint.path != directory;
  const std::string path = checkpoint.path.substr(is_inside ? directory.size() + 1 : 0);
  return facts.empty() ? path : fmt::format("{} ({})", path, Join(facts, ", "));
}

std::string NanText(const Progress& progress) {
  if (progress.curves.empty() || !progress.curves[0].nan_from) return "";
  const Curve& curve = progress.curves[0];
  return fmt::format(
      "from {} {:.{}f} on", curve.axis, *curve.nan_from,
      curve.axis == "epoch" && *curve.nan_from != std::floor(*curve.nan_from) ? 2 : 0);
}

Table MetricTable(const std::vector<Metric>& metrics, size_t limit) {
  Table table{{"Metric", "Last", "Best"}};
  for (const Metric& metric : metrics) {
    if (table.rows.size() == limit) break;
    const std::string source = metric.source.empty() ? "" : " (" + Shorten(metric.source, 60) + ")";
    table.rows.push_back({Shorten(metric.name, 60) + source,
                          metric.last ? FormatMetric(*metric.last) : "NaN",
                          metric.best ? FormatMetric(*metric.best) : ""});
  }
  if (std::none_of(metrics.begin(), metrics.end(), [](const Metric& m) { return m.best; })) {
    table.header = {"Metric", "Value"};
    for (std::vector<std::string>& row : table.rows) row.pop_back();
  }
  return table;
}

std::string PlotDescription(const Progress& progress) {
  if (progress.curves.empty()) return "Loss curve";
  return fmt::format("Curve of {} by {}", progress.curves[0].name, progress.curves[0].axis);
}

// The seconds in which a job made the progress that it shows.
double WorkingTime(const Report& report) {
  const double elapsed = report.job.Elapsed().value_or(0);
  if (!report.hang || !report.job.start_time) return elapsed;
  const Hang& hang = *report.hang;
  if (hang.lost_seconds && !hang.last_progress) return elapsed - *hang.lost_seconds;
  return hang.last_progress ? *hang.last_progress - *report.job.start_time : elapsed;
}

}  // namespace

void AddProgress(const Report& report, const ReportStyle& style, Document* document) {
  const Progress& progress = report.progress;
  const size_t limit = LimitsFor(style.detail).items;
  // Where a program crashed with no metric yet, its one bar may well have been the first of many.
  const bool sure = !progress.metrics.empty() || report.event != "end" ||
                    report.diagnosis.failure == FailureClass::kTimeLimit;
  const std::optional<double> done =
      sure && EventOf(report) != Event::kSuccess ? progress.fraction_done : std::nullopt;
  std::vector<Block> blocks = {Facts{{{"Done", done ? FormatPercent(*done) : "", done},
                                      {"Epoch", Position(progress.epoch)},
                                      {"Step", Position(progress.step)},
                                      {"Loss NaN", NanText(progress)},
                                      {"Checkpoint", CheckpointText(report)}}},
                               Image{style.plot, PlotDescription(progress)},
                               MetricTable(progress.metrics, limit)};
  for (size_t i = 0; i < std::min(progress.links.size(), limit); ++i) {
    const std::string& url = progress.links[i];
    blocks.emplace_back(
        WebLink{url.find("/experiments/") == std::string::npos ? "W&B run" : "MLflow run", url});
  }
  AddSection("Progress", std::move(blocks), document);
}

std::vector<std::string> ProgressAdvice(const Report& report) {
  const FailureClass failure = report.diagnosis.failure;
  std::vector<std::string> advice;
  if (report.event != "end") return advice;
  const bool hung = report.hang && report.hang->lost_seconds;
  const std::optional<double> needed = EstimateRunTime(report.progress, WorkingTime(report));
  if (failure == FailureClass::kTimeLimit && needed && hung) {
    // In a short run, start-up would make the pace look too slow for the limit.
    if (needed < report.job.Elapsed() || WorkingTime(report) > 600) {
      advice.push_back(
          fmt::format("Before it hung it got {} of the way, at a pace that needs about {} in all.",
                      FormatPercent(*report.progress.fraction_done), FormatDuration(*needed)));
    }
  } else if (failure == FailureClass::kTimeLimit && needed) {
    const double limit = SuggestTimeLimit(*needed);
    advice.push_back(
        fmt::format("It got {} of the way, and at that pace needs about {} in all: ask for `{}`.",
                    FormatPercent(*report.progress.fraction_done), FormatDuration(*needed),
                    report.job.under_slurm ? "--time=" + FormatSlurmTime(limit)
                                           : fmt::format("--timeout {:.0f}m", limit / 60)));
  }
  const bool interrupted = hung || failure == FailureClass::kTimeLimit ||
                           failure == FailureClass::kPreempted ||
                           report.diagnosis.blame == Blame::kCluster;
  if (interrupted && report.checkpoint) {
    advice.push_back(
        fmt::format("The newest checkpoint to resume from is `{}`.", report.checkpoint->path));
  }
  return advice;
}

}  // namespace gpualert
