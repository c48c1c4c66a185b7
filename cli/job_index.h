// The caller's attempts, the latest first, at a cost that hardly grows with their number: what the
// history's labels say of one is not read from its directory.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/history/store.h"
#include "core/job/job_directory.h"

namespace gpualert {

struct IndexedJob {
  std::string attempt;  // its directory's name
  std::string id;       // JobInfo::DisplayId()
  std::string array_id;
  std::optional<JobOutcome> outcome;  // missing while it has no report
  std::optional<double> end_time;
};

class JobIndex {
 public:
  explicit JobIndex(const LogPlaces& places);

  size_t size() const { return names_.size(); }

  // Nothing for a directory that is no attempt's.
  std::optional<IndexedJob> At(size_t index) const;
  std::string JobNameOf(const IndexedJob& job) const;
  std::optional<AttemptEntry> Open(const IndexedJob& job) const {
    return LoadAttemptEntry(places_, job.attempt);
  }

  // The latest attempt of each task of the latest array with this id.
  std::vector<IndexedJob> TasksOf(const std::string& array_id) const;

 private:
  LogPlaces places_;
  History history_;
  std::vector<std::string> names_;
  std::unordered_map<std::string_view, const HistoryLabel*> labels_;
};

// The part of an attempt's name that is the same for all that were submitted together.
std::string_view SubmissionOf(std::string_view attempt);

}  // namespace gpualert
