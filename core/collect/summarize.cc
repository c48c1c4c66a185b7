#include "core/collect/summarize.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <span>

#include "core/base/text.h"
#include "core/base/units.h"

namespace gpualert {
namespace {

std::string TaskEnding(const TaskRecord& task) {
  if (!task.exit_code) return "end not seen";
  if (task.oom_killed && task.exit_code != 0) return "killed for memory";
  if (!task.signal) return fmt::format("exit {}", *task.exit_code);
  return fmt::format("signal {} ({})", *task.signal, strsignal(*task.signal));
}

// The smallest group first: the odd one out is what a reader looks for.
std::string FoldEndings(const std::map<std::string, std::vector<int>>& ranks_by_ending) {
  if (ranks_by_ending.size() == 1) return ranks_by_ending.begin()->first;
  std::vector<std::pair<std::string, std::vector<int>>> groups(ranks_by_ending.begin(),
                                                               ranks_by_ending.end());
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.second.size() < b.second.size(); });
  std::vector<std::string> pieces;
  for (auto& [ending, ranks] : groups) {
    std::sort(ranks.begin(), ranks.end());
    pieces.push_back(fmt::format("rank{} {}: {}", ranks.size() == 1 ? "" : "s",
                                 Shorten(FormatRanges(ranks), 100), ending));
  }
  return Join(pieces, "; ");
}

StepSummary SummarizeStep(std::span<const StepRecord> nodes) {
  StepSummary summary{nodes[0].step, nodes[0].command, nodes[0].node_list};
  std::map<std::string, std::vector<int>> ranks_by_ending;
  for (const StepRecord& node : nodes) {
    summary.tasks += static_cast<int>(node.tasks.size());
    for (const TaskRecord& task : node.tasks)
      ranks_by_ending[TaskEnding(task)].push_back(task.rank);
    if (node.end_time) {
      summary.elapsed = std::max(summary.elapsed.value_or(0), *node.end_time - node.start_time);
    }
  }
  summary.outcome = FoldEndings(ranks_by_ending);
  return summary;
}

}  // namespace

std::vector<StepSummary> SummarizeSteps(const std::vector<StepRecord>& steps) {
  std::vector<StepSummary> summaries;
  for (auto first = steps.begin(); first != steps.end();) {
    const auto end = std::find_if(first, steps.end(),
                                  [&](const StepRecord& step) { return step.step != first->step; });
    // A job that no logger saw has a record only for its script's sake.
    if (!first->tasks.empty()) summaries.push_back(SummarizeStep({first, end}));
    first = end;
  }
  return summaries;
}

Usage SummarizeUsage(const std::vector<StepRecord>& steps) {
  Usage usage;
  // A sum that lacks a step or a node would read as low efficiency.
  bool cpu_known = !steps.empty();
  double cpu_seconds = 0;
  std::map<std::string, int> nodes_seen;
  for (const StepRecord& step : steps) ++nodes_seen[step.step];
  for (const StepRecord& step : steps) {
    const std::optional<uint64_t> peak = step.peak_memory ? step.peak_memory : step.largest_rss;
    if (peak > usage.peak_memory) {
      usage.peak_memory = peak;
      usage.peak_includes_cache = step.peak_memory.has_value();
    }
    cpu_known = cpu_known && step.cpu_seconds && step.removed_steps == 0 &&
                nodes_seen[step.step] >= step.node_count;
    cpu_seconds += step.cpu_seconds.value_or(0);
  }
  if (cpu_known) usage.cpu_seconds = cpu_seconds;
  return usage;
}

std::vector<std::string> DescribeRemovedSteps(const std::vector<StepRecord>& steps) {
  int most = 0;
  for (const StepRecord& step : steps) most = std::max(most, step.removed_steps);
  if (most == 0) return {};
  return {
      fmt::format("the logs of at least {} were removed, to stay within the limits on logs; those "
                  "that failed go last",
                  Count(most, "earlier step"))};
}

}  // namespace gpualert
