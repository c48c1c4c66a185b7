// gpualert logs: a job's logs as text that is safe on a terminal.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/command.h"
#include "cli/commands.h"
#include "cli/job_lookup.h"
#include "cli/rank_filter.h"
#include "cli/terminal.h"
#include "core/base/clock.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/logs/job_files.h"
#include "core/logs/log_file.h"

namespace gpualert {
namespace {

struct LogChoice {
  std::optional<int> rank;
  std::optional<int> task;
  std::optional<int> tail;
};

struct ChosenLogs {
  std::vector<LogSource> logs;
  std::optional<RankFilter> filter;
};

// Printable(), except that a progress bar keeps its carriage returns.
std::string PrintableOutput(std::string_view bytes) {
  std::vector<std::string> pieces;
  for (const std::string_view piece : Split(bytes, '\r')) pieces.push_back(Printable(piece));
  return Join(pieces, "\r");
}

// Reads one log piece by piece, from its start or from its last lines.
class LogPieces {
 public:
  LogPieces(const LogSource& log, const ChosenLogs& chosen, std::optional<int> tail)
      : filter_(chosen.filter) {
    const Result<LogFile> file = tail ? LogFile::Open(log) : Error();
    for (uint64_t size = 64 << 10; file; size *= 4) {
      constexpr uint64_t kLongestTail = 256 << 20;
      first_ = Shown(file->Tail(size));
      skipped_ = file->size();
      if (KeepLastLines(*tail) || size >= std::min(file->size(), kLongestTail)) break;
    }
  }

  // The next that has something printable in it, unlike the NULs of a hole; "" at the end.
  std::string Next(LogSource log, bool to_the_end) {
    if (!first_.empty()) return std::exchange(first_, "");
    log.start += skipped_;
    for (LogFollower::News news;
         (news = follower_.Next(log, to_the_end)).was_cut || !news.lines.empty();) {
      std::string piece = Shown(news.lines);
      if (news.was_cut) piece = fmt::format("\n{}the log was cut here\n{}", kOwnLinePrefix, piece);
      if (!piece.empty()) return piece;
    }
    return "";
  }

 private:
  std::string Shown(const std::string& lines) const {
    return filter_ ? filter_->Apply(PrintableOutput(lines)) : PrintableOutput(lines);
  }

  // Returns whether there were that many.
  bool KeepLastLines(int count) {
    for (size_t end = first_.size(); end > 0; --end) {
      if ((end == first_.size() || first_[end - 1] == '\n') && count-- == 0)
        return first_.erase(0, end), true;
    }
    return false;
  }

  std::optional<RankFilter> filter_;
  std::string first_;
  uint64_t skipped_ = 0;
  LogFollower follower_;
};

Result<ChosenLogs> ChooseLogs(const AttemptEntry& attempt, const LogChoice& choice, bool warn) {
  Result<JobRecord> record = LoadAttempt(attempt);
  if (!record) return record.error();
  ChosenLogs chosen{record->logs};
  const JobFiles files = FindJobFiles(*record, Search::kClaimsOnly);
  for (size_t i = 0; warn && i < files.notes.size(); ++i) Fail({"warning: " + files.notes[i]});
  std::ranges::move(files.Sources(FileUse::kLog), std::back_inserter(chosen.logs));
  if (choice.task)
    std::erase_if(chosen.logs, [&](const LogSource& log) { return log.rank != choice.task; });
  if (choice.rank) chosen.filter.emplace(*choice.rank, *record, &chosen.logs);
  if (warn && chosen.filter && chosen.filter->is_shared() && !chosen.logs.empty()) {
    Fail({fmt::format("rank {} shares this log; a line without a rank's label may be another's",
                      *choice.rank)});
  }
  return chosen;
}

void PrintLogsAsJson(const ChosenLogs& chosen, std::optional<int> tail) {
  fmt::print("[");
  for (const LogSource& log : chosen.logs) {
    LogPieces pieces(log, chosen, tail);
    std::string text;
    for (std::string piece; !(piece = pieces.Next(log, true)).empty();) text += piece;
    const Json entry = {{"name", log.name}, {"step", log.step},   {"rank", log.rank},
                        {"node", log.node}, {"paths", log.paths}, {"text", text}};
    fmt::print("{}{}", &log == chosen.logs.data() ? "" : ",\n", DumpJson(entry));
  }
  fmt::print("]\n");
}

// Prints what is new in each log; where there are several, under the log's name, as tail does.
class LogPrinter {
 public:
  explicit LogPrinter(std::optional<int> tail) : tail_(tail) {}

  void PrintNew(const ChosenLogs& chosen, bool to_the_end) {
    for (const LogSource& log : chosen.logs) {
      LogPieces& pieces = pieces_.try_emplace(log.paths[0], log, chosen, tail_).first->second;
      for (std::string piece; !(piece = pieces.Next(log, to_the_end)).empty();) {
        if (chosen.logs.size() > 1 && log.name != current_) {
          fmt::print("{}{}\n", current_.empty() ? "" : "\n",
                     Styled(Style::kBold, "==> " + PrintableLine(log.name) + " <=="));
        }
        current_ = log.name;
        fmt::print("{}", piece);
      }
    }
    tail_.reset();  // A log that begins later is shown whole.
    fflush(stdout);
  }

 private:
  std::optional<int> tail_;
  std::map<std::string, LogPieces> pieces_;
  std::string current_;
};

}  // namespace

int LogsMain(const Arguments& arguments) {
  std::string config_path;
  std::string id;
  LogChoice choice;
  bool follow = false;
  bool json = false;
  const CommandLine line{
      "logs",
      "Print a job's logs, without its colours and escape sequences.",
      "  gpualert logs -f --tail 20\n  gpualert logs 4812 --rank 5",
      {ConfigOption(&config_path),
       {"--rank", "N", "Only this rank's: torchrun's global rank, or else Slurm's task",
        &choice.rank},
       {"--task", "N", "Only this Slurm task's, with all its ranks", &choice.task},
       {"-n,--tail", "N", "Only the last lines of each log", &choice.tail},
       {"-f,--follow", "", "Keep printing until the job is reported", &follow},
       {"--json", "", "As one JSON array", &json},
       {"JOB", "", "Its id or its name; by default your latest", &id}}};
  if (const auto status = ParseCommandLine(line, arguments)) return *status;
  if (json && follow) return FailUsage({"choose one of --json and --follow"});
  if (choice.tail < 0 && choice.tail) return FailUsage({"--tail must not be negative"});

  const Result<AttemptEntry> attempt = FindJob(OpenSite(config_path).Places(CurrentAccount()), id);
  if (!attempt) return Fail(attempt.error());
  for (LogPrinter printer(choice.tail);; SleepFor(0.5)) {
    const bool last = !follow || !FindReportDirectory(attempt->directories).empty();
    const Result<ChosenLogs> chosen = ChooseLogs(*attempt, choice, last);
    // A directory that stood for an array, or for an attempt that was requeued, goes at the end.
    if (!chosen) return follow && chosen.error().system_error == ENOENT ? 0 : Fail(chosen.error());
    if (last && chosen->logs.empty()) {
      const std::string part =
          choice.rank   ? fmt::format(" of rank {}; leave out --rank for all", *choice.rank)
          : choice.task ? fmt::format(" of task {}; leave out --task for all", *choice.task)
                        : "";
      return Fail({fmt::format("job {} has no log{}", attempt->job.DisplayId(), part)});
    }
    json ? PrintLogsAsJson(*chosen, choice.tail) : printer.PrintNew(*chosen, last);
    if (last) return 0;
  }
}

}  // namespace gpualert
