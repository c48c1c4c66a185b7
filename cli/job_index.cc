#include "cli/job_index.h"

#include <set>

#include "cli/job_lookup.h"

namespace gpualert {

JobIndex::JobIndex(const LogPlaces& places)
    : places_(places), history_(places), names_(ListAttemptNames(places)) {
  labels_.reserve(history_.labels().size());
  for (const HistoryLabel& label : history_.labels()) labels_[label.attempt] = &label;
}

std::optional<IndexedJob> JobIndex::At(size_t index) const {
  const std::string& name = names_[index];
  if (const auto found = labels_.find(name); found != labels_.end()) {
    const HistoryLabel& label = *found->second;
    return IndexedJob{name, std::string(label.id), std::string(label.ArrayId()), label.outcome,
                      label.end_time};
  }
  const std::optional<AttemptEntry> attempt = LoadAttemptEntry(places_, name);
  if (!attempt) return std::nullopt;
  const JobInfo& job = attempt->job;
  IndexedJob indexed{name, job.DisplayId(), job.array_task ? job.array_id : ""};
  if (const Result<Report> report = LoadReport(attempt->directories)) {
    indexed.outcome = OutcomeOf(*report);
    indexed.end_time = report->job.end_time;
  }
  return indexed;
}

std::string JobIndex::JobNameOf(const IndexedJob& job) const {
  if (const auto found = labels_.find(job.attempt); found != labels_.end())
    return history_.JobNameOf(*found->second);
  const std::optional<AttemptEntry> attempt = Open(job);
  if (!attempt) return "";
  const Result<Report> report = LoadReport(attempt->directories);
  return report ? report->job.name : attempt->job.name;
}

std::vector<IndexedJob> JobIndex::TasksOf(const std::string& array_id) const {
  std::vector<IndexedJob> tasks;
  std::set<std::string> ids;
  for (size_t i = 0; i < size(); ++i) {
    std::optional<IndexedJob> job = At(i);
    if (job && job->array_id == array_id && ids.insert(job->id).second)
      tasks.push_back(std::move(*job));
  }
  return tasks;
}

std::string_view SubmissionOf(std::string_view attempt) {
  attempt = attempt.substr(0, attempt.rfind('-'));
  return attempt.substr(attempt.rfind('-') + 1);
}

}  // namespace gpualert
