// What is remembered of one attempt, after its logs have gone.
#pragma once

#include <optional>
#include <string>

#include "core/inventory/inventory.h"
#include "core/report/report.h"

namespace gpualert {

// As its letter in an entry's name.
enum class JobOutcome : char {
  kSucceeded = 's',
  kFailed = 'f',
  kCancelled = 'c',
  kRequeued = 'r',  // as it had planned
  kUnknown = 'u',
};

JobOutcome OutcomeOf(const Report& report);

inline constexpr int kHistoryFormat = 1;

// All of it is redacted.
struct HistoryEntry {
  int format = kHistoryFormat;
  JobInfo job;
  JobOutcome outcome = JobOutcome::kUnknown;
  FailureClass failure = FailureClass::kUnknown;
  Blame blame = Blame::kUnknown;
  std::string headline;
  std::string clues;  // the start of the error and its traceback, which may name what has changed
  std::string node;   // where it failed
  std::string fingerprint;
  std::optional<int64_t> steps;  // of training, that it made
  Inventory inventory;
};

// `report` must be redacted.
HistoryEntry MakeHistoryEntry(const Report& report, Inventory inventory);

RanWith SummarizeInventory(const Inventory& inventory);

GPUALERT_DECLARE_JSON(JobOutcome);
GPUALERT_DECLARE_JSON(HistoryEntry);

}  // namespace gpualert
