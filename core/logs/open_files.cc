#include "core/logs/open_files.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/file.h"
#include "core/base/host_path.h"
#include "core/base/process_files.h"
#include "core/base/text.h"
#include "core/base/user.h"

namespace gpualert {
namespace {

constexpr int kMaxDescriptors = 256;
constexpr size_t kMaxFolders = 16;
constexpr size_t kMaxWriters = 1024;

class ProcessView {
 public:
  explicit ProcessView(pid_t pid) : pid_(pid) {}

  std::string Path(const std::string& name) const { return fmt::format("/proc/{}/{}", pid_, name); }
  std::string Link(const std::string& name) const { return ReadProcessLink(pid_, name); }

  // The file that it calls `path` and that lies behind its link `name`, as it is called here.
  std::optional<std::string> OnHost(const std::string& path, const std::string& name) const {
    struct stat file {};
    if (stat(Path(name).c_str(), &file) != 0) return std::nullopt;
    return LeadsTo(path, file) ? path : HostPath(path, file, ReadProcessFile(pid_, "mountinfo"));
  }

  int OpenFlags(const std::string& fd) const {
    const std::string info = ReadProcessFile(pid_, "fdinfo/" + fd);
    const size_t at = info.find("flags:");
    return at == std::string::npos ? O_RDONLY : static_cast<int>(strtol(&info[at + 6], nullptr, 8));
  }

  // Who it is in the job.
  OwnFile Writer(const ProcessPlace& place) const {
    Variables environment = ReadProcessVariables(pid_);
    const auto number = [&](const char* name) -> std::optional<int> {
      const std::optional<int64_t> value = ParseInteger(environment[name]);
      return value >= 0 && value < 10'000'000 ? std::optional<int>(value) : std::nullopt;
    };
    OwnFile writer{.step = place.step, .node = place.node};
    // RANK alone may be a script's number for its node.
    if (number("LOCAL_RANK")) writer.rank = number("RANK");
    if (const std::optional<int> step = number("SLURM_STEP_ID"); step && place.has_steps) {
      writer.step = std::to_string(*step);
      writer.task = number("SLURM_PROCID");
    }
    return writer;
  }

 private:
  pid_t pid_;
};

// A file that several tasks or ranks write is none's own. A launcher that holds its worker's file
// has no rank, and changes nothing.
bool MergeClaim(const OwnFile& seen, OwnFile* known) {
  constexpr int kSeveral = -1;
  const auto before = std::tuple(known->use, known->task, known->rank);
  if (seen.use == FileUse::kLog) known->use = seen.use;
  if (seen.step == known->step && seen.task != known->task) known->task.reset();
  if (seen.rank) known->rank = known->rank.value_or(*seen.rank) == seen.rank ? seen.rank : kSeveral;
  return before != std::tuple(known->use, known->task, known->rank);
}

bool AddClaim(OwnFile file, bool appends, FileClaims* claims) {
  std::vector<OwnFile>& files = claims->files;
  const auto known = std::ranges::find(files, file.path, &OwnFile::path);
  if (known != files.end()) return MergeClaim(file, &*known);
  if (files.size() == kMaxClaimedFiles) {
    if (!claims->notes.empty()) return false;
    claims->notes = {
        fmt::format("The job wrote more than {} files of its own on {}; the later "
                    "ones, such as {}, were not read.",
                    kMaxClaimedFiles, file.node, file.path)};
    return true;
  }
  // Nothing says how much of it was there before the job, so only what comes from now on counts.
  if (appends) file.start = MarkEnd(file.path);
  files.push_back(std::move(file));
  return true;
}

bool ClaimDescriptors(const ProcessView& process, const ProcessPlace& place, FileClaims* claims) {
  bool changed = false;
  std::optional<OwnFile> writer;
  std::error_code error;
  int count = 0;
  for (std::filesystem::directory_iterator entry(process.Path("fd"), error), end;
       !error && entry != end && ++count <= kMaxDescriptors; entry.increment(error)) {
    const std::string fd = entry->path().filename();
    const std::string path = process.Link("fd/" + fd);
    if (!path.starts_with('/') || path.starts_with("/dev/pts") || path == "/dev/null") continue;
    const std::optional<FileUse> use =
        fd == "1" || fd == "2" ? UseOfStream(path, fd == "2") : UseByName(path);
    const int flags = use ? process.OpenFlags(fd) : O_RDONLY;
    if ((flags & O_ACCMODE) == O_RDONLY) continue;
    const std::optional<std::string> on_host = process.OnHost(path, "fd/" + fd);
    const std::optional<FileStatus> here =
        on_host ? StatusSince(*on_host, claims->started) : std::nullopt;
    if (!here) continue;
    if (!writer) writer = process.Writer(place);
    writer->path = *on_host;
    writer->use = *use;
    changed |= AddClaim(*writer, (flags & O_APPEND) != 0 && !here->created, claims);
  }
  return changed;
}

// As in `--output_dir /scratch/run7` and `logdir=runs/a`.
bool ClaimFolders(const ProcessView& process, const std::vector<std::string>& arguments,
                  FileClaims* claims) {
  bool changed = false;
  const std::filesystem::path directory = process.Link("cwd");
  for (size_t i = 0; i < std::min<size_t>(arguments.size(), 200); ++i) {
    const std::string word = i == 0 ? "." : arguments[i].substr(arguments[i].find('=') + 1);
    if (word.empty() || word.starts_with('-') ||
        std::ranges::count(claims->files, FileUse::kFolder, &OwnFile::use) == kMaxFolders) {
      continue;
    }
    const std::string named = (directory / word / "").lexically_normal().parent_path();
    const std::string path = process.OnHost(named, "root" + named).value_or("");
    const std::optional<FileStatus> status = StatusSince(path, claims->started);
    if (status && status->is_folder && status->owner == geteuid()) {
      changed |= AddClaim({path, FileUse::kFolder}, false, claims);
    }
  }
  return changed;
}

// A container that starts after the plugin's hook, as Apptainer's does, chooses its own working
// directory. That matters only if it is a folder of the host's under another name.
bool ClaimContainersDirectory(const ProcessView& process, FileClaims* claims) {
  if (!claims->container_dir.empty() ||
      process.Link("ns/mnt") == ProcessView(getpid()).Link("ns/mnt"))
    return false;
  const std::string named = process.Link("cwd");
  const std::string path = process.OnHost(named, "cwd").value_or(named);
  if (path != named) claims->container_dir = path;
  return path != named;
}

}  // namespace

bool ClaimOpenFiles(const std::vector<pid_t>& processes, const ProcessPlace& place,
                    FileClaims* claims) {
  bool changed = false;
  for (const pid_t pid : processes) {
    const ProcessView process(pid);
    const std::vector<std::string> arguments = ReadProcessArguments(pid);
    if (IsSampler(arguments[0])) continue;
    changed |= ClaimContainersDirectory(process, claims);
    changed |= ClaimDescriptors(process, place, claims);
    if (!BaseName(process.Link("exe")).starts_with("python")) continue;
    changed |= ClaimFolders(process, arguments, claims);
    const std::string writer = fmt::format("{}.{}", HostName(), pid);
    if (std::ranges::count(claims->writers, writer) > 0) continue;
    // Data loaders start new workers in every epoch; the first processes are the ones that log.
    if (claims->writers.size() == kMaxWriters) {
      claims->writers.erase(claims->writers.begin() + kMaxWriters / 2);
    }
    claims->writers.push_back(writer);
    changed = true;
  }
  return changed;
}

}  // namespace gpualert
