// What differs between two runs.
#pragma once

#include <string>
#include <vector>

#include "core/history/entry.h"

namespace gpualert {

inline constexpr int kLeastWeight = 1;  // of other nodes, where nothing points to the cluster

struct Change {
  std::string text;                  // "torch 2.5.1 -> 2.6.0"
  std::vector<std::string> details;  // for `gpualert diff`: files, or lines of the script
  int weight = 0;                    // how likely it is to be the cause
};

// The likeliest cause of how `after` ended comes first: what its error names, then what usually
// matters for its class. What is not known of both runs is no change.
std::vector<Change> FindChanges(const HistoryEntry& before, const HistoryEntry& after);

// Whether code, arguments and packages are known of both, so that no change means none.
bool AreFullyKnown(const HistoryEntry& before, const HistoryEntry& after);

}  // namespace gpualert
