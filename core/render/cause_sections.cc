// Why it ended and what to do: a phone's first screen. And the log's lines around the cause.
#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/render/sections.h"

namespace gpualert {
namespace {

// Leaves room for the advice on the first screen. The context has the lines in full.
constexpr size_t kFirstScreenBytes = 300;

std::vector<std::string> FirstScreenLines(const Diagnosis& diagnosis) {
  std::vector<std::string> lines;
  size_t used = 0;
  for (const Evidence& evidence : diagnosis.evidence) {
    const std::string_view text = Trim(evidence.text);
    if (!lines.empty() && used + text.size() > kFirstScreenBytes) break;
    lines.push_back(Shorten(text, kFirstScreenBytes));
    used += text.size();
  }
  return lines;
}

std::string WhereItIs(const Diagnosis& diagnosis) {
  if (diagnosis.evidence.empty()) return "";
  const Evidence& first = diagnosis.evidence[0];
  if (first.line <= 0) return first.log.empty() ? "" : "In " + first.log;
  return fmt::format("Line {} of {}", first.line, first.log.empty() ? "the log" : first.log);
}

std::string Outlook(const Diagnosis& diagnosis) {
  std::vector<std::string> sentences;
  // Nobody is to blame for a job that was told to stop.
  if (diagnosis.failure == FailureClass::kCancelled || diagnosis.failure == FailureClass::kNone) {
    return "";
  }
  if (diagnosis.blame == Blame::kJob) sentences.emplace_back("The cause is in the job.");
  if (diagnosis.blame == Blame::kCluster) {
    sentences.emplace_back("The cause is in the cluster, not in your job.");
  }
  if (diagnosis.resubmit == Resubmit::kMayHelp) sentences.emplace_back("Resubmitting may help.");
  if (diagnosis.resubmit == Resubmit::kWillNotHelp) {
    sentences.emplace_back("Resubmitting it unchanged will not help.");
  }
  return Join(sentences, " ");
}

std::vector<std::string> AllAdvice(const Report& report) {
  std::vector<std::string> advice = ProgressAdvice(report);
  // A --time worked out from the progress replaces a guessed one.
  const auto names_time = [](const std::string& text) {
    return text.find("--time") != std::string::npos;
  };
  const bool has_time = std::any_of(advice.begin(), advice.end(), names_time);
  auto place = advice.begin() + (has_time ? 1 : 0);
  for (const std::string& item : report.diagnosis.advice) {
    if (!(has_time && names_time(item))) place = advice.insert(place, item) + 1;
  }
  return advice;
}

bool IsBarLine(std::string_view line) {
  return line.find("%|") != std::string_view::npos && Trim(line).ends_with(']');
}

// Of each run of progress bars only the last is kept.
std::vector<std::string> CollapseBars(const std::vector<std::string>& lines) {
  std::vector<std::string> kept;
  for (const std::string& line : lines) {
    if (!kept.empty() && IsBarLine(line) && IsBarLine(kept.back())) kept.pop_back();
    kept.push_back(line);
  }
  return kept;
}

Code ContextLines(const Diagnosis& diagnosis, const ListLimits& limits) {
  std::vector<std::string> lines = CollapseBars(diagnosis.context);
  if (lines.size() > limits.context_lines) {
    // A traceback's start has the user's own code, and its end the error.
    const auto head = static_cast<ptrdiff_t>(limits.context_lines / 4);
    const auto gap = static_cast<ptrdiff_t>(lines.size() - limits.context_lines + 1);
    lines.erase(lines.begin() + head + 1, lines.begin() + head + gap);
    lines[head] = fmt::format("[{} left out]", Count(gap, "line"));
  }
  for (std::string& line : lines) line = Shorten(line, limits.line_bytes);
  return {std::move(lines)};
}

bool AnyLineHas(const std::vector<std::string>& lines, std::string_view text) {
  return std::any_of(lines.begin(), lines.end(),
                     [&](const std::string& line) { return line.find(text) != std::string::npos; });
}

bool SummaryAddsSomething(const Diagnosis& diagnosis) {
  const std::string gist = diagnosis.summary.substr(0, diagnosis.summary.find_last_not_of('.') + 1);
  return !gist.empty() && ToLower(gist) != ToLower(diagnosis.headline) &&
         !AnyLineHas(FirstScreenLines(diagnosis), gist);
}

}  // namespace

void AddCause(const Report& report, const ListLimits& limits, Document* document) {
  const Diagnosis& diagnosis = report.diagnosis;
  if (EventOf(report) != Event::kSuccess && SummaryAddsSomething(diagnosis)) {
    document->blocks.emplace_back(Paragraph{Shorten(diagnosis.summary, 2 * limits.line_bytes)});
  }
  document->blocks.emplace_back(Code{FirstScreenLines(diagnosis), BannerOf(report).tone});
  if (const std::string where = WhereItIs(diagnosis); !where.empty()) {
    document->blocks.emplace_back(Paragraph{where, true});
  }
  if (diagnosis.frame) document->blocks.emplace_back(Code{FrameLines(*diagnosis.frame)});
  if (const std::string past = HistoryText(report); !past.empty())
    document->blocks.emplace_back(Paragraph{past});
  List todo = LimitedList(AllAdvice(report), limits.items);
  if (const std::string waiting = WaitingJobsText(report.waiting_jobs); !waiting.empty())
    todo.items.push_back(waiting);
  std::vector<Block> advice = {todo};
  if (const std::string outlook = Outlook(diagnosis); !outlook.empty()) {
    advice.emplace_back(Paragraph{outlook, true});
  }
  AddSection("What to do", std::move(advice), document);
  const auto is_about_ranks = [](const std::string& line) {
    return line.find(" other ") < 10 || line.find(" ranks: ") < 10;
  };
  AddSection(std::ranges::all_of(diagnosis.others, is_about_ranks) ? "Other ranks" : "Also",
             {LimitedList(diagnosis.others, limits.items)}, document);
}

void AddContext(const Report& report, const ListLimits& limits, Document* document) {
  const Diagnosis& diagnosis = report.diagnosis;
  const Code context = ContextLines(diagnosis, limits);
  const std::vector<std::string> decisive = FirstScreenLines(diagnosis);
  if (context.lines != decisive) {
    const bool traceback = AnyLineHas(diagnosis.context, "Traceback (most recent call last)");
    AddSection(traceback ? "Traceback" : "From the log", {context}, document);
  }
  Code rest;
  for (const Evidence& evidence : diagnosis.evidence) {
    const std::string text = Shorten(Trim(evidence.text), limits.line_bytes);
    if (AnyLineHas(decisive, text) || AnyLineHas(context.lines, text)) continue;
    if (limits.line_bytes > kFirstScreenBytes && rest.lines.size() < limits.items) {
      rest.lines.push_back(text);
    }
  }
  AddSection("More evidence", {rest}, document);
}

}  // namespace gpualert
