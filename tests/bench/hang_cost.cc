// What snapshots cost; see docs/hangs.md.
//
//   hang_cost snapshot PID     the CPU time of one, of that process and all below it
//   hang_cost merge RANKS      the time and memory to read and merge the answers of that many
//   ranks,
//                              eight on a node, in two places there with 40 frames each
#include <fmt/core.h>

#include <cstdlib>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/process_files.h"
#include "core/hang/hang_words.h"
#include "core/hang/store.h"

namespace gpualert {
namespace {

int TimeSnapshot(pid_t top) {
  std::vector<pid_t> processes = FindDescendants({top});
  processes.push_back(top);
  std::vector<double> costs;
  size_t ranks = 0;
  for (int round = 0; round < 21; ++round) {
    const double before = ReadClock(CLOCK_PROCESS_CPUTIME_ID);
    const Snapshot snapshot = TakeSnapshot(processes, {}, 0.05);
    costs.push_back((ReadClock(CLOCK_PROCESS_CPUTIME_ID) - before) * 1000);
    ranks = 0;
    for (const SeenGroup& group : snapshot.groups) ranks += group.ranks.size();
  }
  std::ranges::sort(costs);
  const double median = costs[costs.size() / 2];
  fmt::print("{} ranks among {} processes: {:.1f} ms of CPU, {:.1f} ms a rank\n", ranks,
             processes.size(), median, median / static_cast<double>(ranks));
  return 0;
}

bool WriteAnswers(const std::string& directory, const SnapshotRequest& request, int ranks) {
  bool saved = CreateJobDirectory(directory, {}) && SaveSnapshotRequest(directory, request);
  for (int first = 0; first < ranks; first += 8) {
    Snapshot node{fmt::format("n{}", first / 8)};
    StepRecord step{.step = "0", .node = node.node};
    for (const int line : {88, 100 + first / 8 % 4}) {
      Whereabouts where{RankState::kCollective, "all_reduce"};
      if (first == ranks / 2 && line == 88) where = {RankState::kAsleep};
      where.own = {"/home/ada/train.py", "step", line};
      where.stack.assign(40, {"/opt/env/lib/python3.12/site-packages/torch/nn/modules/module.py",
                              "forward", 1751});
      node.groups.push_back({"torch 29500", ranks, true, where});
    }
    for (int rank = first; rank < first + 8; ++rank) {
      node.groups[rank == first ? 0 : 1].ranks.push_back({rank, 1000 + rank, 1, 1});
      step.tasks.push_back({rank});
    }
    saved = saved && SaveSnapshot(directory, request, node) && SaveStepRecord(directory, step);
  }
  return saved;
}

int TimeMerge(int ranks) {
  std::string top = "/tmp/gpualert-bench-XXXXXX";
  const SnapshotRequest request;
  if (mkdtemp(top.data()) == nullptr || !WriteAnswers(top + "/job", request, ranks)) return 1;
  const double start = SteadyTime();
  const Hang hang = MergeAnswers(*LoadJobRecord({top + "/job"}), request, Answers::kToThisRequest);
  const double seconds = SteadyTime() - start;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{:.3f} s, {} MB: {}\n", seconds, usage.ru_maxrss / 1000,
             HangHeadline(hang, Tense::kPresent));
  RemoveTree(top);
  return 0;
}

}  // namespace
}  // namespace gpualert

int main(int argc, char** argv) {
  const std::string what = argc == 3 ? argv[1] : "";
  const auto number = static_cast<int>(argc == 3 ? strtol(argv[2], nullptr, 10) : 0);
  if (what == "snapshot" && number > 0) return gpualert::TimeSnapshot(number);
  if (what == "merge" && number > 0) return gpualert::TimeMerge(number);
  fputs("usage: hang_cost snapshot PID | merge RANKS\n", stderr);
  return 2;
}
