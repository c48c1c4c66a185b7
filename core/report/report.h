// One model for every report; text, HTML, JSON and chat messages are renderings of it.
//
// A report is built as the job's user, so the service account treats all of it as untrusted.
// What is unknown is missing or empty, never zero.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/json_fwd.h"
#include "core/base/result.h"
#include "core/config/config.h"
#include "core/diagnosis/diagnosis.h"
#include "core/hang/hang.h"
#include "core/inventory/invocation.h"
#include "core/job/job_info.h"
#include "core/job/step_record.h"
#include "core/training/progress.h"

namespace gpualert {

// A step over all its nodes, with its ranks folded by how they ended.
struct StepSummary {
  std::string step;
  std::string command;
  std::string node_list;
  int tasks = 0;
  std::optional<double> elapsed;
  std::string outcome;  // "rank 5: exit 1; ranks 0-4,6-63: SIGTERM"
};

struct Usage {
  std::optional<uint64_t> peak_memory;  // on the fullest node
  bool peak_includes_cache = false;
  std::optional<double> cpu_seconds;  // of all nodes
};

enum class FileKind { kArtifact, kLog, kCheckpoint };

// A log or artifact, accounted for whether or not it is attached.
struct FileEntry {
  FileKind kind = FileKind::kArtifact;
  std::string path;
  std::optional<uint64_t> size;
  std::optional<double> modified;
  std::string attachment;  // the name of the Part that holds it; empty if none does
  std::string reason;      // why it is not attached, or not whole: "too large for the mail"
  std::string part_of;     // the directory that is one checkpoint
};

inline constexpr const char* kTooLargeReason = "too large for the mail";

// What the job ran with, in brief. `gpualert diff` has the rest.
struct RanWith {
  std::vector<Parameter> parameters;  // of all its commands
  std::string python;                 // "3.11.7 in /home/ann/env"
  std::string commit;
  int modified_files = 0;
  std::string container;
  std::string driver;
};

struct EarlierJob {
  std::string id;
  double time = 0;  // of its end
  std::optional<double> elapsed;
};

// What earlier runs of the same work say about this one.
struct Recollection {
  std::string fingerprint;  // the same for the same error; empty if too little is known of it
  int repeats = 0;          // earlier jobs with it
  std::vector<std::string> repeat_ids;  // the latest of those, oldest first
  int alike_attempts = 0;               // earlier attempts of this very job with it
  std::vector<std::string> nodes;       // on which it has happened, if that is more than one
  std::optional<EarlierJob> last_success;
  std::optional<double> slowdown;    // against that, if this run was much slower
  std::vector<std::string> changes;  // since then, the likeliest cause first
  int change_count = 0;              // of which `changes` may have only the first
  bool is_unchanged = false;         // code, arguments and packages are known to be the same
};

// A job that will not start, since it depends on this one's success.
struct WaitingJob {
  std::string id;
  std::string name;
  bool is_direct = true;  // or else it waits for another that waits
};

// report.json's `format`. Keys may be added without a change to it.
inline constexpr int kReportFormat = 1;

struct Report {
  std::string event = "end";   // "end", or a live event's name
  std::optional<double> time;  // when it was made; a live event's "after 2h13m" counts up to it
  JobInfo job;
  Diagnosis diagnosis;       // for a live event: what was seen, with class none unless one is known
  std::optional<Hang> hang;  // where its ranks were, if it fell silent
  std::vector<StepSummary> steps;
  Progress progress;
  Usage usage;
  std::vector<GpuRecord> gpus;
  std::vector<PortRecord> ports;
  std::vector<AlertRecord> alerts;
  std::vector<FileEntry> files;
  std::optional<FileEntry> checkpoint;  // the newest; a directory, if it is made of several files
  RanWith ran_with;
  Recollection history;
  std::vector<WaitingJob> waiting_jobs;
  std::string job_directory;
  std::vector<std::string> notes;  // what is missing or was cut short, and why
  int redactions = 0;
};

// An attachment, ready to send.
struct Part {
  std::string name;
  std::string media_type;
  ContentLevel level = ContentLevel::kArtifacts;  // kLogs or kArtifacts
  std::string bytes;
};

// Whom the job's owner wants told, and of what. The site's policy has the last word.
struct Wishes {
  bool flagged = false;         // false for a job covered only by `enable: all`
  std::vector<std::string> to;  // the option, else the user's file
  std::optional<EventSet> on;   // likewise
  ContentLevel content = ContentLevel::kArtifacts;
  double min_runtime = 0;
  std::vector<Webhook> webhooks;
};

// All that the user's side hands to the side that sends.
struct Submission {
  Report report;  // redacted
  std::vector<Part> parts;
  Wishes wishes;
  std::string receipt;  // 32 random hexadecimal digits, under which its status can be looked up
};

// kFail, kSuccess or kCancel by the diagnosis, or else the live event.
Event EventOf(const Report& report);

// Whether the job put itself back in the queue. Its event is kFail, as for any requeue, but it is
// not counted or mailed as a failure.
bool IsPlannedRequeue(const Report& report);

// With no state, no exit code and no error in its logs, a job may as well have succeeded.
bool IsOutcomeUnknown(const Report& report);

// A few words on what happened that hold nothing from the job: "CUDA out of memory".
std::string_view EventTitle(const Report& report);

// The text of report.json, and back. Reading refuses a later format, and makes all text printable.
std::string ReportToJson(const Report& report);
Result<Report> ReportFromJson(std::string_view text);

GPUALERT_DECLARE_JSON(StepSummary);
GPUALERT_DECLARE_JSON(Usage);
GPUALERT_DECLARE_JSON(FileKind);
GPUALERT_DECLARE_JSON(FileEntry);
GPUALERT_DECLARE_JSON(RanWith);
GPUALERT_DECLARE_JSON(EarlierJob);
GPUALERT_DECLARE_JSON(Recollection);
GPUALERT_DECLARE_JSON(WaitingJob);
GPUALERT_DECLARE_JSON(Report);

}  // namespace gpualert
