#include "core/attach/scan.h"

#include <dirent.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <deque>
#include <map>
#include <memory>
#include <set>

#include "core/attach/file_names.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/logs/new_files.h"

namespace gpualert {
namespace {

using FileId = std::pair<dev_t, ino_t>;

enum class Asked { kNo, kByPattern, kByName };

struct Directory {
  std::string path;
  int depth = 0;
  bool behind_link = false;
  Asked asked = Asked::kNo;  // the user named it, so all that is in it counts
  std::string checkpoint;    // the directory, at or above this one, that is one checkpoint
};

FileId IdOf(const struct stat& status) { return {status.st_dev, status.st_ino}; }

std::set<FileId> IdsOf(const std::vector<std::string>& paths) {
  std::set<FileId> ids;
  for (const std::string& path : paths) {
    struct stat status {};
    if (stat(path.c_str(), &status) == 0) ids.insert(IdOf(status));
  }
  return ids;
}

bool HasWildcard(std::string_view glob) {
  return glob.find_first_of("*?[") != std::string_view::npos;
}

std::string PathIn(const std::string& directory, std::string_view name) {
  return directory + (directory.ends_with('/') ? "" : "/") + std::string(name);
}

std::string TargetName(const std::string& path) {
  char target[PATH_MAX];
  return BaseName(realpath(path.c_str(), target) == nullptr ? path : target);
}

class Scanner {
 public:
  Scanner(const AttachRequest& request, const ScanLimits& limits)
      : request_(request), limits_(limits), seen_(IdsOf(request.ignored)) {
    for (const LogSource& log : request.logs) seen_.merge(IdsOf(log.paths));
  }

  ScanResult Run() {
    for (const std::string& path : request_.copies) Visit(path, {}, Asked::kByName);
    for (const std::string& glob : request_.globs) Expand(glob);
    Walk();
    if (!request_.work_dir.empty() && request_.start_time) {
      pending_.push_back({request_.work_dir});
      Walk();
    }
    AddNotes();
    std::sort(result_.files.begin(), result_.files.end(),
              [](const FoundFile& a, const FoundFile& b) { return a.entry.path < b.entry.path; });
    return std::move(result_);
  }

 private:
  bool WithinBounds() {
    if (!stopped_at_.empty()) return false;
    if (entries_ >= limits_.entries)
      stopped_at_ = fmt::format("{} directory entries", limits_.entries);
    if (result_.files.size() >= limits_.files) stopped_at_ = fmt::format("{} files", limits_.files);
    if (SteadyTime() > deadline_) stopped_at_ = fmt::format("{} seconds", limits_.seconds);
    return stopped_at_.empty();
  }

  // Sorted, so that a report does not depend on the file system's order. One huge directory must
  // not use up the whole scan.
  std::vector<std::string> NamesIn(const std::string& path) {
    std::vector<std::string> names;
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(path.c_str()), closedir);
    if (!stream && path == request_.work_dir) {
      result_.notes.push_back(SystemError("No artifacts: cannot read " + path).message + ".");
    }
    while (stream && WithinBounds()) {
      const dirent* entry = readdir(stream.get());
      if (entry == nullptr) break;
      if (names.size() == limits_.entries / 4) {
        crowded_ = fmt::format("{} entries in {}", names.size(), path);
        break;
      }
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
    std::sort(names.begin(), names.end());
    return names;
  }

  // As a shell would, but within the scan's bounds. "**" is left to the walk.
  void Expand(const std::string& glob) {
    std::vector<std::string> paths = {glob.starts_with('/') ? "/" : request_.work_dir};
    for (const std::string_view piece : Split(glob, '/')) {
      if (piece.empty() || piece == "." || piece == "**") continue;
      std::vector<std::string> next;
      for (const std::string& directory : paths) {
        if (directory.empty() || !WithinBounds()) continue;
        if (PathExists(PathIn(directory, piece))) next.push_back(PathIn(directory, piece));
        if (!HasWildcard(piece)) continue;
        for (const std::string& name : NamesIn(directory)) {
          ++entries_;
          if (fnmatch(std::string(piece).c_str(), name.c_str(), FNM_PERIOD) == 0)
            next.push_back(PathIn(directory, name));
        }
      }
      paths = std::move(next);
    }
    for (const std::string& path : paths) {
      if (path.empty() || !WithinBounds()) continue;
      matched_.insert(glob);
      Visit(path, {}, HasWildcard(BaseName(glob)) ? Asked::kByPattern : Asked::kByName);
    }
  }

  // A glob without a slash also takes new files at any depth, and so does one with "**".
  bool MatchesDeepGlob(const std::string& path) {
    bool matches = false;
    for (const std::string& glob : request_.globs) {
      const bool anywhere = glob.find('/') == std::string::npos;
      if (!anywhere && glob.find("**") == std::string::npos) continue;
      const std::string subject = anywhere                ? BaseName(path)
                                  : glob.starts_with('/') ? path
                                                          : ShortName(path);
      if (fnmatch(glob.c_str() + (glob.starts_with("./") ? 2 : 0), subject.c_str(), 0) != 0)
        continue;
      matched_.insert(glob);
      matches = true;
    }
    return matches;
  }

  // Directories that changed during the job go first, so that a data set beside them can only
  // use up what is left of the bounds.
  void Walk() {
    while ((!pending_.empty() || !unchanged_.empty()) && WithinBounds()) {
      std::deque<Directory>& queue = pending_.empty() ? unchanged_ : pending_;
      const Directory directory = std::move(queue.front());
      queue.pop_front();
      const size_t share_ends = result_.files.size() + limits_.files / 2;
      for (const std::string& name : NamesIn(directory.path)) {
        if (!WithinBounds()) break;
        if (result_.files.size() == share_ends) {
          crowded_ = fmt::format("{} files in {}", limits_.files / 2, directory.path);
          break;
        }
        ++entries_;
        if (name[0] != '.') Visit(PathIn(directory.path, name), directory, directory.asked);
      }
    }
  }

  // A time without a fraction may be from a file system that rounds down, by up to 2 seconds.
  // Otherwise only the kernel's tick has to be allowed for.
  bool IsFresh(const struct stat& status) const {
    const double slack = status.st_mtim.tv_nsec == 0 ? 2 : 0.01;
    return request_.start_time && ModifiedTime(status) > *request_.start_time - slack;
  }

  void Visit(const std::string& path, const Directory& parent, Asked asked) {
    struct stat own {};
    if (lstat(path.c_str(), &own) != 0) return;
    const bool link = S_ISLNK(own.st_mode);
    struct stat status = own;
    if (link && stat(path.c_str(), &status) != 0) status = own;
    if (S_ISDIR(status.st_mode)) return VisitDirectory(path, parent, status, link, asked);

    const bool fresh = IsFresh(status) || IsFresh(own);
    // Someone else's file in a shared directory is not this job's.
    if (asked == Asked::kNo && (!fresh || own.st_uid != geteuid())) return;
    if (asked == Asked::kNo && request_.end_time && ModifiedTime(status) > *request_.end_time)
      return;
    if (asked == Asked::kNo && MatchesDeepGlob(path)) asked = Asked::kByPattern;
    const std::string name = BaseName(path);
    const bool copy = std::count(request_.copies.begin(), request_.copies.end(), path) > 0;
    if (asked != Asked::kByName && fnmatch("slurm-[0-9]*.out", name.c_str(), 0) == 0) return;
    if (seen_.contains(IdOf(own)) || !listed_.insert({IdOf(own), name}).second) return;

    FoundFile file{{.path = path}, ShortName(path), asked != Asked::kNo, fresh};
    if (S_ISREG(status.st_mode)) {
      file.entry.size = status.st_size;
      file.entry.modified = ModifiedTime(status);
    }
    if (copy) {
      if (!file.entry.size) return;  // /dev/null
      file.entry.kind = FileKind::kLog;
      file.entry.reason = "the same output is in the job's logs";
    } else {
      if (!parent.checkpoint.empty() || IsCheckpointFile(name))
        file.entry.kind = FileKind::kCheckpoint;
      file.entry.part_of = parent.checkpoint;
      file.entry.reason = WhyNotAttached(file, asked, link || parent.behind_link);
    }
    if (file.entry.kind == FileKind::kCheckpoint && IsFresh(status))
      NoteCheckpoint(file.entry, parent);
    result_.files.push_back(std::move(file));
  }

  void VisitDirectory(const std::string& path, const Directory& parent, const struct stat& status,
                      bool link, Asked asked) {
    const std::string name = BaseName(path);
    if (asked == Asked::kNo && IsClutter(path, name)) return;
    // Links lead to data sets as often as to results.
    if (link && parent.depth > 0 && !IsFresh(status)) return;
    if (link && asked == Asked::kNo && (!IsFresh(status) || status.st_uid != geteuid())) return;
    if (link && IsInsideWorkDirectory(path) && asked == Asked::kNo) return;
    if (!seen_.insert(IdOf(status)).second) return;
    if (parent.depth >= limits_.depth) {
      too_deep_ = path;
      return;
    }
    Directory directory{path, parent.depth + 1, parent.behind_link || link,
                        std::min(asked, Asked::kByPattern), parent.checkpoint};
    if (directory.checkpoint.empty() && IsCheckpointDirectory(name)) directory.checkpoint = path;
    (IsFresh(status) ? pending_ : unchanged_).push_back(std::move(directory));
  }

  bool IsInsideWorkDirectory(const std::string& path) const {
    char target[PATH_MAX];
    char work_dir[PATH_MAX];
    return realpath(path.c_str(), target) != nullptr &&
           realpath(request_.work_dir.c_str(), work_dir) != nullptr &&
           PathIn(target, "").starts_with(PathIn(work_dir, ""));
  }

  static std::string WhyNotAttached(const FoundFile& file, Asked asked, bool through_link) {
    const std::string name = BaseName(file.entry.path);
    if (through_link && asked == Asked::kNo)
      return "a link, or behind one; name it with --gpualert-attach";
    if (!file.entry.size) return through_link ? "a link to no readable file" : "not a regular file";
    if (IsBlockedByMail(name)) return "mail providers refuse this type of file";
    if ((asked != Asked::kByName && MayHoldSecrets(name)) ||
        (through_link && TargetName(file.entry.path) != name &&
         MayHoldSecrets(TargetName(file.entry.path)))) {
      return "its name suggests that it holds secrets";
    }
    if (asked != Asked::kNo) return "";
    if (file.entry.kind == FileKind::kCheckpoint) return "a checkpoint";
    return IsDefaultArtifact(name)
               ? ""
               : "not a plot, a table or metrics; name it with --gpualert-attach";
  }

  void NoteCheckpoint(FileEntry entry, const Directory& parent) {
    if (entry.size.value_or(0) == 0) return;
    if (!parent.checkpoint.empty()) {
      entry.path = parent.checkpoint;
      entry.size = checkpoint_sizes_[entry.path] += *entry.size;
    }
    entry.reason.clear();
    entry.part_of.clear();
    std::optional<FileEntry>& newest = result_.checkpoint;
    if (newest && newest->path == entry.path)
      entry.modified = std::max(entry.modified, newest->modified);
    if (!newest || entry.modified >= newest->modified) newest = std::move(entry);
  }

  std::string ShortName(const std::string& path) const {
    const std::string prefix = PathIn(request_.work_dir, "");
    const bool inside = !request_.work_dir.empty() && path.starts_with(prefix) &&
                        path.find("/../") == std::string::npos;
    return inside ? path.substr(prefix.size()) : BaseName(path);
  }

  void AddNotes() {
    const auto incomplete = [&](const std::string& limit) {
      result_.notes.push_back(fmt::format(
          "The scan for artifacts stopped at its limit of {}, so the list may be incomplete.",
          limit));
    };
    if (!stopped_at_.empty()) incomplete(stopped_at_);
    if (!crowded_.empty()) incomplete(crowded_);
    if (!too_deep_.empty()) incomplete(fmt::format("{} levels, at {}", limits_.depth, too_deep_));
    for (const std::string& glob : request_.globs) {
      if (!matched_.contains(glob))
        result_.notes.push_back(
            fmt::format("No file matches `{}`, which was to be attached.", glob));
    }
  }

  const AttachRequest& request_;
  const ScanLimits& limits_;
  const double deadline_ = SteadyTime() + limits_.seconds;
  std::set<FileId> seen_;  // directories entered, and all that is to be ignored
  std::set<std::pair<FileId, std::string>> listed_;
  std::set<std::string> matched_;  // globs
  std::map<std::string, uint64_t> checkpoint_sizes_;
  std::deque<Directory> pending_, unchanged_;
  size_t entries_ = 0;
  std::string stopped_at_, crowded_, too_deep_;
  ScanResult result_;
};

}  // namespace

ScanResult ScanForArtifacts(const AttachRequest& request, const ScanLimits& limits) {
  return Scanner(request, limits).Run();
}

}  // namespace gpualert
