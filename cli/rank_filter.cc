#include "cli/rank_filter.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/logs/line_prefix.h"
#include "core/logs/log_file.h"

namespace gpualert {
namespace {

struct SeenLabels {
  std::set<int> ranks;
  int local_ranks = 0;
};

// Ranks speak at the start, and in their tracebacks at the end.
SeenLabels LabelsIn(const LogSource& log) {
  constexpr uint64_t kEnd = 256 << 10;
  SeenLabels seen;
  const Result<LogFile> file = LogFile::Open(log);
  const std::string text = file ? file->Read(0, file->HeadEnd(kEnd)) + "\n" + file->Tail(kEnd) : "";
  for (const std::string_view line : Split(text, '\n')) {
    Speaker speaker;
    StripPrefixes(line, &speaker);
    if (speaker.rank >= 0) seen.ranks.insert(speaker.rank);
    seen.local_ranks = std::max(seen.local_ranks, speaker.local_rank + 1);
  }
  return seen;
}

int RanksPerTask(const JobRecord& record) {
  static const RE2 option(R"(--nproc.per.node[= ]+(\d+))", RE2::Latin1);
  int count = 0;
  for (const StepRecord& step : record.steps)
    RE2::PartialMatch(step.command + " " + step.script, option, &count);
  return count;
}

}  // namespace

RankFilter::RankFilter(int rank, const JobRecord& record, std::vector<LogSource>* logs)
    : rank_(rank), per_task_(RanksPerTask(record)) {
  if (std::ranges::count(*logs, rank, &LogSource::program_rank) > 0) {
    std::erase_if(*logs, [&](const LogSource& log) { return log.program_rank != rank; });
    return;
  }
  // A batch script's log repeats those of its steps.
  const bool has_tasks =
      std::ranges::any_of(*logs, [](const LogSource& log) { return log.rank.has_value(); });
  std::erase_if(*logs,
                [&](const LogSource& log) { return log.program_rank || (has_tasks && !log.rank); });
  std::set<std::string> labelled;
  bool has_others = false;
  for (const LogSource& log : *logs) {
    const SeenLabels seen = LabelsIn(log);
    if (seen.ranks.contains(rank)) labelled.insert(log.name);
    per_task_ = std::max(per_task_, seen.local_ranks);
    has_others = has_others || seen.ranks.size() > seen.ranks.count(log.rank.value_or(0));
  }
  is_shared_ = per_task_ > 1 || has_others;
  // Nodes take their ranks in the order in which they meet, so a label outweighs the arithmetic.
  std::erase_if(*logs, [&](const LogSource& log) {
    return is_shared_ && !labelled.empty() ? !labelled.contains(log.name)
                                           : log.rank.value_or(0) != rank / std::max(per_task_, 1);
  });
}

std::string RankFilter::Apply(std::string_view lines) const {
  if (!is_shared_) return std::string(lines);
  std::string kept;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, std::min(lines.find('\n'), lines.size() - 1) + 1);
    lines.remove_prefix(line.size());
    Speaker speaker;
    StripPrefixes(line, &speaker);
    const bool is_anothers = speaker.rank >= 0 ? speaker.rank != rank_
                                               : speaker.local_rank >= 0 && per_task_ > 0 &&
                                                     speaker.local_rank != rank_ % per_task_;
    if (!is_anothers) kept += line;
  }
  return kept;
}

}  // namespace gpualert
