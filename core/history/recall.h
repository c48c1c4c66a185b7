// What a user's history says about one job.
#pragma once

#include <optional>

#include "core/history/store.h"

namespace gpualert {

// The run of the same work that last succeeded before `entry` ended. For an array's task, the same
// task of an earlier array is preferred, and its own siblings never count: they are other
// experiments.
std::optional<HistoryEntry> FindLastSuccess(const History& history, const HistoryEntry& entry);

Recollection Recall(const History& history, const HistoryEntry& entry);

}  // namespace gpualert
