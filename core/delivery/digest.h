// Many reports in one message: an array's tasks, or a user's excess over the rate limit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/json_fwd.h"
#include "core/delivery/sweep.h"
#include "core/render/report_document.h"
#include "core/report/report.h"

namespace gpualert {

// The reports with one cause, or of one live event.
struct DigestGroup {
  std::string title;  // "CUDA out of memory"
  FailureClass failure = FailureClass::kUnknown;
  Event event = Event::kFail;
  bool requeued = false;
  bool is_unknown = false;  // see IsOutcomeUnknown()
  int64_t count = 0;
  std::vector<int64_t> tasks;     // in an array's digest
  std::vector<std::string> jobs;  // in any other: "llama-ft (4812)"
  std::string example_job;
  std::string summary;
  std::vector<std::string> evidence;
  std::string advice;
  std::string history;
};

struct BestMetric {
  std::string name;
  bool lower_is_better = true;
  double value = 0;
  int64_t task = 0;
};

struct Digest {
  std::string array_id;  // empty unless it is an array's
  std::string name;
  std::optional<int64_t> array_size;
  int mails_per_hour = 0;
  std::vector<DigestGroup> groups;
  std::vector<BestMetric> best;
  Sweep sweep;
  std::vector<WaitingJob> waiting_jobs;
  bool is_of_submitit = false;  // whose script is its own, and not for resubmitting
  bool may_attach = false;      // by the content level

  // Beyond Sweep::kMaxTasks, it keeps only each job's id.
  void Add(const Report& report);

  // The commonest cause of failure, else cancelled if any was, else none.
  FailureClass MainClass() const;

  // "4 failed, 496 succeeded".
  std::string Counts() const;

  // The array's id, or else that of the first job.
  std::string JobId() const;
};

// kShort leaves out the examples and the long lists, for a relay that found it too large.
// `plot` is from DrawLossPlot().
Document DigestDocument(const Digest& digest, Detail detail = Detail::kMail,
                        const std::string& plot = "");

// As --array takes them: "1-4,10,20".
std::string FormatTaskList(std::vector<int64_t> tasks);

GPUALERT_DECLARE_JSON(DigestGroup);
GPUALERT_DECLARE_JSON(BestMetric);
GPUALERT_DECLARE_JSON(Digest);

}  // namespace gpualert
