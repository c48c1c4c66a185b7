// What earlier runs of the same work say, and which later jobs wait for this one.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <ctime>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/render/sections.h"

namespace gpualert {
namespace {

std::string NthTime(int64_t number) {
  constexpr std::array<const char*, 8> kOrdinals = {"Second", "Third",   "Fourth", "Fifth",
                                                    "Sixth",  "Seventh", "Eighth", "Ninth"};
  if (number >= 2 && number < 10) return std::string(kOrdinals.at(number - 2)) + " time";
  return Count(number, "time") + " now";
}

// By the calendar here.
std::string HowLongAgo(double then, double now) {
  const auto day = [](double time) {
    const auto seconds = static_cast<time_t>(std::clamp(time, 0.0, 1e11));
    tm local{};
    localtime_r(&seconds, &local);
    return (seconds + local.tm_gmtoff) / 86400;
  };
  const int64_t days = day(now) - day(then);
  return days <= 0 ? "earlier today" : days == 1 ? "yesterday" : fmt::format("{} days ago", days);
}

std::string RepeatText(const Recollection& past) {
  if (past.repeats <= 0) return "";
  const bool has_more = past.repeats > std::ssize(past.repeat_ids);
  return fmt::format("{} with this error (also {}{}).", NthTime(int64_t{past.repeats} + 1),
                     Shorten(Join(past.repeat_ids, ", "), 100),
                     has_more ? " and earlier ones" : "");
}

std::string AttemptsText(const Report& report) {
  const int count = report.history.alike_attempts;
  if (count <= 0) return "";
  return fmt::format(
      "{} of this job ended the same way{}.", Count(count, "earlier attempt"),
      report.job.state == JobState::kRequeued ? ", and it has been requeued again" : "");
}

std::string SuccessText(const Report& report) {
  const Recollection& past = report.history;
  if (!past.last_success) return "";
  const EarlierJob& last = *past.last_success;
  const std::string when = HowLongAgo(last.time, report.time.value_or(last.time));
  if (!past.slowdown) return fmt::format("Last worked as {}, {}.", Shorten(last.id, 40), when);
  return fmt::format("{:.1f} times as slow as its last run ({}, {}, in {}).", *past.slowdown,
                     Shorten(last.id, 40), when, FormatDuration(last.elapsed.value_or(0)));
}

std::string ChangesText(const Report& report) {
  constexpr size_t kShown = 4;
  const Recollection& past = report.history;
  if (past.is_unchanged) return "Its code, arguments and packages have not changed since.";
  if (past.changes.empty()) return "";
  std::vector<std::string> shown(
      past.changes.begin(),
      past.changes.begin() + std::min<ptrdiff_t>(std::ssize(past.changes), kShown));
  for (std::string& change : shown) change = Shorten(change, 200);
  if (const int64_t more = past.change_count - std::ssize(shown); more > 0) {
    shown.push_back(fmt::format("and {} more, which `gpualert diff {}` shows", more,
                                Shorten(report.job.DisplayId(), 60)));
  }
  return "Since then: " + Join(shown, "; ");
}

}  // namespace

std::string HistoryText(const Report& report) {
  const std::vector<std::string>& nodes = report.history.nodes;
  std::vector<std::string> sentences = {
      RepeatText(report.history), AttemptsText(report),
      nodes.empty() ? ""
                    : fmt::format("It has happened on {}, so no one node is the cause.",
                                  Shorten(Join(nodes, " and "), 200)),
      SuccessText(report), ChangesText(report)};
  std::erase(sentences, "");
  return Join(sentences, " ");
}

std::string WaitingJobsText(const std::vector<WaitingJob>& jobs) {
  constexpr size_t kMostNamed = 5;
  std::vector<std::string> named;
  std::vector<std::string> ids;
  std::vector<std::string> direct;
  for (const WaitingJob& job : jobs) {
    if (!ParseInteger(job.id)) continue;  // It is about to stand in a command.
    if (named.size() < kMostNamed)
      named.push_back(fmt::format("{} ({})", job.id, Shorten(ReplaceAll(job.name, "`", "'"), 30)));
    ids.push_back(job.id);
    if (job.is_direct) direct.push_back(job.id);
  }
  if (ids.empty()) return "";
  if (ids.size() > named.size())
    named.push_back(fmt::format("and {} more", ids.size() - named.size()));
  const bool is_one = ids.size() == 1;
  return fmt::format(
      "{0} {1} will not start, since {2} on this one's success. Cancel {3} with `scancel {4}`, or "
      "release {3} with "
      "`scontrol update JobId={5} Dependency=`.",
      is_one ? "Job" : "Jobs", Join(named, ", "), is_one ? "it depends" : "they depend",
      is_one ? "it" : "them", Join(ids, " "), Join(direct, ","));
}

}  // namespace gpualert
