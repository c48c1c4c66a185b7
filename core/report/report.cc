#include "core/report/report.h"

#include <fmt/core.h>

#include <array>

#include "core/base/json.h"
#include "core/report/bounds.h"

namespace gpualert {
namespace {

constexpr std::array<std::string_view, 3> kFileKindNames = {"artifact", "log", "checkpoint"};

}  // namespace

Event EventOf(const Report& report) {
  for (const Event event : {Event::kStep, Event::kStall, Event::kNan, Event::kLimit, Event::kGpu}) {
    if (report.event == EventName(event)) return event;
  }
  if (report.diagnosis.failure == FailureClass::kNone) return Event::kSuccess;
  return report.diagnosis.failure == FailureClass::kCancelled ? Event::kCancel : Event::kFail;
}

bool IsPlannedRequeue(const Report& report) {
  return report.diagnosis.rule == kPlannedRequeueRule && report.job.hold.empty();
}

bool IsOutcomeUnknown(const Report& report) {
  return report.event == "end" && report.job.state == JobState::kUnknown && !report.job.exit_code &&
         report.diagnosis.failure == FailureClass::kUnknown && report.diagnosis.evidence.empty();
}

std::string_view EventTitle(const Report& report) {
  if (IsPlannedRequeue(report)) return "requeued as planned";
  const FailureClass failure = report.diagnosis.failure;
  const bool has_class = failure != FailureClass::kNone && failure != FailureClass::kUnknown;
  switch (EventOf(report)) {
    case Event::kStall:
      return "no output for a long time";
    case Event::kNan:
      return ClassTitle(FailureClass::kNanLoss);
    case Event::kLimit:
      return "may not finish within its time limit";
    case Event::kGpu:
      return has_class ? ClassTitle(failure) : "a GPU needs attention";
    case Event::kStep:
      return has_class ? ClassTitle(failure) : "a step failed";
    default:
      return ClassTitle(failure);
  }
}

std::string ReportToJson(const Report& report) {
  Json json = report;
  json["format"] = kReportFormat;
  return DumpJson(json, 2) + "\n";
}

Result<Report> ReportFromJson(std::string_view text) {
  Result<Json> json = ParseJsonObject(text);
  if (!json) return json.error();
  try {
    const int format = json->value("format", 0);
    if (format != kReportFormat) {
      return Error{fmt::format("the report has format {}, and this gpualert reads format {}",
                               format, kReportFormat)};
    }
    BoundJson(&*json);
    return json->get<Report>();
  } catch (const Json::exception& exception) {
    return Error{exception.what()};
  }
}

GPUALERT_DEFINE_JSON(StepSummary, step, command, node_list, tasks, elapsed, outcome)
GPUALERT_DEFINE_JSON(Usage, peak_memory, peak_includes_cache, cpu_seconds)
GPUALERT_DEFINE_JSON_ENUM(FileKind, kFileKindNames)
GPUALERT_DEFINE_JSON(FileEntry, kind, path, size, modified, attachment, reason, part_of)
GPUALERT_DEFINE_JSON(RanWith, parameters, python, commit, modified_files, container, driver)
GPUALERT_DEFINE_JSON(EarlierJob, id, time, elapsed)
GPUALERT_DEFINE_JSON(Recollection, fingerprint, repeats, repeat_ids, alike_attempts, nodes,
                     last_success, slowdown, changes, change_count, is_unchanged)
GPUALERT_DEFINE_JSON(WaitingJob, id, name, is_direct)
GPUALERT_DEFINE_JSON(Report, event, time, job, diagnosis, hang, steps, progress, usage, gpus, ports,
                     alerts, files, checkpoint, ran_with, history, waiting_jobs, job_directory,
                     notes, redactions)

}  // namespace gpualert
