#include "core/history/recall.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/text.h"
#include "core/history/changes.h"

namespace gpualert {
namespace {

constexpr size_t kMostNamedRepeats = 4;
constexpr size_t kMostChanges = 30;

// The latest first.
std::vector<HistoryLabel> EarlierRuns(const History& history, const HistoryEntry& entry) {
  const JobInfo& job = entry.job;
  const std::string attempt = job.key.Name();
  const std::string id = job.DisplayId();
  std::vector<HistoryLabel> runs;
  for (const HistoryLabel& label : history.labels()) {
    if (label.work != entry.inventory.work || label.attempt == attempt) continue;
    const bool is_sibling = job.array_task && label.ArrayId() == job.array_id && label.id != id;
    if (!is_sibling &&
        static_cast<double>(label.end_time) <= std::round(job.end_time.value_or(HUGE_VAL)))
      runs.push_back(label);
  }
  std::ranges::sort(runs, std::greater(), [](const HistoryLabel& label) {
    return std::tuple(label.end_time, label.id.size(), label.id, label.attempt);
  });
  return runs;
}

std::optional<HistoryEntry> LastSuccessAmong(const History& history, std::vector<HistoryLabel> runs,
                                             const JobInfo& job) {
  std::erase_if(runs,
                [](const HistoryLabel& run) { return run.outcome != JobOutcome::kSucceeded; });
  if (job.array_task && !runs.empty()) {
    const std::string same_task =
        std::string(runs[0].ArrayId()) + "_" + std::to_string(*job.array_task);
    std::stable_partition(runs.begin(), runs.end(),
                          [&](const HistoryLabel& run) { return run.id == same_task; });
  }
  for (const HistoryLabel& run : runs) {
    if (Result<HistoryEntry> loaded = history.Load(run)) return std::move(*loaded);
  }
  return std::nullopt;
}

// An array whose tasks all failed alike was one try.
void CountRepeats(const History& history, const std::vector<HistoryLabel>& runs,
                  const HistoryEntry& entry, Recollection* past) {
  const std::string id = entry.job.DisplayId();
  const std::string attempt = entry.job.key.Name();
  const std::string all_attempts = attempt.substr(0, attempt.rfind('r') + 1);
  std::set<std::string_view> jobs;
  std::vector<std::string> nodes = {entry.node};
  for (const HistoryLabel& run : runs) {
    if (run.fingerprint != entry.fingerprint) continue;
    // `gpualert run` gives each attempt a time of its own.
    if (run.attempt.starts_with(all_attempts) ||
        (run.id == id && !run.attempt.ends_with(attempt.substr(attempt.rfind('-'))))) {
      ++past->alike_attempts;
    } else if (jobs.insert(run.ArrayId().empty() ? run.id : run.ArrayId()).second) {
      if (++past->repeats <= static_cast<int>(kMostNamedRepeats))
        past->repeat_ids.emplace(past->repeat_ids.begin(), run.id);
    } else {
      continue;
    }
    const bool is_recent =
        past->alike_attempts + past->repeats <= static_cast<int>(kMostNamedRepeats);
    if (const Result<HistoryEntry> loaded = is_recent ? history.Load(run) : Error())
      AddNew({loaded->node}, &nodes);
  }
  // Where it failed is not known for every job of several nodes.
  if (nodes.size() > 1 && std::ranges::count(nodes, "") == 0)
    past->nodes.assign(nodes.rbegin(), nodes.rend());
}

// More steps at the same pace are no slower. A short run's start-up varies too much to tell.
std::optional<double> SlowdownOf(const HistoryEntry& before, const HistoryEntry& after) {
  const double then = std::max(before.job.Elapsed().value_or(HUGE_VAL), 1.0);
  const double now = after.job.Elapsed().value_or(0);
  const bool has_steps = before.steps > 0 && after.steps > 0;
  const double expected =
      has_steps ? then * static_cast<double>(*after.steps) / static_cast<double>(*before.steps)
                : then;
  const bool is_slower = (now >= 2 * expected && now - expected >= 5) ||
                         (now >= 1.3 * expected && now - expected >= 600);
  return is_slower && now > then ? std::optional(now / expected) : std::nullopt;
}

}  // namespace

std::optional<HistoryEntry> FindLastSuccess(const History& history, const HistoryEntry& entry) {
  return LastSuccessAmong(history, EarlierRuns(history, entry), entry.job);
}

Recollection Recall(const History& history, const HistoryEntry& entry) {
  Recollection past{.fingerprint = entry.fingerprint};
  const bool succeeded = entry.outcome == JobOutcome::kSucceeded;
  // Nothing that the job changed can have caused these.
  if (!succeeded &&
      (entry.outcome != JobOutcome::kFailed || entry.failure == FailureClass::kPreempted ||
       entry.failure == FailureClass::kNodeFailure))
    return past;
  const std::vector<HistoryLabel> runs = EarlierRuns(history, entry);
  if (!entry.fingerprint.empty()) CountRepeats(history, runs, entry, &past);
  const std::optional<HistoryEntry> success = LastSuccessAmong(history, runs, entry.job);
  if (!success) return past;
  if (succeeded) past.slowdown = SlowdownOf(*success, entry);
  if (succeeded && !past.slowdown) return past;
  past.last_success = {success->job.DisplayId(), success->job.end_time.value_or(0),
                       success->job.Elapsed()};
  for (Change& change : FindChanges(*success, entry)) {
    // Most jobs land on another node, and the report says where.
    if (change.weight > kLeastWeight || succeeded) past.changes.push_back(std::move(change.text));
  }
  past.change_count = static_cast<int>(past.changes.size());
  past.changes.resize(std::min(past.changes.size(), kMostChanges));
  past.is_unchanged = past.changes.empty() && AreFullyKnown(*success, entry);
  return past;
}

}  // namespace gpualert
