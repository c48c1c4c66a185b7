#include "core/history/fingerprint.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/inventory/inventory.h"
#include "core/logs/line_prefix.h"

namespace gpualert {
namespace {

// Any other number stays: `KeyError: 3` and `KeyError: 4` may be two bugs.
std::string WithoutAccidents(const std::string& line, const Report& report) {
  static const RE2 accidents(
      R"((?i)\b0x[0-9a-f]{4,}|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|)"  // addresses and UUIDs
      R"(\b\d{1,3}(?:\.\d{1,3}){3}\b\]?(?::\d+)?|)"             // hosts
      R"(\d{4}[-/]\d\d[-/]\d\d(?:[T_ ]\d\d[-:]\d\d[-:]\d\d)?|\d\d?:\d\d:\d\d(?:[.,]\d+)?|\b1\d{9}(?:\.\d+)?\b|)"
      R"(\b(?:\w*rank|pid|tid|process|worker|thread|task|gpu|cuda|device|port|step|iter\w*|epoch|batch|seqnum))"
      R"((?:\(s\))?[ :=#_\[]{0,2}\d+|)"
      R"(\b\d+(?:\.\d+)? ?(?:[kmgt]i?b|bytes|ms|s|secs?|(?:milli)?seconds)\b|)"  // amounts
      R"(/(?:tmp|torchelastic_|pymp-)\w{6,}|\bline \d+)",
      RE2::Latin1);
  Speaker ignored;
  std::string text = WithoutJobId(std::string(Trim(StripPrefixes(line, &ignored))), report.job);
  RE2::GlobalReplace(&text, accidents, "#");
  for (const std::string& node : {report.diagnosis.node, report.job.node_list}) {
    if (!node.empty())
      RE2::GlobalReplace(&text, RE2("\\b" + RE2::QuoteMeta(node) + "\\b", RE2::Latin1), "#");
  }
  return text;
}

bool IsOneOf(FailureClass failure, std::initializer_list<FailureClass> classes) {
  return std::ranges::count(classes, failure) > 0;
}

}  // namespace

std::string FingerprintOf(const Report& report) {
  using Class = FailureClass;
  const Diagnosis& diagnosis = report.diagnosis;
  const Class failure = diagnosis.failure;
  if (IsOneOf(failure, {Class::kNone, Class::kCancelled, Class::kPreempted, Class::kNodeFailure,
                        Class::kUnknown}))
    return "";
  // The class is the whole story: the job needs more than it has.
  const bool is_shortage =
      IsOneOf(failure, {Class::kCudaOom, Class::kRamOom, Class::kOomKiller, Class::kSharedMemory,
                        Class::kDiskFull, Class::kTimeLimit, Class::kNanLoss});
  // These words are the same for many causes.
  const bool is_symptom = IsOneOf(failure, {Class::kSegfault, Class::kNccl, Class::kCudaRuntime});
  if (!is_shortage && (diagnosis.evidence.empty() || (is_symptom && !diagnosis.frame))) return "";

  std::string text(ClassName(failure));
  if (failure == Class::kGpuHardware) text += diagnosis.node + report.job.node_list;
  if (!is_shortage) text += "\n" + WithoutAccidents(diagnosis.evidence[0].text, report);
  // It has the rest of a message of several lines, and the place of a hang.
  if (!is_shortage || report.hang)
    text += "\n" + WithoutAccidents(diagnosis.headline, report).substr(0, 80);
  if (const std::optional<SourceLine>& frame = diagnosis.frame) {
    // An edit above it changes the line's number.
    text += fmt::format("\n{}\n{}\n{}", WithoutJobId(frame->file, report.job), frame->function,
                        frame->source.empty() ? std::to_string(frame->line) : frame->source);
  }
  return ShortHash(text);
}

}  // namespace gpualert
