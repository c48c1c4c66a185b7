#include "core/report/privacy.h"

#include <algorithm>
#include <array>

#include "core/base/json.h"
#include "core/base/text.h"

namespace gpualert {
namespace {

// Keys whose values route a message, or are gpualert's own words. A site's pattern for addresses
// or long numbers must not break them. Attachments' names were redacted as they were made.
constexpr std::array<std::string_view, 17> kUnredactedKeys = {
    "key",   "user",       "mail_user", "partition",   "array_id", "het_id",
    "state", "event",      "class",     "blame",       "resubmit", "kind",
    "axis",  "attachment", "role",      "fingerprint", "commit"};

// Neighbouring lines are redacted as one text, since a private key spans many.
void RedactStrings(const Redactor& redactor, Json* list, int* count) {
  std::vector<std::string> lines = *list;
  for (std::string& line : lines) line = ReplaceAll(line, "\n", " ");
  std::string text = redactor.Redact(Join(lines, "\n") + "\n", count);
  if (text.ends_with('\n')) text.pop_back();
  list->clear();
  for (const std::string_view line : Split(text, '\n')) list->push_back(std::string(line));
}

void RedactJson(const Redactor& redactor, Json* json, int* count) {
  if (json->is_string()) {
    *json = redactor.Redact(json->get_ref<const std::string&>(), count);
  } else if (json->is_object()) {
    for (const auto& item : json->items()) {
      if (std::count(kUnredactedKeys.begin(), kUnredactedKeys.end(), item.key()) > 0) continue;
      RedactJson(redactor, &item.value(), count);
    }
  } else if (json->is_array() && !json->empty() && json->front().is_string()) {
    RedactStrings(redactor, json, count);
  } else if (json->is_array()) {
    for (Json& item : *json) RedactJson(redactor, &item, count);
  }
}

void KeepOnlyMetadata(Report* report) {
  const Diagnosis& full = report->diagnosis;
  // Built up from nothing, so that a field added later is withheld until someone decides.
  Diagnosis bare;
  bare.failure = full.failure;
  bare.rule = full.rule;
  bare.blame = full.blame;
  bare.resubmit = full.resubmit;
  bare.rank = full.rank;
  bare.node = full.node;
  bare.step = full.step;
  bare.headline = EventTitle(*report);
  report->diagnosis = std::move(bare);
  if (report->hang) {  // The rest is numbers and nodes' names.
    report->hang->groups.clear();
    report->hang->notes.clear();
  }
  report->progress = {};
  report->ran_with = {};
  report->history.changes.clear();
  report->history.fingerprint.clear();
  report->job.command.clear();
  for (StepSummary& step : report->steps) step.command.clear();
  for (AlertRecord& alert : report->alerts) alert.summary.clear();

  const std::string note =
      "The content level is 'metadata', so this message has nothing that the job printed. "
      "`gpualert show` has the full report.";
  if (std::count(report->notes.begin(), report->notes.end(), note) == 0) {
    report->notes.push_back(note);
  }
}

}  // namespace

void RedactReport(const Redactor& redactor, Report* report) {
  Json json = *report;
  int count = 0;
  RedactJson(redactor, &json, &count);
  *report = json.get<Report>();
  report->redactions += count;
}

std::string ContentLevelReason(ContentLevel level) {
  return level == ContentLevel::kLogs ? "the content level allows only logs"
                                      : "the content level allows no attachments";
}

void RemovePart(Submission* submission, size_t index, const std::string& reason) {
  const auto part = submission->parts.begin() + static_cast<ptrdiff_t>(index);
  for (FileEntry& file : submission->report.files) {
    if (file.attachment != part->name) continue;
    file.attachment.clear();
    file.reason = reason;
  }
  submission->parts.erase(part);
}

void LimitContent(Submission* submission, ContentLevel level) {
  for (size_t i = submission->parts.size(); i-- > 0;) {
    if (std::max(submission->parts[i].level, ContentLevel::kLogs) > level) {
      RemovePart(submission, i, ContentLevelReason(level));
    }
  }
  if (level == ContentLevel::kMetadata) KeepOnlyMetadata(&submission->report);
}

}  // namespace gpualert
