// The directory of one attempt: private to its user, and touched only as that user.
//
//   job.json                 the format version and JobInfo as known at launch
//   steps/STEP.NODE.json     StepRecord
//   logs/STEP.RANK.log       plain text; a line that starts with "[gpualert] " is not the job's
//   gpus/NODE.json           the node's GpuRecords
//   ports/NODE.json          its PortRecords, if it has any
//   stacks/                  where the ranks of a silent job are; see core/hang/store.h
//   alerts/NAME.json         AlertRecord
//   files/NAME.json          where the job's own logs and metrics are; see core/logs/own_file.h
//   inventory.json           what the job ran with; see core/inventory/inventory.h
//   live/                    how the watchers of a running job share their work
//   report.{json,txt,html}   the final report
//   reporter                 a link whose target names the node that reports
//   delivery.json            where to find what became of its mail
//
// Where the user's log directory cannot be written, the same tree is made in a node-local spare
// place, and an attempt can then be spread over both.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"
#include "core/job/job_info.h"
#include "core/job/places.h"
#include "core/job/step_record.h"

namespace gpualert {

inline constexpr int kJobDirectoryFormat = 1;

// Starts each line that gpualert itself writes into a log: the header and the marks of gaps.
inline constexpr std::string_view kOwnLinePrefix = "[gpualert] ";

// One log to read.
struct LogSource {
  std::string name;                // "0.3.log"
  std::vector<std::string> paths;  // read in order; two if it went on in the spare place
  std::string step;
  std::string node;
  std::optional<int> rank;

  // For a file that the job itself named, which is read in place; see core/logs/own_file.h.
  bool is_own_file = false;
  std::optional<int> program_rank;  // of a worker under a launcher such as torchrun
  uint64_t start = 0;               // what lies outside these offsets is not this job's
  std::optional<uint64_t> end;
};

// A batch job's own output files: none, one or two.
std::vector<LogSource> OutputFileLogs(const JobInfo& job);

// All that is on disk about an attempt.
struct JobRecord {
  std::vector<std::string> directories;  // those that exist, the usual one first
  JobInfo job;
  std::vector<StepRecord> steps;  // by start time
  std::vector<LogSource> logs;    // by step, then rank
  std::vector<GpuRecord> gpus;
  std::vector<PortRecord> ports;
  std::vector<AlertRecord> alerts;
  std::vector<std::string> problems;  // files that could not be read
  // For a report that is made some time after the end: a file that changed later is not the job's.
  std::optional<double> written_until;
};

// Those of `directories` that exist and belong to the caller. An attempt's name can be guessed, and
// a site's log directory may be one that all users can write.
std::vector<std::string> OwnDirectories(std::vector<std::string> directories);

// Makes the tree, or joins the one that another step or node has made.
Status CreateJobDirectory(const std::string& directory, const JobInfo& job);

std::string StepRecordPath(const std::string& directory, const std::string& step,
                           const std::string& node);
std::string GpuRecordsPath(const std::string& directory, const std::string& node);

Status SaveStepRecord(const std::string& directory, const StepRecord& step);
Status SaveGpuRecords(const std::string& directory, const std::string& node,
                      const std::vector<GpuRecord>& gpus);
Status SavePortRecords(const std::string& directory, const std::string& node,
                       const std::vector<PortRecord>& ports);

// Records an alert under `name` ("stall.2"). Of several nodes one wins; the rest get EEXIST.
Status ClaimAlert(const std::string& directory, const std::string& name, const AlertRecord& alert);

// The job as known at launch, from the first of `directories` that can say.
Result<JobInfo> LoadJobFile(const std::vector<std::string>& directories);

// One node's part, for readers whose cost must not grow with the size of the job.
Result<StepRecord> LoadStepRecord(const std::string& directory, const std::string& step,
                                  const std::string& node);
std::vector<GpuRecord> LoadGpuRecords(const std::string& directory, const std::string& node);
std::vector<PortRecord> LoadPortRecords(const std::string& directory, const std::string& node);
Result<AlertRecord> LoadAlert(const std::string& directory, const std::string& name);

// A record says where a report goes and what it carries, so another's is fit only to be shown.
enum class RecordOwner { kCaller, kAnyone };

// Reads an attempt from its places. Fails if none has it, or if a later release wrote it.
Result<JobRecord> LoadJobRecord(const std::vector<std::string>& directories,
                                RecordOwner owner = RecordOwner::kCaller);

struct AttemptEntry {
  std::vector<std::string> directories;
  JobInfo job;         // as known at launch; if it is damaged, what its name says
  std::string damage;  // why it cannot be read
};

// The names of an account's job directories, the latest to be submitted first. It opens none.
std::vector<std::string> ListAttemptNames(const LogPlaces& places);

// Nothing for a name that is no attempt's, or one that a logger has only begun.
std::optional<AttemptEntry> LoadAttemptEntry(const LogPlaces& places, const std::string& name);

// Every attempt of an account, oldest first.
std::vector<AttemptEntry> ListAttempts(const LogPlaces& places);

// The newest attempt with this id ("4812" or "4800_12"), or the newest of all if `id` is empty.
Result<AttemptEntry> FindAttempt(const LogPlaces& places, std::string_view id);

}  // namespace gpualert
