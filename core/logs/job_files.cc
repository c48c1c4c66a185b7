#include "core/logs/job_files.h"

#include <fmt/core.h>
#include <fnmatch.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/logs/neighbours.h"
#include "core/logs/new_files.h"

namespace gpualert {
namespace {

constexpr size_t kMaxOwnFiles = 4096;
constexpr int kMaxFoundFiles = 8;  // of each use, the latest
constexpr size_t kMaxFileNotes = 5;

std::string ShortPath(const std::string& path, const std::string& work_dir) {
  return LiesIn(path, work_dir) && path != work_dir ? path.substr(work_dir.size() + 1) : path;
}

bool HoldsNumber(const std::string& text, const std::string& number) {
  return RE2::PartialMatch(text,
                           RE2("(^|\\D)0*" + RE2::QuoteMeta(number) + "(\\D|$)", RE2::Latin1));
}

std::string WithoutDigits(std::string text) {
  std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
  return text;
}

bool Covers(const OwnFile& claim, const std::string& path) {
  if (claim.use == FileUse::kFolder) return LiesIn(path, claim.path);
  return claim.is_pattern ? fnmatch(claim.path.c_str(), path.c_str(), FNM_PATHNAME) == 0
                          : claim.path == path;
}

// How exactly a job's claims name a file: 0 if they don't, then by a folder (the deeper the
// better), by a pattern, and by its path.
constexpr size_t kByPattern = 1 << 20;
constexpr size_t kByPath = kByPattern + 1;

size_t ClaimStrength(const std::vector<FileClaims>& all, const std::string& path) {
  size_t strongest = 0;
  for (const FileClaims& claims : all) {
    if (LiesIn(path, claims.work_dir)) strongest = std::max(strongest, claims.work_dir.size());
    for (const OwnFile& claim : claims.files) {
      if (claim.use == FileUse::kGuess || !Covers(claim, path)) continue;
      const size_t strength = claim.use == FileUse::kFolder ? claim.path.size()
                              : claim.is_pattern            ? kByPattern
                                                            : kByPath;
      strongest = std::max(strongest, strength);
    }
  }
  return strongest;
}

class FileFinder {
 public:
  FileFinder(const JobRecord& record, double start) : record_(record), start_(start) {
    result_.work_dir = ResultDirectory(record);
    for (const std::string& directory : record.directories) {
      std::ranges::move(LoadAllFileClaims(directory), std::back_inserter(claims_));
      // Root may be looking at a user's job, whose claims must not lead it to another's files.
      if (const auto status = StatusSince(directory, 0)) owner_ = status->owner;
    }
    // What the logger has copied is a log already.
    std::vector<std::string> copied = {record.job.stdout_path, record.job.stderr_path};
    for (const StepRecord& step : record.steps) {
      copied.insert(copied.end(), step.followed_files.begin(), step.followed_files.end());
      // What a person tries out in a shell is not the job's outcome.
      if (!step.interactive && step.step != "interactive") working_steps_.insert(step.step);
    }
    for (const std::string& path : copied) {
      if (const auto status = StatusSince(path, 0)) taken_.insert(status->identity);
    }
  }

  JobFiles Find(Search search) {
    const auto settled = std::ranges::find_if(claims_, [](auto& one) { return !!one.ended; });
    if (settled != claims_.end()) {
      result_.notes = settled->notes;
      for (const OwnFile& file : settled->files) AddSettled(file);
      return std::move(result_);
    }
    AddClaimed();
    const bool only_shells = working_steps_.empty() && !record_.steps.empty();
    if (search != Search::kClaimsOnly && !result_.work_dir.empty() && !only_shells) AddNew(search);
    return std::move(result_);
  }

 private:
  void Note(std::string note) {
    std::vector<std::string>& notes = result_.notes;
    if (notes.size() < kMaxFileNotes && std::ranges::count(notes, note) == 0) {
      notes.push_back(std::move(note));
    }
  }

  std::string Name(const std::string& path) const { return ShortPath(path, result_.work_dir); }

  void AddSettled(const OwnFile& file) {
    if (!file.end) return;
    const std::optional<FileStatus> status = StatusSince(file.path, 0);
    const Result<UniqueFd> fd = OpenRegularFile(file.path);
    if (fd && status && status->owner == owner_ && file.end->HoldsIn(fd->get())) {
      result_.files.push_back(file);
    } else if (file.use == FileUse::kLog) {
      Note(fmt::format("{} has been removed or rewritten since the job ended.", file.path));
    }
  }

  // The script knows best where an appended file stood, and a monitor who writes to it.
  void AddClaimed() {
    std::map<std::string, OwnFile> files;
    std::vector<OwnFile> patterns;
    for (const FileClaims& claims : claims_) {
      for (const std::string& note : claims.notes) Note(note);
      for (const OwnFile& claim : claims.files) {
        if (!working_steps_.contains(claim.step)) continue;
        if (claim.is_pattern) patterns.push_back(claim);
        if (claim.is_pattern || claim.use == FileUse::kFolder) continue;
        OwnFile& file = files.emplace(claim.path, claim).first->second;
        if (claim.start.offset < file.start.offset) file.start = claim.start;
        if (claim.use == FileUse::kLog) file.use = claim.use;
        if (claim.step == file.step && claim.node != file.node) file.task = file.rank = {};
      }
    }
    for (const OwnFile& pattern : patterns) AddMatches(pattern, &files);
    for (auto& [path, file] : files) AddClaim(std::move(file));
  }

  // The script wrote some file of this pattern. Where several are new, they need not all be its
  // own.
  void AddMatches(OwnFile pattern, std::map<std::string, OwnFile>* files) const {
    std::vector<std::string> paths = MatchingFiles(pattern.path);
    std::erase_if(paths, [&](const std::string& path) {
      const std::optional<FileStatus> status = StatusSince(path, start_);
      return !status || !status->created || IsAnotherJobsOutput(path);
    });
    for (const std::string& path : paths) {
      pattern.path = path;
      if (paths.size() == 1 || HoldsJobId(path)) files->emplace(path, pattern);
    }
  }

  void AddClaim(OwnFile file) {
    const std::optional<FileStatus> status = StatusSince(file.path, start_);
    if (!status && file.use == FileUse::kLog && IsOnAnotherNode(file)) {
      Note(fmt::format("{}, a log of the job's on {}, is gone or cannot be read from here.",
                       file.path, file.node));
    }
    if (!status || !status->written || status->size == 0 || status->owner != owner_ ||
        !taken_.insert(status->identity).second) {
      return;
    }
    if (IsLater(*status))
      return Note(Name(file.path) + " was not read, since it has changed after the job's end.");
    const Result<UniqueFd> fd = OpenRegularFile(file.path);
    if (!fd) return Note(fd.error().message);
    if (status->created || !file.start.HoldsIn(fd->get())) file.start = {};
    if (file.start.offset >= status->size) return;
    if (file.use != FileUse::kOutput && !IsOnlyOurs(file.path, *status)) return;
    if (file.rank < 0) file.rank.reset();
    file.is_pattern = false;
    if (result_.files.size() < kMaxOwnFiles) return result_.files.push_back(std::move(file));
    Note(fmt::format("Only {} of the job's own files were read.", kMaxOwnFiles));
  }

  bool IsLater(const FileStatus& status) const {
    return status.modified > record_.written_until.value_or(HUGE_VAL);
  }

  // A file that is missing on the job's first node was deleted by the job, or never written.
  bool IsOnAnotherNode(const OwnFile& file) const {
    return !record_.steps.empty() && !file.node.empty() && file.node != record_.steps[0].node;
  }

  // As "train-4813.out" is, beside this job's "train-4812.out".
  bool IsAnotherJobsOutput(const std::string& path) const {
    const std::string shape = WithoutDigits(BaseName(path));
    return shape == "slurm-.out" || shape == "slurm-_.out" ||
           shape == WithoutDigits(BaseName(record_.job.stdout_path)) ||
           shape == WithoutDigits(BaseName(record_.job.stderr_path));
  }

  bool HoldsJobId(const std::string& path) const {
    const JobInfo& job = record_.job;
    // An array's own id is also that of one of its tasks, and stands in the names of all.
    return HoldsNumber(Name(path),
                       job.key.job_id == job.array_id ? job.DisplayId() : job.key.job_id) ||
           HoldsNumber(Name(path), job.DisplayId());
  }

  // The job beside this one that has as good a claim to the file, if any has.
  const Neighbour* Rival(const std::string& path, const FileStatus& status) {
    if (!neighbours_) {
      neighbours_ = record_.directories.empty() ? std::vector<Neighbour>()
                                                : FindNeighbours(record_.directories[0], start_);
    }
    const size_t own = std::max(ClaimStrength(claims_, path), size_t{1});
    const auto rival = std::ranges::find_if(*neighbours_, [&](const Neighbour& other) {
      return other.started < status.modified && ClaimStrength(other.claims, path) >= own;
    });
    return rival == neighbours_->end() ? nullptr : &*rival;
  }

  bool IsOnlyOurs(const std::string& path, const FileStatus& status) {
    const Neighbour* rival = HoldsJobId(path) ? nullptr : Rival(path, status);
    if (rival == nullptr) return true;
    result_.doubtful_write = std::max(result_.doubtful_write, status.modified);
    Note(
        fmt::format("{} was not read, since job {} ran at the same time and may have written it. "
                    "Put $SLURM_JOB_ID in the names of a job's files to tell them apart.",
                    Name(path), rival->id));
    return false;
  }

  // Nothing if the file's name has no pid, or no monitor has seen the job's processes.
  std::optional<bool> WasWrittenByOurProcess(const std::string& path) const {
    static const RE2 named(R"(\.tfevents\.\d+\.([^/]+\.\d+)\.\d+(?:\.[^/.]*)?$)", RE2::Latin1);
    std::string writer;
    if (!RE2::PartialMatch(path, named, &writer)) return std::nullopt;
    std::optional<bool> ours;
    for (const FileClaims& claims : claims_) {
      if (std::ranges::count(claims.writers, writer) > 0) return true;
      if (!claims.writers.empty()) ours = false;
    }
    return ours;
  }

  // An array's other tasks may be out of sight, so its task needs a reason of its own.
  bool MayTakeNewFile(const NewFile& file) {
    const JobInfo& job = record_.job;
    if (const std::optional<bool> ours = WasWrittenByOurProcess(file.path)) return *ours;
    if (HoldsJobId(file.path) || std::ranges::any_of(result_.files, [&](const OwnFile& events) {
          return events.use == FileUse::kEvents && file.use == FileUse::kMetrics &&
                 DirName(events.path) == DirName(file.path) &&
                 DirName(file.path) != result_.work_dir;
        })) {
      return true;
    }
    const bool in_array = !job.array_id.empty() && job.array_size != 1;
    const bool in_named_folder = std::ranges::any_of(claims_, [&](const FileClaims& claims) {
      return std::ranges::any_of(claims.files, [&](const OwnFile& folder) {
        return folder.use == FileUse::kFolder && Covers(folder, file.path) &&
               !LiesIn(result_.work_dir, folder.path);
      });
    });
    if (file.use == FileUse::kLog) return !in_array && Rival(file.path, file.status) == nullptr;
    if (!in_array || in_named_folder) return IsOnlyOurs(file.path, file.status);
    result_.doubtful_write = std::max(result_.doubtful_write, file.status.modified);
    Note(
        "New metrics files were not read, since any task of the array may have written them. Put "
        "$SLURM_JOB_ID in their paths to tell them apart.");
    return false;
  }

  void AddNew(Search search) {
    std::vector<std::string> folders = {result_.work_dir};
    for (const FileClaims& claims : claims_) {
      for (const OwnFile& claim : claims.files) {
        if (claim.use == FileUse::kFolder) folders.push_back(claim.path);
      }
    }
    std::vector<NewFile> found = FindNewFiles(folders, start_, search == Search::kEverything);
    // A metrics file may be known by the event file beside it.
    std::stable_partition(found.begin(), found.end(),
                          [](auto& file) { return file.use == FileUse::kEvents; });
    const std::string log_dir = record_.directories.empty() ? "" : DirName(record_.directories[0]);
    std::map<FileUse, int> counts;
    for (const NewFile& file : found) {
      const bool is_log = file.use == FileUse::kLog;
      // An older log may end in an earlier job's traceback.
      if (is_log && (!file.status.created || IsAnotherJobsOutput(file.path))) continue;
      if (taken_.contains(file.status.identity) || LiesIn(file.path, log_dir) ||
          file.status.size == 0 || IsLater(file.status) || counts[file.use] == kMaxFoundFiles ||
          !MayTakeNewFile(file)) {
        continue;
      }
      ++counts[file.use];
      result_.files.push_back({file.path, is_log ? FileUse::kGuess : file.use});
    }
  }

  const JobRecord& record_;
  double start_;
  uid_t owner_ = geteuid();
  std::vector<FileClaims> claims_;
  std::set<std::string> working_steps_;
  std::optional<std::vector<Neighbour>> neighbours_;  // once they are needed
  std::set<std::pair<uint64_t, uint64_t>> taken_;
  JobFiles result_;
};

}  // namespace

std::vector<LogSource> JobFiles::Sources(FileUse use) const {
  std::vector<LogSource> sources;
  for (const OwnFile& file : files) {
    if (file.use != use) continue;
    sources.push_back({ShortPath(file.path, work_dir),
                       {file.path},
                       file.step,
                       file.node,
                       file.task,
                       true,
                       file.rank,
                       file.start.offset,
                       file.end ? std::optional(file.end->offset) : std::nullopt});
  }
  return sources;
}

std::optional<double> ExactStart(const JobRecord& record) {
  const std::optional<double> start = record.job.start_time;
  if (!start || record.steps.empty() || record.steps[0].start_time > *start + 5) return start;
  return record.steps[0].start_time;
}

std::string ResultDirectory(const JobRecord& record) {
  const auto last = std::find_if(record.steps.rbegin(), record.steps.rend(),
                                 [](const StepRecord& step) { return !step.command.empty(); });
  // While the job runs, only its steps know where they are.
  const bool ask_step = record.job.state == JobState::kRunning && !record.steps.empty();
  const std::string& own =
      record.job.work_dir.empty() && ask_step ? record.steps[0].work_dir : record.job.work_dir;
  std::string used = last == record.steps.rend() ? "" : last->work_dir;
  // One node's will do: a job's containers are alike.
  if (!record.directories.empty() && !record.steps.empty()) {
    const std::string& node = (last == record.steps.rend() ? record.steps[0] : *last).node;
    const Result<FileClaims> claims =
        LoadFileClaims(record.directories[0], "node." + node + ".json");
    if (claims && !claims->container_dir.empty()) used = claims->container_dir;
  }
  return used.empty() || own.empty() || LiesIn(used, own) ? own : used;
}

JobFiles FindJobFiles(const JobRecord& record, Search search) {
  const std::optional<double> start = ExactStart(record);
  return start ? FileFinder(record, *start).Find(search) : JobFiles();
}

void SettleJobFiles(const JobRecord& record, JobFiles* files) {
  for (OwnFile& file : files->files) {
    if (!file.end) file.end = MarkEnd(file.path);
  }
  if (record.directories.empty()) return;
  FileClaims settled{
      files->files, {}, files->notes, files->work_dir, ExactStart(record).value_or(0)};
  // The claims stay, without an end, for the jobs beside this one that are yet to be reported.
  const std::vector<FileClaims> earlier = LoadAllFileClaims(record.directories[0]);
  if (earlier.empty() ? settled.files.empty() : earlier[0].ended.has_value()) return;
  for (const FileClaims& claims : earlier) {
    settled.files.insert(settled.files.end(), claims.files.begin(), claims.files.end());
  }
  settled.ended = 0;
  // Slurm's times are whole seconds, and the next job may start within the same one.
  const double last_seen =
      record.written_until ? record.job.end_time.value_or(0) - 0.5 : WallTime();
  for (const StepRecord& step : record.steps) {
    settled.ended = std::max(*settled.ended, step.end_time.value_or(last_seen));
  }
  static_cast<void>(SaveFileClaims(record.directories[0], "final.json", settled));
}

}  // namespace gpualert
