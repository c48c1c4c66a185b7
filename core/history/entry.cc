#include "core/history/entry.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/history/fingerprint.h"

namespace gpualert {

JobOutcome OutcomeOf(const Report& report) {
  if (IsOutcomeUnknown(report)) return JobOutcome::kUnknown;
  if (IsPlannedRequeue(report)) return JobOutcome::kRequeued;
  const Event event = EventOf(report);
  return event == Event::kSuccess  ? JobOutcome::kSucceeded
         : event == Event::kCancel ? JobOutcome::kCancelled
                                   : JobOutcome::kFailed;
}

HistoryEntry MakeHistoryEntry(const Report& report, Inventory inventory) {
  const Diagnosis& diagnosis = report.diagnosis;
  HistoryEntry entry{.job = report.job,
                     .outcome = OutcomeOf(report),
                     .failure = diagnosis.failure,
                     .blame = diagnosis.blame,
                     .headline = Shorten(diagnosis.headline, 200),
                     .node = diagnosis.node.empty() && report.job.node_count == 1
                                 ? report.job.node_list
                                 : diagnosis.node,
                     .fingerprint = FingerprintOf(report),
                     .inventory = std::move(inventory)};
  if (entry.outcome == JobOutcome::kFailed) {
    entry.clues = Shorten(
        diagnosis.summary + "\n" +
            (diagnosis.frame ? diagnosis.frame->file + "\n" + diagnosis.frame->source : "") + "\n" +
            Join(diagnosis.context, "\n"),
        1500);
  }
  const Progress& progress = report.progress;
  if (progress.step && progress.fraction_at_start.value_or(0) == 0)
    entry.steps = progress.step->value;
  if (!entry.job.end_time) entry.job.end_time = report.time;
  return entry;
}

RanWith SummarizeInventory(const Inventory& inventory) {
  RanWith ran_with{.container = inventory.ContainerImage()};
  for (const Invocation& command : inventory.commands) {
    for (const Parameter& parameter : command.parameters) {
      if (parameter.IsKnown() && ran_with.parameters.size() < kMaxParameters)
        ran_with.parameters.push_back(parameter);
    }
  }
  if (const std::optional<Survey>& survey = inventory.survey) {
    if (!survey->python.empty())
      ran_with.python = std::string(Trim(survey->python_version + " in " + survey->python));
    ran_with.commit = survey->commit;
    ran_with.modified_files = survey->modified_count.value_or(0);
    ran_with.driver = survey->driver;
  }
  return ran_with;
}

void to_json(Json& json, const JobOutcome& value) {
  json = std::string(1, static_cast<char>(value));
}

void from_json(const Json& json, JobOutcome& value) {
  value = static_cast<JobOutcome>(json.get<std::string>()[0]);
}

GPUALERT_DEFINE_JSON(HistoryEntry, format, job, outcome, failure, blame, headline, clues, node,
                     fingerprint, steps, inventory)

}  // namespace gpualert
