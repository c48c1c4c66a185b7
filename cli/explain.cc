// gpualert explain: why did this job fail?
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <memory>

#include "cli/catch_up.h"
#include "cli/command.h"
#include "cli/commands.h"
#include "cli/diagnosis_text.h"
#include "cli/find_job.h"
#include "cli/job_lookup.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/config/config.h"
#include "core/diagnosis/diagnoser.h"
#include "core/diagnosis/job_reader.h"
#include "core/hang/hung_job.h"
#include "core/training/metrics_file.h"

namespace gpualert {
namespace {

void WarnAbout(const std::vector<std::string>& problems) {
  for (const std::string& problem : problems) Fail({"warning: " + problem});
}

// A log that the user names may well be a pipe, as in `explain <(ssh host cat log)`.
Result<UniqueFd> OpenLog(const std::string& path) {
  UniqueFd file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return SystemError("cannot read " + path);
  if (S_ISDIR(status.st_mode)) {
    return Error{fmt::format("{0} is a directory; name the logs in it, as in {0}/*.out", path)};
  }
  return file;
}

// zlib would pass these through as they are, and they would look like a log with no error.
Status RefuseOtherArchives(const std::string& path, std::string_view start) {
  constexpr std::pair<std::string_view, std::string_view> kFormats[] = {
      {"\xfd"
       "7zXZ",
       "xzcat"},
      {"\x28\xb5\x2f\xfd", "zstdcat"},
      {"BZh91AY", "bzcat"},
      {"PK\x03\x04", "unzip -p"}};
  for (const auto& [magic, reader] : kFormats) {
    if (!start.starts_with(magic)) continue;
    return Error{fmt::format("{} is compressed, but not by gzip; use: {} FILE | gpualert explain -",
                             path, reader)};
  }
  return {};
}

// Plain or gzip.
Status FeedFile(const std::string& path, Diagnoser* diagnoser) {
  Result<UniqueFd> opened = OpenLog(path);
  if (!opened) return opened.error();
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzdopen(opened->Release(), "rb"), gzclose);
  std::string buffer(128 << 10, '\0');
  diagnoser->BeginLog({path});
  for (bool first = true;; first = false) {
    const int size = gzread(file.get(), buffer.data(), buffer.size());
    if (size <= 0) break;
    const std::string_view bytes(buffer.data(), size);
    if (Status plain = first ? RefuseOtherArchives(path, bytes) : Status(); !plain) return plain;
    diagnoser->Feed(bytes);
    if (bytes.size() < buffer.size()) break;  // With another read, zlib 1.3.2 forgets its error.
  }
  diagnoser->EndLog();
  int error = Z_OK;
  gzerror(file.get(), &error);
  if (error == Z_ERRNO) return SystemError("cannot read " + path);
  if (error == Z_BUF_ERROR) {
    WarnAbout({path + " is cut short; only its beginning was read"});
  } else if (error != Z_OK) {
    return Error{fmt::format("cannot read {}: its gzip data is damaged", path)};
  }
  return {};
}

Result<Diagnosis> ExplainFiles(const std::vector<std::string>& paths, const RuleSet& rules,
                               std::optional<int> exit_code, std::vector<Candidate>* candidates) {
  Diagnoser diagnoser(rules);
  for (const std::string& path : paths) {
    // A log may well be JSON, so such a file is read as both.
    const FileUse use =
        OpenRegularFile(path) ? UseByName(path).value_or(FileUse::kLog) : FileUse::kLog;
    if (use != FileUse::kEvents) {
      if (const Status fed = FeedFile(path, &diagnoser); !fed) return fed.error();
    }
    if (use != FileUse::kEvents && use != FileUse::kMetrics) continue;
    FileFacts facts = ReadTrainingFile({path, {path}});
    WarnAbout(facts.notes);
    diagnoser.Add(AsLogFacts(rules, {path}, std::move(facts)));
  }
  return diagnoser.Conclude({.exit_code = exit_code}, {}, {}, candidates);
}

Result<JobRecord> FindJobToExplain(const std::string& id, const LogPlaces& places) {
  const Result<AttemptEntry> attempt = FindAttempt(places, id);
  if (!attempt && attempt.error().system_error != ENOENT) return attempt.error();
  Result<JobRecord> record = attempt ? LoadAttempt(*attempt) : attempt.error();
  // The directory holds the job as it was launched; its final state is in its report.
  const Result<Report> report = attempt ? LoadReport(attempt->directories) : attempt.error();
  if (record && report) record->job = report->job;
  // One with neither only stands for a job that a reporting job has yet to read.
  if (attempt && (!record || report || !record->steps.empty())) return record;
  std::vector<std::string> notes;
  Result<JobRecord> foreign = id.starts_with("run-") ? attempt.error() : FindForeignJob(id, &notes);
  if (!foreign)
    return Error{fmt::format("there is no file {}, and {}", id, foreign.error().message)};
  for (const std::string& note : notes) Fail({note});
  return foreign;
}

Result<Diagnosis> ExplainJob(const std::string& id, const LogPlaces& places, const RuleSet& rules,
                             double stall_after, std::optional<int> exit_code,
                             std::vector<Candidate>* candidates) {
  Result<JobRecord> record = FindJobToExplain(id, places);
  if (!record) return record.error();
  WarnAbout(record->problems);
  if (exit_code) record->job.exit_code = exit_code;
  if (record->job.state == JobState::kFailed) CountLinkXids(&record->gpus);
  JobReading reading = ReadJob(rules, *record, FindJobFiles(*record, Search::kTraining));
  ExplainEndByHang(rules, *record, stall_after, &reading);
  WarnAbout(reading.notes);
  *candidates = std::move(reading.candidates);
  return std::move(reading.diagnosis);
}

bool IsJobId(std::string_view word) {
  if (word.starts_with("run-")) word.remove_prefix(4);
  return !word.empty() && word.find_first_not_of("0123456789_+") == std::string_view::npos;
}

}  // namespace

int ExplainMain(const Arguments& arguments) {
  bool json = false;
  bool why = false;
  std::optional<int> exit_code;
  std::string config;
  std::vector<std::string> inputs;
  const CommandLine command{
      "explain",
      "Say why a job failed. Works on any log, plain or gzip, and needs no set-up.",
      "  gpualert explain slurm-4812.out\n"
      "  gpualert explain --exit-code 137 job.out job.err\n"
      "  gpualert explain --json 4812\n",
      {{"--json", "", "Print one JSON object", &json},
       {"--why", "", "Also list the candidates, and why each won or lost", &why},
       {"--exit-code", "N", "How the job exited, as a shell says it (137 for SIGKILL)", &exit_code},
       ConfigOption(&config),
       {"INPUT", "FILE...|-|JOBID", "The logs of one job, standard input, or a job's id",
        &inputs}}};
  if (const std::optional<int> status = ParseCommandLine(command, arguments)) return *status;
  if (inputs.empty() && isatty(STDIN_FILENO) == 0) inputs = {"-"};
  if (inputs.empty() || exit_code.value_or(0) < -64 || exit_code.value_or(0) > 255) {
    return FailUsage({inputs.empty() ? "name a log, a job id, or - for standard input"
                                     : "--exit-code must be from 0 to 255"});
  }
  if (exit_code.value_or(0) < 0) exit_code = 128 - *exit_code;  // as Python reports a signal

  const SiteConfig site = LoadSiteConfig(config);
  if (!config.empty()) WarnAbout(site.problems);
  CatchUp(site, Overdue::kMail);
  const UserConfig user = LoadUserConfig(CurrentAccount(), site);
  const RuleSet rules(RuleDirectories(site, user));
  WarnAbout(rules.problems());
  const bool is_job = inputs.size() == 1 && IsJobId(inputs[0]) && !OpenRegularFile(inputs[0]);
  std::vector<Candidate> candidates;
  const Result<Diagnosis> diagnosis =
      is_job ? ExplainJob(inputs[0], site.Places(CurrentAccount()), rules, user.alerts.stall_after,
                          exit_code, &candidates)
             : ExplainFiles(inputs, rules, exit_code, &candidates);
  if (!diagnosis) return Fail(diagnosis.error());
  if (json) {
    Json object = *diagnosis;
    if (why) object["candidates"] = candidates;
    fmt::print("{}\n", DumpJson(object));
    return 0;
  }
  const bool name_logs = is_job || inputs.size() > 1;
  fmt::print("{}{}", DiagnosisText(*diagnosis, name_logs),
             why ? CandidatesText(candidates, name_logs) : "");
  return 0;
}

}  // namespace gpualert
